export { compare, type CompareOptions, type VmFactory } from './compare.js';
export { applyDebugFlags, type DebugFlags, swapInterpretersALot } from './debug/debug-flags.js';
export { type MethodFilter, methodFilter } from './debug/method-filter.js';
export { deterministicHost } from './hosts/deterministic-host.js';
export { DepartureError, Recording } from './hosts/recording.js';
export { CompareError } from './lockstep/lockstep.js';
export type * from './model.js';
export { formatVerdict } from './report/verdict.js';
export { renderReport } from './report/html.js';
