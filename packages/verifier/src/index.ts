export { SlotKind } from './constants.js';
export { type LinkageErrorClass, VerificationError } from './errors.js';
export { type FrameMap, FrameMaps, type ReadReturnAddress } from './maps/frame-maps.js';
