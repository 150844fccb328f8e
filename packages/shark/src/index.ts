export { prepareForLockstep } from './lockstep.js';
export type { CompiledCode, SharkOptions } from './options.js';
export { type Shark, startShark, withoutShark, withShark } from './shark.js';
