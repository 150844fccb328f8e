export { type CpuFeatures, whyUnavailable } from './cpu-features.js';
export type { CodeletListing, Disassembly, ListingLine } from './disassembler.js';
export { type Iced, provideIced } from './iced.js';
export type { ImageCache } from './image-cache.js';
export { MachineFault } from './machine-fault.js';
export { fusedSequences } from './template-table.js';
export type { MachineState } from './machine-state.js';
export type { Codelet } from './stub-queue.js';
export { TemplateInterpreter, type TemplateInterpreterOptions } from './template-interpreter.js';

// What a template is written with.
export {
  Address,
  Condition,
  Label,
  r8,
  r9,
  r10,
  r11,
  rax,
  rcx,
  rdx,
  xmm0,
  xmm1,
} from '@zerospot/x86-assembler';
/** The registers that generated code keeps its state in, and the addresses that they lead to. */
export * as conventions from './conventions.js';
export type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
export type { Define, Template } from './template.js';
export type { TemplateChanges } from './template-table.js';
export { dtos, ftos, itos, ltos, TosState, vtos } from './tos-state.js';
