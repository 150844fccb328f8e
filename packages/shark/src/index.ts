export type { CompiledCode, SharkOptions } from './options.js';
export { startShark, withShark } from './shark.js';
