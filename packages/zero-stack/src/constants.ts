/**
 * A stack word is 8 bytes, or two units. An int, float or reference lies in its word's first unit,
 * and the second is garbage. A long or double takes two words, with its value in the lower one.
 */
export enum Word {
  units = 2,
  bytes = 8,
}

/** What word 1 of a frame holds. */
export enum FrameType {
  entry = 1,
  interpreter = 2,
  /** Left by compiled code. It has the words of an InterpreterFrame. */
  shark = 3,
  fakeStub = 4,
}

/**
 * Word k of a frame lies at the frame's address minus k words; these are the offsets in units.
 * The stack grows down.
 *
 *   sp → | operands      |
 *        | monitors      |  ← stack base: a word each, holding the object or 0; the first is highest
 *      5 | stack base    |  sp when there are no operands
 *      4 | locals        |  local n lies at this address minus n words
 *      3 | bcp           |  stale while the method runs: saved before every call and trap
 *      2 | method        |
 *      1 | frame type    |
 *      0 | next frame    |  ← the frame
 *        | other locals  |  not cleared: the verifier sees that none is read before it is written
 *        | parameters    |  the caller's operands, in place
 */
export enum FrameField {
  nextFrame = 0,
  frameType = -2,
  method = -4,
  bcp = -6,
  locals = -8,
  stackBase = -10,
  /** Where a synchronized method keeps the object that it locked. */
  firstMonitor = -12,
}

/**
 * An EntryFrame has its `bcp` and `locals` where an InterpreterFrame has them, so that a return
 * need not ask which it returns to: the bcp leads to an instruction that leaves the interpreter.
 *
 *   sp → | arguments, then the result |
 *      4 | 0                          |
 *      3 | Global.callStubCode        |
 *      2 | call wrapper               |
 *      1 | frame type                 |
 *      0 | next frame                 |
 */
export enum EntryFrameField {
  callWrapper = FrameField.method,
  last = FrameField.locals,
}
