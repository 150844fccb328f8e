export { type CpuFeatures, whyUnavailable } from './cpu-features.js';
export type { CodeletListing, Disassembly, ListingLine } from './disassembler.js';
export type { ImageCache } from './image-cache.js';
export { TemplateInterpreter, type TemplateInterpreterOptions } from './template-interpreter.js';
export { TosState } from './tos-state.js';
