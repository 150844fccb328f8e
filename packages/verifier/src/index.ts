export { SlotKind } from './constants.js';
export { type LinkageErrorClass, VerificationError } from './errors.js';
export { type FrameMap, FrameMaps, type ReadReturnAddress } from './maps/frame-maps.js';
export { checkFormat, checkVersion } from './format/check-format.js';
/** @internal For `@zerospot/runtime` of the same version. */
export { nameInHeader } from './format/check-format.js';
export type { FormatOptions } from './format/context.js';
export { type FindClass, Verifier } from './verifier.js';
export type { ClassInfo, Hierarchy } from './verify/hierarchy.js';
export { verifyClass } from './verify/verify-class.js';
