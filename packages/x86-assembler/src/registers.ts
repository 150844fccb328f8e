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

export const rax = new Register(0, 'rax');
export const rcx = new Register(1, 'rcx');
export const rdx = new Register(2, 'rdx');
export const rbx = new Register(3, 'rbx');
export const rsp = new Register(4, 'rsp');
export const rbp = new Register(5, 'rbp');
export const rsi = new Register(6, 'rsi');
export const rdi = new Register(7, 'rdi');
export const r8 = new Register(8, 'r8');
export const r9 = new Register(9, 'r9');
export const r10 = new Register(10, 'r10');
export const r11 = new Register(11, 'r11');
export const r12 = new Register(12, 'r12');
export const r13 = new Register(13, 'r13');
export const r14 = new Register(14, 'r14');
export const r15 = new Register(15, 'r15');

export const xmm0 = new XMMRegister(0, 'xmm0');
export const xmm1 = new XMMRegister(1, 'xmm1');
export const xmm2 = new XMMRegister(2, 'xmm2');
export const xmm3 = new XMMRegister(3, 'xmm3');
export const xmm4 = new XMMRegister(4, 'xmm4');
export const xmm5 = new XMMRegister(5, 'xmm5');
export const xmm6 = new XMMRegister(6, 'xmm6');
export const xmm7 = new XMMRegister(7, 'xmm7');
export const xmm8 = new XMMRegister(8, 'xmm8');
export const xmm9 = new XMMRegister(9, 'xmm9');
export const xmm10 = new XMMRegister(10, 'xmm10');
export const xmm11 = new XMMRegister(11, 'xmm11');
export const xmm12 = new XMMRegister(12, 'xmm12');
export const xmm13 = new XMMRegister(13, 'xmm13');
export const xmm14 = new XMMRegister(14, 'xmm14');
export const xmm15 = new XMMRegister(15, 'xmm15');
