/**
 * Every record that a running bytecode can see, declared once. An address is the index of a 4-byte
 * unit: `i32[address + field]` in TypeScript, `[heapbase + address*4 + field*4]` in machine code.
 * Records, objects, longs and doubles lie at even addresses.
 *
 *   | null page, globals | card table | metadata | immortal objects | heap | malloc |
 */

/** JVMS §6.5 newarray gives the codes of the primitives; the rest follow HotSpot. */
export enum BasicType {
  boolean = 4,
  char,
  float,
  double,
  byte,
  short,
  int,
  long,
  object,
  void = 14,
}

/**
 * Fixed addresses. Units below `parallel` are always zero, so a null reference reads as an object
 * with no class and as an array of length 0, and a null Method as an unlinked one.
 */
export enum Global {
  /** Non-zero while an OSThread may be running: locks, swaps and fences must then be real. */
  parallel = 1024,
  /** The field offsets of `MethodHandle.form` and `LambdaForm.vmentry`. */
  methodHandleForm,
  lambdaFormEntry,
  /** 0, or the address of 256 × 256 doubles: [previous][current] counts of JVMS opcodes. */
  bytecodePairCounts,
  /** The size of the arena in bytes. */
  arenaBytes,
  /** Non-zero if a backend is to run every instruction by itself, to show what fusing is worth. */
  unfused,
  /** How often classes have been unloaded. Each time, addresses of Klasses and Methods become free. */
  unloadings,
  /** 0, or the address of a compiler's record of its code. */
  codeCache,
  /** Two instructions: the call that an EntryFrame appears to make, then `return_to_runtime`. */
  callStubCode = 1032,
  /** A long: the raw address of the arena's first byte. It is the real one, or 0 where no C can run. */
  arenaAddress = 1040,
  /** Non-zero if a backend that is made now is to simulate any machine code that it generates. */
  simulated = 1042,
  /** The state of the generator of identity hashes: see `MethodKind.hashCode`. */
  hashState,
  /** From here on, space that a backend may borrow, if it leaves zeros behind. */
  scratch = 2048,
  end = 16384,
}

/** What `Unsafe` takes as the offset when the base is null. */
export enum RawAddress {
  /**
   * No real address has this bit. With it set, one means the same byte inside the arena, and past
   * the arena's end it goes on into the rest of the JDK's image, where no memory of C's can be.
   */
  aliasBit = 48,
}

/** After storing a reference at `address`: `u8[Card.table + (address >> Card.shift)] = Card.dirty`. */
export enum Card {
  /** A byte offset. */
  table = Global.end * 4,
  shift = 7,
  clean = 0,
  dirty = 1,
}

/**
 *   object  | klass | lock | hash | fields ...
 *   array   | klass | lock | hash | length | elements ...
 *
 * A field takes one unit, or two if long or double. Booleans and chars are zero-extended, so they
 * read as ints. Bytes and shorts must be read narrow, since `Unsafe` stores only their low bytes.
 * Array elements are packed. An object's size is rounded up to an even number of units.
 */
export enum ObjectField {
  klass,
  lock,
  /** The identity hash, or 0 until one is drawn. */
  hash,
  first,
}

/** What follows an object's header in an array, as offsets in units. */
export enum ArrayField {
  length = 3,
  elements,
}

/**
 * The lock word is 0 when unlocked.
 *
 *   thin      | owner's id: 23 | recursions: 8 | 0 |     the thread's `lockId` + 2 × recursions
 *   inflated  | monitor index: 31              | 1 |     always served by the runtime
 *
 * While `Global.parallel` is set, even the owner changes it only by compare-and-set.
 */
export enum LockWord {
  inflated = 1,
  recursion = 2,
  recursionMask = 0x1fe,
  ownerShift = 9,
}

/** Injected into `java.lang.Class`. A mirror never moves, and its class's statics follow it. */
export enum MirrorField {
  /** The Klass that it stands for; primitive types have one too. */
  klass = ObjectField.first,
  protectionDomain,
  signers,
  /** Answers of reflection, kept for `MethodKind.knownAnswer`. The collector ignores them. */
  modifiers,
  accessFlags,
  superclass,
  end,
}

/** Injected into `java.lang.invoke.MemberName`. */
export enum MemberNameField {
  /** A Method. */
  vmtarget = ObjectField.first,
  /**
   * For a field, its offset in bytes. For a method: 0 if statically bound, the vtable entry's offset
   * in the Klass if positive, and a selector, negated, if negative.
   */
  vmindex,
  end,
}

/** Injected into the class that has `KlassFlag.stackChunk`. */
export enum StackChunkField {
  /** The runtime's id of a continuation, or 0. */
  continuation = ObjectField.first,
  end,
}

/** Where `java.lang.String` and `AbstractStringBuilder` have the fields that intrinsics use. */
export enum StringField {
  value = ObjectField.first,
  /** A byte: log2 of the bytes in a character. */
  coder,
  hash,
  /** Of a builder. */
  count = hash,
}

/** The fields of a Klass record, as offsets in units. */
export enum KlassField {
  flags,
  /** In units, for instance classes. */
  instanceSize,
  /** Arrays: log2 of an element's size in bytes, and the Klass of the component type. */
  elementShift,
  elementKlass,
  /** What `bastore` keeps of a value: 1 for boolean[], 0xff for byte[]. */
  byteMask,
  /** The array class of this class, or 0 until it is made. */
  arrayKlass,
  mirror,
  initState,
  /** The thread that is running the initialiser, else 0. */
  initThread,
  /**
   * The address of a count and that many offsets of reference fields, inherited ones too. It leaves
   * out `Reference.referent` and `Reference.discovered`.
   */
  referenceOffsets,
  /**
   * S is a subtype of T if S is T; or, where T's `superCheckOffset` is not 0, exactly if
   * `i32[S + superCheckOffset]` is T; otherwise S's selector table has the answer under T's
   * `selector`. Interfaces, arrays and classes too deep for the display take the last way.
   */
  superCheckOffset,
  selector,
  /**
   * A hash table of [selector, value] pairs that the runtime fills on demand. A selector is a
   * positive even number that stands for a type (value: 1 for a subtype, else 0) or for an
   * interface call (value: the Method). Probe from `selectorTable + (selector & selectorMask)` upwards
   * by pairs, without wrapping, until the selector or 0, a miss. Read the mask before the table.
   */
  selectorMask,
  selectorTable,
  /** For the runtime: its index of this class, and a table of its Methods. */
  id,
  methods,
  /** The superclasses from Object down, this class included, as far as they fit. */
  display,
  /** Methods, each 0 until the runtime has selected it. */
  vtable = display + 8,
}

/** The bits of `KlassField.flags`. */
export enum KlassFlag {
  array = 1,
  /** With `array`: the elements are references. */
  objectArray = 2,
  interface = 4,
  primitive = 8,
  hasFinalizer = 16,
  /** `Object.clone` may copy it unit by unit: Cloneable, with no finalizer, and no Reference. */
  plainClone = 32,
  hidden = 64,
  /** `Unsafe.allocateInstance` may make one: the class is initialised, and has been checked. */
  allocatable = 128,
  softReference = 0x100,
  weakReference = 0x200,
  finalReference = 0x400,
  phantomReference = 0x800,
  anyReference = 0xf00,
  /** The class can be unloaded, but not while it has an instance. */
  collectible = 0x1000,
  /** An instance keeps alive the classes that it has loaded. */
  classLoader = 0x2000,
  /** An instance keeps alive the stack of a continuation. */
  stackChunk = 0x4000,
}

/** JVMS §5.5. */
export enum InitState {
  loaded,
  linked,
  beingInitialized,
  initialized,
  failed,
}

/** The fields of a Method record, as offsets in units. */
export enum MethodField {
  /** A MethodKind. */
  kind,
  /** Two units for each word of parameters (the receiver too), and of locals (parameters too). */
  parameterUnits,
  localUnits,
  /** The most that an activation needs below its arguments: locals, header, one monitor, operands. */
  frameUnits,
  /** The first instruction, and the distance from any instruction to its cache entry. */
  code,
  cacheOffset,
  /** What this means depends on the kind. */
  operand,
  /** For a static method, the mirror, which it locks if synchronized. 0 for an instance method. */
  staticLock,
  /** For the kind `counted`. */
  countedKind,
  invocationCount,
  invocationLimit,
  /** A compiler keeps its number for the method's code here, or 0, in place of a limit. */
  compiledEntry = invocationLimit,
  /** A BasicType. */
  resultType = invocationLimit + 1,
  /** A double: how many of its bytecodes were noticed. */
  bytecodeCount,
  /** For the runtime: the Klass that declares it, and its index there. */
  holder = bytecodeCount + 2,
  index,
  size,
}

/** A ZeroStack. A thread's record begins with one. */
export enum StackField {
  /** The lowest usable word. */
  base,
  /** One past the highest word. */
  top,
  /** The last word pushed. */
  sp,
  /** The youngest frame, or 0. */
  topFrame,
  size,
}

/** The fields of a thread's record, as offsets in units. Its `StackField`s come first. */
export enum ThreadField {
  /** A Method whose arguments are on the stack and which is yet to be entered, or 0. */
  callee = StackField.size,
  /** What these hold depends on the Trap. */
  trapArgument,
  secondTrapArgument,
  budget,
  /** The free part of the thread-local allocation buffer, already zeroed. It may be filled up. */
  tlabTop,
  tlabEnd,
  /** The thin lock word of an object that this thread has locked once. */
  lockId,
  /** The current `java.lang.Thread`: its own, or the virtual thread that it carries. */
  threadObject,
  /** For safepoint-noticing dispatch. */
  steps,
  noticed,
  previousOpcode,
  /** Its own `java.lang.Thread`. */
  carrierObject,
  /** A reference that the class library keeps here. */
  scopedValueCache,
  /** For compiled code: how far it has filled the unused end of the stack with values to be kept. */
  spillTop,
  /** The stack's `base` when it last could not be made larger for compiled code. */
  largestStack,
  /** How many ticks it had better spend in an interpreter, before it goes back to compiled code. */
  ticksToInterpret,
  /** A multiple of a cache line, so that threads on different cores do not share one. */
  size = 32,
}
