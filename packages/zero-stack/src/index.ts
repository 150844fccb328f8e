export { StackBoundsError } from './checks.js';
export { FrameType } from './constants.js';
export { EntryFrame, FakeStubFrame, InterpreterFrame, SharkFrame, ZeroFrame } from './frames.js';
export { newMethodRecord, setFrameShape, type FrameShape } from './method-record.js';
export { printStack } from './print-stack.js';
export { localOffsetInBytes, longInSlot, oopAddrInSlot } from './slots.js';
export { stackBaseOf, StackFrameStream } from './stack-frame-stream.js';
export { ZeroStack } from './zero-stack.js';
