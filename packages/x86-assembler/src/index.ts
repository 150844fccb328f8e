export { Address, type Scale } from './address.js';
export { Assembler } from './assembler.js';
export { CodeBuffer } from './code-buffer.js';
export { Condition, negate } from './condition.js';
export type { FloatOperand } from './float-assembler.js';
export type { Operand } from './integer-assembler.js';
export { Label } from './label.js';
export { MacroAssembler } from './macro-assembler.js';
export * from './registers.js';
