import { Address } from './address.js';
import type { Condition } from './condition.js';
import { Encoder, Form } from './encoder.js';
import type { Register } from './registers.js';

/** A register, or a place in memory. */
export type Operand = Register | Address;

/**
 * The integer instructions. The destination comes first, as in Intel syntax, and the mnemonic's
 * last letter gives the size: b for 8 bits, w for 16, l for 32 and q for 64.
 */
export class IntegerAssembler extends Encoder {
  // Moves

  movb(to: Address, from: Register | number): void {
    if (typeof from !== 'number') return this.emit(Form.byteRegister | 0x88, from.encoding, to);
    this.emit(0xc6, 0, to, 1);
    this.emitImmediate(from, 1);
  }

  movw(to: Address, from: Register | number): void {
    if (typeof from !== 'number') return this.emit(Form.prefix66 | 0x89, from.encoding, to);
    this.emit(Form.prefix66 | 0xc7, 0, to, 2);
    this.emitImmediate(from, 2);
  }

  movl(to: Operand, from: Operand | number): void {
    if (typeof from !== 'number' || to instanceof Address) return this.move(0, to, from);
    this.emitWithRegister(0xb8, to);
    this.emitImmediate(from, 4);
  }

  movq(to: Operand, from: Operand | number): void {
    this.move(Form.quad, to, from);
  }

  /** Loads a full 64-bit immediate. */
  mov64(to: Register, value: bigint): void {
    this.emitWithRegister(Form.quad | 0xb8, to);
    this.buffer.emitInt64(value);
  }

  movzbl(to: Register, from: Operand): void {
    this.emit(Form.byteOperand | Form.escape0F | 0xb6, to.encoding, from);
  }

  movzwl(to: Register, from: Operand): void {
    this.emit(Form.escape0F | 0xb7, to.encoding, from);
  }

  movsbl(to: Register, from: Operand): void {
    this.emit(Form.byteOperand | Form.escape0F | 0xbe, to.encoding, from);
  }

  movswl(to: Register, from: Operand): void {
    this.emit(Form.escape0F | 0xbf, to.encoding, from);
  }

  movsbq(to: Register, from: Operand): void {
    this.emit(Form.quad | Form.byteOperand | Form.escape0F | 0xbe, to.encoding, from);
  }

  movswq(to: Register, from: Operand): void {
    this.emit(Form.quad | Form.escape0F | 0xbf, to.encoding, from);
  }

  movslq(to: Register, from: Operand): void {
    this.emit(Form.quad | 0x63, to.encoding, from);
  }

  leal(to: Register, from: Address): void {
    this.emit(0x8d, to.encoding, from);
  }

  leaq(to: Register, from: Address): void {
    this.emit(Form.quad | 0x8d, to.encoding, from);
  }

  cmovl(condition: Condition, to: Register, from: Operand): void {
    this.emit(Form.escape0F | 0x40 | condition, to.encoding, from);
  }

  cmovq(condition: Condition, to: Register, from: Operand): void {
    this.emit(Form.quad | Form.escape0F | 0x40 | condition, to.encoding, from);
  }

  setb(condition: Condition, to: Operand): void {
    this.emit(Form.byteOperand | Form.escape0F | 0x90 | condition, 0, to);
  }

  push(register: Register): void {
    this.emitWithRegister(0x50, register);
  }

  pop(register: Register): void {
    this.emitWithRegister(0x58, register);
  }

  // Arithmetic and logic

  addl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 0, left, right);
  }

  addq(left: Operand, right: Operand | number): void {
    this.arithmetic(Form.quad, 0, left, right);
  }

  orl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 1, left, right);
  }

  orq(left: Operand, right: Operand | number): void {
    this.arithmetic(Form.quad, 1, left, right);
  }

  adcl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 2, left, right);
  }

  sbbl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 3, left, right);
  }

  andl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 4, left, right);
  }

  andq(left: Operand, right: Operand | number): void {
    this.arithmetic(Form.quad, 4, left, right);
  }

  subl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 5, left, right);
  }

  subq(left: Operand, right: Operand | number): void {
    this.arithmetic(Form.quad, 5, left, right);
  }

  xorl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 6, left, right);
  }

  xorq(left: Operand, right: Operand | number): void {
    this.arithmetic(Form.quad, 6, left, right);
  }

  cmpl(left: Operand, right: Operand | number): void {
    this.arithmetic(0, 7, left, right);
  }

  cmpq(left: Operand, right: Operand | number): void {
    this.arithmetic(Form.quad, 7, left, right);
  }

  cmpb(left: Operand, right: number): void {
    this.emit(Form.byteOperand | 0x80, 7, left, 1);
    this.emitImmediate(right, 1);
  }

  testb(left: Operand, right: number): void {
    this.emit(Form.byteOperand | 0xf6, 0, left, 1);
    this.emitImmediate(right, 1);
  }

  testl(left: Operand, right: Register | number): void {
    this.test(0, left, right);
  }

  testq(left: Operand, right: Register | number): void {
    this.test(Form.quad, left, right);
  }

  incl(operand: Operand): void {
    this.emit(0xff, 0, operand);
  }

  incq(operand: Operand): void {
    this.emit(Form.quad | 0xff, 0, operand);
  }

  decl(operand: Operand): void {
    this.emit(0xff, 1, operand);
  }

  decq(operand: Operand): void {
    this.emit(Form.quad | 0xff, 1, operand);
  }

  notl(operand: Operand): void {
    this.emit(0xf7, 2, operand);
  }

  notq(operand: Operand): void {
    this.emit(Form.quad | 0xf7, 2, operand);
  }

  negl(operand: Operand): void {
    this.emit(0xf7, 3, operand);
  }

  negq(operand: Operand): void {
    this.emit(Form.quad | 0xf7, 3, operand);
  }

  divl(operand: Operand): void {
    this.emit(0xf7, 6, operand);
  }

  divq(operand: Operand): void {
    this.emit(Form.quad | 0xf7, 6, operand);
  }

  idivl(operand: Operand): void {
    this.emit(0xf7, 7, operand);
  }

  idivq(operand: Operand): void {
    this.emit(Form.quad | 0xf7, 7, operand);
  }

  /** `to *= from`, or with a factor, `to = from * factor`. */
  imull(to: Register, from: Operand, factor?: number): void {
    this.multiply(0, to, from, factor);
  }

  /** `to *= from`, or with a factor, `to = from * factor`. */
  imulq(to: Register, from: Operand, factor?: number): void {
    this.multiply(Form.quad, to, from, factor);
  }

  /** Sign-extends eax into edx. */
  cdql(): void {
    this.buffer.emitInt8(0x99);
  }

  /** Sign-extends rax into rdx. */
  cdqq(): void {
    this.buffer.emitInt16(0x9948);
  }

  // Shifts and bits. A shift with no count takes it from cl.

  roll(operand: Operand, count?: number): void {
    this.shift(0, 0, operand, count);
  }

  rolq(operand: Operand, count?: number): void {
    this.shift(Form.quad, 0, operand, count);
  }

  shll(operand: Operand, count?: number): void {
    this.shift(0, 4, operand, count);
  }

  shlq(operand: Operand, count?: number): void {
    this.shift(Form.quad, 4, operand, count);
  }

  shrl(operand: Operand, count?: number): void {
    this.shift(0, 5, operand, count);
  }

  shrq(operand: Operand, count?: number): void {
    this.shift(Form.quad, 5, operand, count);
  }

  sarl(operand: Operand, count?: number): void {
    this.shift(0, 7, operand, count);
  }

  sarq(operand: Operand, count?: number): void {
    this.shift(Form.quad, 7, operand, count);
  }

  /** Needs BMI2. */
  shlxl(to: Register, from: Operand, count: Register): void {
    this.emitVex(Form.prefix66 | Form.escape0F38 | 0xf7, to.encoding, count.encoding, from);
  }

  /** Needs BMI2. */
  shlxq(to: Register, from: Operand, count: Register): void {
    this.emitVex(
      Form.quad | Form.prefix66 | Form.escape0F38 | 0xf7,
      to.encoding,
      count.encoding,
      from,
    );
  }

  /** Needs BMI2. */
  shrxl(to: Register, from: Operand, count: Register): void {
    this.emitVex(Form.prefixF2 | Form.escape0F38 | 0xf7, to.encoding, count.encoding, from);
  }

  /** Needs BMI2. */
  shrxq(to: Register, from: Operand, count: Register): void {
    this.emitVex(
      Form.quad | Form.prefixF2 | Form.escape0F38 | 0xf7,
      to.encoding,
      count.encoding,
      from,
    );
  }

  /** Needs BMI2. */
  sarxl(to: Register, from: Operand, count: Register): void {
    this.emitVex(Form.prefixF3 | Form.escape0F38 | 0xf7, to.encoding, count.encoding, from);
  }

  /** Needs BMI2. */
  sarxq(to: Register, from: Operand, count: Register): void {
    this.emitVex(
      Form.quad | Form.prefixF3 | Form.escape0F38 | 0xf7,
      to.encoding,
      count.encoding,
      from,
    );
  }

  bsfl(to: Register, from: Operand): void {
    this.emit(Form.escape0F | 0xbc, to.encoding, from);
  }

  bsfq(to: Register, from: Operand): void {
    this.emit(Form.quad | Form.escape0F | 0xbc, to.encoding, from);
  }

  bsrl(to: Register, from: Operand): void {
    this.emit(Form.escape0F | 0xbd, to.encoding, from);
  }

  bsrq(to: Register, from: Operand): void {
    this.emit(Form.quad | Form.escape0F | 0xbd, to.encoding, from);
  }

  /** Needs POPCNT. */
  popcntl(to: Register, from: Operand): void {
    this.emit(Form.prefixF3 | Form.escape0F | 0xb8, to.encoding, from);
  }

  /** Needs POPCNT. */
  popcntq(to: Register, from: Operand): void {
    this.emit(Form.quad | Form.prefixF3 | Form.escape0F | 0xb8, to.encoding, from);
  }

  bswapl(register: Register): void {
    this.emitWithRegister(Form.escape0F | 0xc8, register);
  }

  bswapq(register: Register): void {
    this.emitWithRegister(Form.quad | Form.escape0F | 0xc8, register);
  }

  // Atomics

  /** Makes the next instruction atomic, and a full fence. */
  lock(): void {
    this.buffer.emitInt8(0xf0);
  }

  xchgl(place: Operand, value: Register): void {
    this.emit(0x87, value.encoding, place);
  }

  xchgq(place: Operand, value: Register): void {
    this.emit(Form.quad | 0x87, value.encoding, place);
  }

  xaddl(place: Operand, value: Register): void {
    this.emit(Form.escape0F | 0xc1, value.encoding, place);
  }

  xaddq(place: Operand, value: Register): void {
    this.emit(Form.quad | Form.escape0F | 0xc1, value.encoding, place);
  }

  cmpxchgl(place: Operand, value: Register): void {
    this.emit(Form.escape0F | 0xb1, value.encoding, place);
  }

  cmpxchgq(place: Operand, value: Register): void {
    this.emit(Form.quad | Form.escape0F | 0xb1, value.encoding, place);
  }

  private move(size: number, to: Operand, from: Operand | number): void {
    if (typeof from !== 'number') return this.eitherDirection(size | 0x89, to, from);
    this.emit(size | 0xc7, 0, to, 4);
    this.emitImmediate32(size, from);
  }

  private arithmetic(
    size: number,
    operation: number,
    left: Operand,
    right: Operand | number,
  ): void {
    if (typeof right !== 'number') {
      this.eitherDirection(size | (operation << 3) | 1, left, right);
    } else if ((right << 24) >> 24 === right) {
      this.emit(size | 0x83, operation, left, 1);
      this.buffer.emitInt8(right);
    } else {
      this.emit(size | 0x81, operation, left, 4);
      this.emitImmediate32(size, right);
    }
  }

  /** Bit 1 of these opcodes says that the register is the destination. */
  private eitherDirection(form: number, to: Operand, from: Operand): void {
    if (!(to instanceof Address)) this.emit(form | 2, to.encoding, from);
    else if (!(from instanceof Address)) this.emit(form, from.encoding, to);
    else throw new TypeError('an instruction can have only one memory operand');
  }

  private test(size: number, left: Operand, right: Register | number): void {
    if (typeof right !== 'number') return this.emit(size | 0x85, right.encoding, left);
    this.emit(size | 0xf7, 0, left, 4);
    this.emitImmediate32(size, right);
  }

  private multiply(size: number, to: Register, from: Operand, factor?: number): void {
    if (factor === undefined) return this.emit(size | Form.escape0F | 0xaf, to.encoding, from);
    this.emit(size | 0x69, to.encoding, from, 4);
    this.emitImmediate32(size, factor);
  }

  private shift(size: number, operation: number, operand: Operand, count?: number): void {
    if (count === undefined) return this.emit(size | 0xd3, operation, operand);
    this.emit(size | 0xc1, operation, operand, 1);
    this.emitImmediate(count, 1);
  }
}
