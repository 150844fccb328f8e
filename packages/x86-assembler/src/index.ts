export { Address, type Scale } from './address.js';
export { Assembler } from './assembler.js';
export { CodeBuffer } from './code-buffer.js';
export { Condition, negate } from './condition.js';
export { Label } from './label.js';
export { MacroAssembler } from './macro-assembler.js';
export type { FloatOperand, Operand } from './operands.js';
export * from './registers.js';
