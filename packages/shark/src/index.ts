export type { CompiledCode, SharkOptions } from './options.js';
export { startShark, withoutShark, withShark } from './shark.js';
