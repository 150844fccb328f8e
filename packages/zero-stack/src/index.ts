export { EntryFrame, FakeStubFrame, InterpreterFrame, ZeroFrame } from './frames.js';
export { newMethodRecord, setFrameShape, type FrameShape } from './method-record.js';
export { printStack } from './print-stack.js';
export { StackBoundsError, ZeroStack } from './zero-stack.js';
