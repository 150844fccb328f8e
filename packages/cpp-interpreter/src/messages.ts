/**
 * How the loop dispatches. The low byte is what it keeps of an instruction's first unit: with none,
 * every instruction gets the closer look that `resolve` does, and nothing is fused.
 */
export const enum Dispatch {
  normal = 0xff,
  /** Some Bytecodes have handlers. */
  handling = 0,
  noticing = 0x100,
}

/** What the parts of the interpreter tell the frame manager. They lie above every Trap. */
export const enum Message {
  /** Enter the thread's `callee` if it has one, and otherwise run the instruction at bcp. */
  proceed = 64,
  /** The frame of a synchronized method has been built, and its monitor is yet to be made. */
  lockMethod,
  /** Plus a MethodKind: the loop leaves this entry of `callee` to `enterMethod`. */
  entry = 256,
  /** Plus a Bytecode: the loop leaves the instruction at bcp, untouched, to `runSlowPath`. */
  rareBytecode = 512,
  /** The instruction at bcp has no opcode yet. This and what follows is the CppInterpreter's to serve. */
  chooseOpcodes = 768,
  /** A handler wants the switch's own case to run the instruction. */
  builtIn,
  /** Plus a Bytecode: the loop leaves the instruction at bcp, untouched, to its handler. */
  handler = 1024,
}
