import { upTo } from './checks.js';

/** A general-purpose register. The mnemonic decides how much of it is used: `movl` or `movq`. */
export class Register {
  declare private readonly generalPurpose: true;

  constructor(
    readonly encoding: number,
    readonly name: string,
  ) {
    upTo(15, encoding, 'encoding');
  }
}

/** An SSE register. */
export class XMMRegister {
  declare private readonly vector: true;

  constructor(
    readonly encoding: number,
    readonly name: string,
  ) {
    upTo(15, encoding, 'encoding');
  }
}

// The roles are those of the System V calling convention.

/** Holds a result, and is the implied operand of `mul` and `div`. */
export const rax = new Register(0, 'rax');
/** Argument 4. Its low byte, cl, is the count of a shift. */
export const rcx = new Register(1, 'rcx');
/** Argument 3, and the high half in `mul` and `div`. */
export const rdx = new Register(2, 'rdx');
/** A callee saves it. */
export const rbx = new Register(3, 'rbx');
/** The stack pointer. */
export const rsp = new Register(4, 'rsp');
/** The frame pointer, which a callee saves. */
export const rbp = new Register(5, 'rbp');
/** Argument 2. */
export const rsi = new Register(6, 'rsi');
/** Argument 1. */
export const rdi = new Register(7, 'rdi');
/** Argument 5. */
export const r8 = new Register(8, 'r8');
/** Argument 6. */
export const r9 = new Register(9, 'r9');
/** Scratch. */
export const r10 = new Register(10, 'r10');
/** Scratch. */
export const r11 = new Register(11, 'r11');
/** A callee saves it. */
export const r12 = new Register(12, 'r12');
/** A callee saves it. */
export const r13 = new Register(13, 'r13');
/** A callee saves it. */
export const r14 = new Register(14, 'r14');
/** A callee saves it. */
export const r15 = new Register(15, 'r15');

/** Floating-point argument 1, and the result. */
export const xmm0 = new XMMRegister(0, 'xmm0');
/** Floating-point argument 2. */
export const xmm1 = new XMMRegister(1, 'xmm1');
/** Floating-point argument 3. */
export const xmm2 = new XMMRegister(2, 'xmm2');
/** Floating-point argument 4. */
export const xmm3 = new XMMRegister(3, 'xmm3');
/** Floating-point argument 5. */
export const xmm4 = new XMMRegister(4, 'xmm4');
/** Floating-point argument 6. */
export const xmm5 = new XMMRegister(5, 'xmm5');
/** Floating-point argument 7. */
export const xmm6 = new XMMRegister(6, 'xmm6');
/** Floating-point argument 8. */
export const xmm7 = new XMMRegister(7, 'xmm7');
/** Scratch. */
export const xmm8 = new XMMRegister(8, 'xmm8');
/** Scratch. */
export const xmm9 = new XMMRegister(9, 'xmm9');
/** Scratch. */
export const xmm10 = new XMMRegister(10, 'xmm10');
/** Scratch. */
export const xmm11 = new XMMRegister(11, 'xmm11');
/** Scratch. */
export const xmm12 = new XMMRegister(12, 'xmm12');
/** Scratch. */
export const xmm13 = new XMMRegister(13, 'xmm13');
/** Scratch. */
export const xmm14 = new XMMRegister(14, 'xmm14');
/** Scratch. */
export const xmm15 = new XMMRegister(15, 'xmm15');
