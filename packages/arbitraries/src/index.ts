export {
  type BackendContract,
  backendContract,
  type ContractCase,
  type ContractOptions,
  type ContractStage,
} from './contract/backend-contract.js';
export {
  type Call,
  type DifferentialOptions,
  DifferentialRunner,
  type Program,
} from './differential/differential-runner.js';
export { DivergenceError } from './differential/lockstep.js';
export { type GeneratedProgram, type ProgramConstraints, programs } from './methods/programs.js';
export { classFiles, type GeneratedClass } from './class-files.js';
export { frameCommands } from './stacks/frame-commands.js';
export type { FrameModel } from './stacks/frame-trial.js';
export { describeFrames, frameSequences, pushFrames } from './stacks/frames.js';
export { frameProperty, stackProperty, type StackProperty } from './stacks/properties.js';
export { stackCommands, type StackModel } from './stacks/stack-commands.js';
export type {
  FrameDescription,
  FrameOperations,
  FrameStack,
  ValueStack,
} from './stacks/subjects.js';
export { type StackValue, stackValues } from './stacks/values.js';
