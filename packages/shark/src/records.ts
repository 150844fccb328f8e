/** What compiled code, the compiler and every OS thread's runner share in the arena. */

/**
 * Every compiled function takes one int besides its arguments, and gives it back as a second result.
 * So it stays in a register, and one subtraction and one test on entry bound both time and depth.
 *
 *   | sign | ticks: 19 | borrow | room: 11 |
 *
 * A negative result means that the function has left by an exit, and that its caller must too.
 */
export enum Fuel {
  maximumRoom = 0x7ff,
  borrow = 0x800,
  tickShift = 12,
  tick = 1 << tickShift,
  maximumTicks = 0x7ffff,
  exhausted = (1 << 31) | borrow,
  /** One of room stands for this much of the ZeroStack, and for `nativeBytes` of the engine's stack. */
  roomUnits = 32,
  nativeBytes = 128,
  /** Compiled code is faster, so it may take this many ticks for one of the thread's budget. */
  ticksPerBudget = 32,
}

/** The record at `Global.codeCache`. */
export enum CodeCacheField {
  /** Changes with each new module, which happens only at a safepoint. */
  version,
  /** Changes when all code is thrown away. */
  epoch,
  firstModule,
  slotCount,
  /** How much heat asks for a compilation. */
  threshold,
  /** The most ticks that an interpreter takes between two samples. */
  quantum,
  /** Counts the places at which `deoptimizeALot` could have left. */
  stress,
  /** The ticks that have run, less some for each method that has been linked. Negative in start-up. */
  maturity,
  /** Counters of the time spent outside compiled code, by a hash of the bcp. */
  heat = 8,
  heatMask = 0xffff,
  size = heat + heatMask + 1,
}

/** A WebAssembly module, which each OS thread instantiates for itself. */
export enum ModuleField {
  next,
  firstNMethod,
  byteLength,
  bytes,
}

/** One compiled function: a whole method, or what is left of it from some instruction on. */
export enum NMethodField {
  /** In its module. */
  next,
  /** Where it lies in the table, or 0 once it has been discarded. */
  slot,
  /** The slot of the function that calls it with arguments from the ZeroStack. */
  adapter,
  method,
  /** Where it takes over a frame, or 0 if it is called. */
  bcp,
  /** How many monitors that frame must hold. */
  monitors,
  /** The room that it takes of the Fuel. */
  room,
  /** The ticks that first-tier code has left before it is optimised. */
  credit,
  /** How often it may yet leave for a wrong guess, before it is compiled again. */
  tolerance,
  size,
}

/**
 * An exit leaves compiled code. It appends its address and its live values to the unused end of the
 * ZeroStack, and this record says how to make SharkFrames of them, like HotSpot's ScopeDescs.
 */
export enum ExitField {
  nmethod,
  reason,
  /** The counters of the Profile that were wrong, or 0. */
  profile,
  /** How much it appends. */
  units,
  scopeCount,
  /** The oldest first. */
  scopes,
}

/** What an exit appends. The ints follow, and then the longs. */
export enum SpillField {
  exit,
  fuel,
  values,
}

/** One activation in an exit. A Location follows for each local, monitor and operand. */
export enum ScopeField {
  /** If 0, this is a call that has yet to be made: the operands are its arguments and its Method. */
  method,
  bcp,
  localCount,
  monitorCount,
  operandCount,
  locations,
}

/** Where a word of a frame comes from: `payload << shift | kind`. Dead words are the constant 0. */
export enum Location {
  constant,
  /** The payload is an offset into what the exit has appended. */
  int,
  long,
  kindMask = 3,
  shift = 2,
}

/** Why compiled code has left. */
export enum Reason {
  /** Its callee has. The frame goes on after the call. */
  unwinding,
  /** The Fuel or the nmethod's credit has run out. */
  poll,
  /** The callee has no compiled code. */
  call,
  /** It has come to a loop that another nmethod is to run. */
  transfer,
  /** The interpreter is to do what is rare: fail a check, wait for a lock, collect. */
  slowPath,
  /** It is at an athrow, whose operand is not null. */
  throw,
  // In these the compiler has guessed wrong: HotSpot's uncommon traps.
  unresolved,
  unreached,
  receiver,
}

/** What a runner asks of the compiler by `Trap.counterOverflow`, in the thread's `trapArgument`. */
export enum Request {
  /** The thread's `callee` is hot, or if it has none, its top frame at its bcp. */
  compile,
  // An nmethod's credit, or its tolerance, has run out. The second argument is its bcp or its Method.
  optimize,
  recompile,
  /** The second argument is how many units of the stack should be free. */
  stack,
}

/** The counters of a virtual call: pairs of a Klass and a count, and a count of all others. */
export enum ReceiverField {
  rowUnits = 2,
  others = 4 * rowUnits,
  size,
}

/** The first slots of the table. Slot 0 stays empty. */
export enum Stub {
  allocate = 1,
  math,
  remainder,
  leafNative,
  noteReceiver,
  isSubtype,
  lock,
  unlock,
  copy,
  arraycopy,
  clone,
  end,
}
