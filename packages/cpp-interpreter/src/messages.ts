/** What the loop keeps of an instruction's first unit. With none, all look like `resolve`. */
export const enum Dispatch {
  normal = 0xff,
  noticing = 0,
}

/** What the parts of the interpreter tell the frame manager. They lie above every Trap. */
export const enum Message {
  /** Enter the thread's `callee` if it has one, and otherwise run the instruction at bcp. */
  proceed = 64,
  /** The frame of a synchronized method has been built, and its monitor is yet to be made. */
  lockMethod,
  /** The instruction at bcp has no opcode yet. */
  chooseOpcodes,
  /** Plus a MethodKind: the loop leaves this entry of `callee` to `enterMethod`. */
  entry = 128,
  /** Plus an opcode: the loop leaves the instruction at bcp, untouched, to `runSlowPath`. */
  rareBytecode = 256,
}

/** An opcode that no code holds. */
export const enum Pseudo {
  step = 256,
}
