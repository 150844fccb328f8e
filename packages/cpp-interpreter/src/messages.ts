/** What the loop keeps of an instruction's first unit. With none, all look like `resolve`. */
export const enum Dispatch {
  normal = 0xff,
  noticing = 0,
}

/** What the parts of the interpreter tell the frame manager. They lie above every Trap. */
export const enum Message {
  /** Enter the thread's `callee` if it has one, and otherwise run the instruction at bcp. */
  proceed = 64,
  /** Plus an opcode: the loop leaves the instruction at bcp, untouched, to `SlowPaths`. */
  rareBytecode = 256,
}

/** Opcodes that no code holds, by which a detour makes the loop leave. */
export const enum Stop {
  step = 256,
  unresolved,
}
