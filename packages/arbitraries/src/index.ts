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
export {
  describeFrames,
  frameCommands,
  type FrameDescription,
  type FrameModel,
  frameSequences,
  pushFrames,
} from './stacks/frames.js';
export {
  stackCommands,
  type StackModel,
  type StackValue,
  stackValues,
} from './stacks/stack-commands.js';
