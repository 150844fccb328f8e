/**
 * The contract between the runtime and a backend: the code it runs, how it enters methods, and how
 * it asks for help. Every backend must leave the same words in the arena, but for dead stack words,
 * the spare halves of live ones, and the payloads of NaNs that arithmetic makes.
 */

/**
 * The rewriter turns each instruction into a record of two units, so the next one is always at
 * `bcp + Instruction.units`. Short and wide forms fold into one Bytecode with decoded operands.
 *
 *   unit 0  | A: 16 | plain: 8 | opcode: 8 |
 *   unit 1  | B: 32                        |
 *
 * `plain` is the Bytecode. `opcode` starts as 0 and belongs to the CppInterpreter, which notes there
 * how it runs the instruction; another backend neither reads nor writes it. A backend may run
 * several instructions as one and remember that choice, so `plain` changes only from `resolve`, and
 * an instruction's address is used again only after `forgetAddresses`.
 */
export enum Instruction {
  units = 2,
  plainShift = 8,
  aShift = 16,
  b = 1,
}

/**
 * Each instruction has a cache entry at `bcp + Method.cacheOffset`.
 *
 *   unit 0  | resolved Bytecode: 8 | JVMS opcode: 8 | bci: 16 |
 *   unit 1  | the Klass that is being initialised, or 0      |
 */
export enum CacheEntry {
  bciMask = 0xffff,
  originalShift = 16,
  resolvedShift = 24,
  guard = 1,
}

/** What the rewritten code holds. Those named as in JVMS §6.5 do what it says. */
export enum Bytecode {
  /**
   * Stands for every instruction that names a class, member or object until it is rewritten. If
   * the cache entry has a resolved Bytecode, and its guard is 0 or has this thread as `initThread`,
   * run that Bytecode on this record. Otherwise `Trap.resolve`. In the cache entry, 0 means none,
   * and A is then the index of the constant, or newarray's type.
   */
  resolve = 0,
  /** `Trap.returned`, with the result left on the stack. It is never noticed. */
  return_to_runtime,
  nop,

  // B is the value: an int, a float's bits, or a long that fits in an int.
  aconst_null,
  iconst,
  fconst,
  lconst,
  // B is the address of the 8 bytes.
  lconst_wide,
  dconst,

  // The value lies at `locals + B`. For iinc, A is the signed increment; otherwise A is -B / 2.
  iload,
  lload,
  fload,
  dload,
  aload,
  istore,
  lstore,
  fstore,
  dstore,
  astore,
  iinc,

  iaload,
  laload,
  faload,
  daload,
  aaload,
  baload,
  caload,
  saload,
  iastore,
  lastore,
  fastore,
  dastore,
  aastore,
  bastore,
  castore,
  sastore,

  pop,
  pop2,
  dup,
  dup_x1,
  dup_x2,
  dup2,
  dup2_x1,
  dup2_x2,
  swap,

  iadd,
  ladd,
  fadd,
  dadd,
  isub,
  lsub,
  fsub,
  dsub,
  imul,
  lmul,
  fmul,
  dmul,
  idiv,
  ldiv,
  fdiv,
  ddiv,
  irem,
  lrem,
  frem,
  drem,
  ineg,
  lneg,
  fneg,
  dneg,
  ishl,
  lshl,
  ishr,
  lshr,
  iushr,
  lushr,
  iand,
  land,
  ior,
  lor,
  ixor,
  lxor,

  i2l,
  i2f,
  i2d,
  l2i,
  l2f,
  l2d,
  f2i,
  f2l,
  f2d,
  d2i,
  d2l,
  d2f,
  i2b,
  i2c,
  i2s,
  lcmp,
  fcmpl,
  fcmpg,
  dcmpl,
  dcmpg,

  // B is the target's bcp. A is 1 if the branch is backward (target <= bcp), else 0.
  ifeq,
  ifne,
  iflt,
  ifge,
  ifgt,
  ifle,
  if_icmpeq,
  if_icmpne,
  if_icmplt,
  if_icmpge,
  if_icmpgt,
  if_icmple,
  if_acmpeq,
  if_acmpne,
  ifnull,
  ifnonnull,
  goto,
  /** As goto, and pushes the next instruction's bcp. */
  jsr,
  /** Jumps to the bcp at `locals + B`. For this and the switches, backward means target <= bcp. */
  ret,
  /** B is the address of a SwitchTable. */
  tableswitch,
  lookupswitch,

  // A return pops the frame and its locals, pushes the result, and goes on at the instruction
  // after the next frame's bcp.
  ireturn,
  lreturn,
  freturn,
  dreturn,
  areturn,
  return,
  /** ireturn of a boolean, byte, char or short: the result is `((value << A) >> A) & B`. */
  ireturn_narrow,
  /**
   * Every return of a method that is synchronized or has a monitorenter. A is 1 if it is
   * synchronized, and B is the result's BasicType, to which an int is narrowed. If a monitor slot
   * other than the method's own is in use, or the method's own is free, or its lock is not thin and
   * this thread's: `Trap.returnUnlocking`, with nothing changed. Otherwise unlock and return.
   */
  return_unlocking,

  // B is the field's offset. The int forms also read booleans and chars, and write bytes and shorts.
  fast_igetfield,
  fast_lgetfield,
  fast_fgetfield,
  fast_dgetfield,
  fast_agetfield,
  fast_bgetfield,
  fast_sgetfield,
  fast_iputfield,
  fast_lputfield,
  fast_fputfield,
  fast_dputfield,
  fast_aputfield,
  /** Booleans and chars: stores `value & A`. */
  fast_putfield_masked,
  // A store and then, while `Global.parallel` is set, a full fence. The int form also takes floats
  // and masks with A unless A is 0; the long form also takes doubles. Volatile loads are the plain
  // ones, so every load and store of 8 bytes must be a single access.
  fast_iputfield_volatile,
  fast_lputfield_volatile,
  fast_aputfield_volatile,

  // The same for statics, with the field's address in B. Floats use the int forms and doubles the
  // long ones. An ldc of an object becomes fast_agetstatic of a root that holds it.
  fast_igetstatic,
  fast_lgetstatic,
  fast_agetstatic,
  fast_bgetstatic,
  fast_sgetstatic,
  fast_iputstatic,
  fast_lputstatic,
  fast_aputstatic,
  fast_putstatic_masked,
  fast_iputstatic_volatile,
  fast_lputstatic_volatile,
  fast_aputstatic_volatile,

  // A call saves bcp in the frame and enters a Method by its kind. Where there is a receiver, it
  // lies at `sp + A` and is checked for null.
  /** B is the Method. */
  fast_invokestatic,
  /** B is the Method: invokespecial, and any other call that has only one possible target. */
  fast_invokedirect,
  /** The Method is at `receiver's Klass + B`; if that is 0, `Trap.vtableMiss`. */
  fast_invokevirtual,
  /** The Method is under the selector B in the receiver's Klass. */
  fast_invokeinterface,
  /** B is the address of an Adapter. Push its appendix, if it has one, and enter its Method. */
  fast_invokedynamic,
  /** The same, with a receiver. */
  fast_invokehandle,
  /** The call of `Object.<init>`: pop the receiver, unless it calls for `Trap.registerFinalizer`. */
  fast_object_init,

  /** B is the Klass. */
  fast_new,
  /** newarray and anewarray. B is the array's Klass, and A its `elementShift`. */
  fast_newarray,
  /** `Trap.multianewarray`. B is the array's Klass, and A the number of dimensions given. */
  fast_multianewarray,
  arraylength,
  athrow,
  /** B is the Klass, and A its `superCheckOffset`, which is not 0. */
  fast_checkcast,
  fast_instanceof,
  /** B is a Klass whose `superCheckOffset` is 0. */
  fast_checkcast_secondary,
  fast_instanceof_secondary,
  /**
   * Takes the first free monitor slot. If there is none, the object is the only operand, and
   * `sp - Method.frameUnits` is not below the stack's base, its word becomes a new slot. If there is
   * still no slot, or the thin lock cannot be had or counted: `Trap.monitorenter`.
   */
  monitorenter,
  /** Frees the last slot that holds the object. With none, or no thin lock: `Trap.monitorexit`. */
  monitorexit,
}

/**
 *   tableswitch   | default | count | low | target ...
 *   lookupswitch  | default | count | 0   | key, target ...     sorted by key
 */
export enum SwitchTable {
  default,
  count,
  low,
  entries,
}

/** What a linked invokedynamic or method handle call site calls. */
export enum Adapter {
  method,
  /** The address of a root that holds the last argument, or 0 if there is none. */
  appendix,
  size,
}

/**
 * How a Method is entered, with its arguments on top of the stack and the caller's bcp saved.
 *
 * Only the two `zerolocals` kinds build a frame. The others replace the arguments with the result
 * and go on after the call, enter another Method, or trap with the thread's `callee` set and the
 * stack untouched. A kind that has a `fallback` in `methodKindTraits` may be declined. If its entry
 * cannot finish a call, it too enters the method as that fallback does; only the linkers differ.
 */
export enum MethodKind {
  /** `Trap.linkMethod`. A new Method's record, being zeros, has this kind. */
  unlinked = 0,
  /**
   * If `sp - frameUnits` is below the stack's base, `Trap.stackOverflow`. Otherwise build the frame
   * and tick. The name is HotSpot's; here the locals need no zeroing.
   */
  zerolocals,
  /**
   * The same, with `staticLock` or else the receiver in the first monitor slot. If the thin lock
   * cannot be had or counted: `Trap.lockMethod`, with the frame built and no tick.
   */
  zerolocals_synchronized,
  /** Both raise `Trap.native`. */
  native,
  native_synchronized,
  /** `Trap.abstractMethod`. */
  abstract,
  /** Returns nothing, at once. */
  empty,
  /** Returns the receiver's field at the offset `operand`: one unit, or two. */
  accessor,
  accessor_wide,
  /**
   * If `invocationCount` equals `invocationLimit`, `Trap.counterOverflow`. Otherwise add one to it
   * and enter by `countedKind`. The runtime takes the count back when the entry traps to be retried.
   */
  counted,

  // Static methods of doubles. The transcendental ones give the bits of their rows' `compute`.
  java_lang_math_sin,
  java_lang_math_cos,
  java_lang_math_tan,
  java_lang_math_log,
  java_lang_math_log10,
  java_lang_math_exp,
  java_lang_math_pow,
  java_lang_math_abs,
  java_lang_math_sqrt,
  java_lang_math_fma,

  /** Enters the receiver's `form.vmentry.vmtarget`. */
  invokeBasic,
  // These pop a MemberName and enter its `vmtarget`, or what its `vmindex` selects. A null receiver
  // or a miss raises `Trap.linker` instead.
  linkToStatic,
  linkToSpecial,
  /** linkToVirtual and linkToInterface. */
  linkToVirtual,

  getClass,
  /**
   * `Object.hashCode` and `System.identityHashCode`, for an object that has its hash. For one that has
   * none, it may draw one as `drawHash` does, unless `Global.parallel` is set. If that is 0, it does not finish.
   */
  hashCode,
  currentThread,
  /** Gives the reference in the `ThreadField` that `operand` is. It has no parameter. */
  getThreadField,
  /** Stores its last argument there. */
  setThreadField,
  /** An object with `plainClone` that fits in the TLAB. The copy's lock and hash are 0. */
  clone,
  /** `Array.newArray(Class, int)`, where the array class exists and the array fits in the TLAB. */
  newArray,
  /** `Unsafe.allocateInstance` of an `allocatable` class, where the object fits in the TLAB. */
  allocateInstance,
  /** `Object.notify` and `notifyAll`, where this thread has the thin lock, so that none is waiting. */
  notify,
  /** `Reference.refersTo0`: whether the receiver's field at the offset `operand` is the argument. */
  refersTo,
  /**
   * Within bounds, between arrays of one class, or arrays of references whose elements' classes the
   * quick subtype check finds assignable, and for at most `Arraycopy.longest` elements. While
   * `Global.parallel` is set it tears no element.
   */
  arraycopy,
  /** The raw bit casts of Float, and of Double: the argument is the result. */
  bitCast,
  bitCast_wide,
  /** A method of Class that tells whether its Klass has one of the flags in `operand`. */
  klassFlag,
  /** `Class.isInstance` and `isAssignableFrom`, where the quick subtype check knows. */
  isInstance,
  isAssignableFrom,

  // Methods of Unsafe: (this, Object base, long offset, ...). The access, which need not be aligned,
  // is at the byte `base * 4 + offset`. They finish if offset is in [0, 2^31) and that byte is in
  // [Card.table, Global.arenaBytes - 8]. Floats and references load as ints, and doubles as longs.
  // If the base is null, the offset first loses `Global.arenaAddress`, and then `RawAddress.aliasBit`.
  unsafeGetBoolean,
  unsafeGetByte,
  unsafeGetShort,
  unsafeGetChar,
  unsafeGetInt,
  unsafeGetLong,
  // `operand` is 1 for a volatile store.
  unsafePutByte,
  unsafePutShort,
  unsafePutInt,
  unsafePutLong,
  unsafePutReference,
  // These finish only if aligned. `operand` is 1 to return the old value rather than a boolean.
  unsafeCompareAndSetInt,
  unsafeCompareAndSetLong,
  unsafeCompareAndSetReference,
  unsafeFullFence,

  // The class library's hottest methods on text. They have bytecodes too, and one that cannot finish
  // builds a frame for those, as `zerolocals` does. None finishes where the method would throw, where
  // an array or String argument is null, or where a coder is neither 0, for Latin-1, nor 1.
  stringLength,
  stringCharAt,
  /** With any argument. */
  stringEquals,
  /** If it is known, or the String is Latin-1. It stores the result in `hash`. */
  stringHashCode,
  /** `startsWith(String, int)` for two Latin-1 Strings, where the prefix fits at that offset. */
  stringStartsWith,
  // For a Latin-1 builder that has room, and a Latin-1 argument.
  builderAppendChar,
  builderAppendString,
  /** `StringLatin1.indexOf(byte[], int, int)`, for a Latin-1 character and an index from 0 up. */
  latin1IndexOfChar,
  /** The same with a fourth argument: where to stop, which is at most the length. */
  latin1IndexOfCharBefore,
  /** `StringLatin1.lastIndexOf(byte[], int, int)`, for a Latin-1 character and an index in bounds. */
  latin1LastIndexOfChar,
  /** `StringLatin1.indexOf(byte[], int, byte[], int, int)`, all in bounds, for at least one byte. */
  latin1IndexOf,
  /** `StringLatin1.compareTo(byte[], byte[], int, int)`, with both lengths in bounds. */
  latin1CompareTo,
  // (source, int, target, int, int length) between two arrays, in bounds. The wide one is a char[]
  // or a byte[]. A character that is not Latin-1 stops `utf16Compress`, with those before it stored.
  latin1Inflate,
  utf16Compress,
  // `StringCoding.hasNegatives`, and the count of the bytes before the first negative one, in bounds.
  hasNegatives,
  countPositives,
  // `StringUTF16.getChar` and `putChar`, in bounds.
  utf16GetChar,
  utf16PutChar,

  /** Gives the complement of its one argument's field at the offset `operand`, unless that field is 0. */
  knownAnswer,
  /** `Array.getLength`, of an array. */
  arrayLength,
}

/**
 * Why an interpreter returned. It has saved sp, the top frame, that frame's bcp and the budget, and
 * nothing is cached in a register. When run again it enters the thread's `callee`, clearing that
 * field, or if there is none it runs the instruction at the top frame's bcp. So the runtime retries
 * an instruction by doing nothing, and continues after it or enters a handler by moving bcp and sp.
 *
 * The budget falls by one, a *tick*, after each frame is built and each backward branch is taken.
 */
export enum Trap {
  // Between instructions: bcp is the next to run.
  /** A tick left the budget at 0 or less. */
  poll,
  /**
   * Safepoint-noticing dispatch does this before each instruction, and then runs its `plain` form:
   *
   *     if (thread.noticed) thread.noticed = 0;          // a retry, which has been counted
   *     else if (thread.steps === 0) raise Trap.step;
   *     else {
   *       thread.steps--;
   *       method.bytecodeCount++;
   *       if (bytecodePairCounts) bytecodePairCounts[thread.previousOpcode][JVMS opcode]++;
   *       thread.previousOpcode = JVMS opcode;
   *     }
   */
  step,
  returned,
  lockMethod,

  // The instruction has changed nothing, and is to be retried.
  resolve,
  vtableMiss,
  /** The arguments are the Klass and the selector. */
  selectorMiss,

  // The instruction has changed nothing, and the runtime does it instead.
  /** fast_new or fast_newarray does not fit in the TLAB. */
  allocate,
  multianewarray,
  registerFinalizer,
  monitorenter,
  monitorexit,
  returnUnlocking,

  // The entry of `callee` has changed nothing.
  linkMethod,
  stackOverflow,
  counterOverflow,
  linker,
  native,
  abstractMethod,

  // The instruction throws. The runtime discards the operands, so sp may be anything.
  /** The argument is the exception. */
  athrow,
  nullPointer,
  /** The arguments are the index and the length. */
  indexOutOfBounds,
  divideByZero,
  /** The argument is the size. */
  negativeArraySize,
  /** The argument is the Klass of the object. */
  classCast,
  arrayStore,
}

/** The limit of the `arraycopy` entry. */
export enum Arraycopy {
  /** A longer copy takes time and no tick, so it is left to the runtime, which watches the clock. */
  longest = 0x10000,
}
