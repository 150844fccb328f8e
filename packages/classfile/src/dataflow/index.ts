// What @zerospot/verifier builds on.
export { intAt, switchOperands } from '../opcodes.js';
export * from './bytecode.js';
export { FlowContext, type Site } from './context.js';
export type { TypeState } from './frame.js';
export { InstructionRules } from './instructions.js';
export { StackMapReader } from './stack-map-reader.js';
export { TypeInferrer } from './type-inferrer.js';
