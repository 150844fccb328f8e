import { Address } from './address.js';
import { Form } from './encoder.js';
import { IntegerAssembler, type Operand } from './integer-assembler.js';
import { XMMRegister, type Register } from './registers.js';

/** An SSE register, or a place in memory. */
export type FloatOperand = XMMRegister | Address;

const enum Sse {
  packed = Form.escape0F,
  packedDouble = Form.prefix66 | Form.escape0F,
  single = Form.prefixF3 | Form.escape0F,
  double = Form.prefixF2 | Form.escape0F,
}

/** The floating-point instructions: scalar SSE2, FMA, and as much x87 as a remainder takes. */
export class FloatAssembler extends IntegerAssembler {
  // Moves

  movss(to: FloatOperand, from: FloatOperand): void {
    this.moveVector(Sse.single, to, from);
  }

  movsd(to: FloatOperand, from: FloatOperand): void {
    this.moveVector(Sse.double, to, from);
  }

  movups(to: FloatOperand, from: FloatOperand): void {
    this.moveVector(Sse.packed, to, from);
  }

  movaps(to: XMMRegister, from: XMMRegister): void {
    this.emit(Sse.packed | 0x28, to.encoding, from);
  }

  /** Moves 32 bits between an SSE and a general-purpose register. */
  movdl(to: XMMRegister | Register, from: XMMRegister | Register): void {
    this.moveBits(0, to, from);
  }

  /** Moves 64 bits between an SSE and a general-purpose register. */
  movdq(to: XMMRegister | Register, from: XMMRegister | Register): void {
    this.moveBits(Form.quad, to, from);
  }

  // Arithmetic and logic

  addss(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.single | 0x58, to.encoding, from);
  }

  addsd(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.double | 0x58, to.encoding, from);
  }

  subss(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.single | 0x5c, to.encoding, from);
  }

  subsd(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.double | 0x5c, to.encoding, from);
  }

  mulss(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.single | 0x59, to.encoding, from);
  }

  mulsd(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.double | 0x59, to.encoding, from);
  }

  divss(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.single | 0x5e, to.encoding, from);
  }

  divsd(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.double | 0x5e, to.encoding, from);
  }

  sqrtss(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.single | 0x51, to.encoding, from);
  }

  sqrtsd(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.double | 0x51, to.encoding, from);
  }

  andps(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.packed | 0x54, to.encoding, from);
  }

  orps(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.packed | 0x56, to.encoding, from);
  }

  xorps(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.packed | 0x57, to.encoding, from);
  }

  ucomiss(left: XMMRegister, right: FloatOperand): void {
    this.emit(Sse.packed | 0x2e, left.encoding, right);
  }

  ucomisd(left: XMMRegister, right: FloatOperand): void {
    this.emit(Sse.packedDouble | 0x2e, left.encoding, right);
  }

  /** `sum += left * right`, rounded once. Needs FMA. */
  vfmadd231ss(sum: XMMRegister, left: XMMRegister, right: FloatOperand): void {
    this.emitVex(Form.prefix66 | Form.escape0F38 | 0xb9, sum.encoding, left.encoding, right);
  }

  /** `sum += left * right`, rounded once. Needs FMA. */
  vfmadd231sd(sum: XMMRegister, left: XMMRegister, right: FloatOperand): void {
    this.emitVex(
      Form.quad | Form.prefix66 | Form.escape0F38 | 0xb9,
      sum.encoding,
      left.encoding,
      right,
    );
  }

  /** Rounds to nearest (mode 0), down (1), up (2) or towards zero (3). Needs SSE4.1. */
  roundsd(to: XMMRegister, from: FloatOperand, mode: number): void {
    this.emit(Form.prefix66 | Form.escape0F3A | 0x0b, to.encoding, from, 1);
    this.emitImmediate(mode, 1);
  }

  // Conversions

  cvtss2sd(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.single | 0x5a, to.encoding, from);
  }

  cvtsd2ss(to: XMMRegister, from: FloatOperand): void {
    this.emit(Sse.double | 0x5a, to.encoding, from);
  }

  cvtsi2ssl(to: XMMRegister, from: Operand): void {
    this.emit(Sse.single | 0x2a, to.encoding, from);
  }

  cvtsi2ssq(to: XMMRegister, from: Operand): void {
    this.emit(Form.quad | Sse.single | 0x2a, to.encoding, from);
  }

  cvtsi2sdl(to: XMMRegister, from: Operand): void {
    this.emit(Sse.double | 0x2a, to.encoding, from);
  }

  cvtsi2sdq(to: XMMRegister, from: Operand): void {
    this.emit(Form.quad | Sse.double | 0x2a, to.encoding, from);
  }

  cvttss2sil(to: Register, from: FloatOperand): void {
    this.emit(Sse.single | 0x2c, to.encoding, from);
  }

  cvttss2siq(to: Register, from: FloatOperand): void {
    this.emit(Form.quad | Sse.single | 0x2c, to.encoding, from);
  }

  cvttsd2sil(to: Register, from: FloatOperand): void {
    this.emit(Sse.double | 0x2c, to.encoding, from);
  }

  cvttsd2siq(to: Register, from: FloatOperand): void {
    this.emit(Form.quad | Sse.double | 0x2c, to.encoding, from);
  }

  // Control and status

  ldmxcsr(from: Address): void {
    this.emit(Form.escape0F | 0xae, 2, from);
  }

  stmxcsr(to: Address): void {
    this.emit(Form.escape0F | 0xae, 3, to);
  }

  // x87

  fldSingle(from: Address): void {
    this.emit(0xd9, 0, from);
  }

  fldDouble(from: Address): void {
    this.emit(0xdd, 0, from);
  }

  fstpSingle(to: Address): void {
    this.emit(0xd9, 3, to);
  }

  fstpDouble(to: Address): void {
    this.emit(0xdd, 3, to);
  }

  /** Stores st0, rounded, and keeps it. */
  fstDouble(to: Address): void {
    this.emit(0xdd, 2, to);
  }

  /** Pops all ten bytes of st0. */
  fstpExtended(to: Address): void {
    this.emit(0xdb, 7, to);
  }

  fsubDouble(from: Address): void {
    this.emit(0xdc, 4, from);
  }

  /** Pushes 1. */
  fld1(): void {
    this.buffer.emitInt16(0xe8d9);
  }

  /** Pushes log₂ e. */
  fldl2e(): void {
    this.buffer.emitInt16(0xead9);
  }

  /** Pushes log₁₀ 2. */
  fldlg2(): void {
    this.buffer.emitInt16(0xecd9);
  }

  /** Pushes ln 2. */
  fldln2(): void {
    this.buffer.emitInt16(0xedd9);
  }

  /** Replaces st0 and st1 with their sum. */
  faddp(): void {
    this.buffer.emitInt16(0xc1de);
  }

  /** Replaces st0 and st1 with their product. */
  fmulp(): void {
    this.buffer.emitInt16(0xc9de);
  }

  /** Replaces st0 and st1 with st1 × log₂ st0. */
  fyl2x(): void {
    this.buffer.emitInt16(0xf1d9);
  }

  /** 2^st0 - 1, for st0 from -1 to 1. */
  f2xm1(): void {
    this.buffer.emitInt16(0xf0d9);
  }

  fsin(): void {
    this.buffer.emitInt16(0xfed9);
  }

  fcos(): void {
    this.buffer.emitInt16(0xffd9);
  }

  /** Discards st0. */
  fpop(): void {
    this.buffer.emitInt16(0xd8dd);
  }

  /** One round of `st0 %= st1`. Bit 10 of the status word asks for another. */
  fprem(): void {
    this.buffer.emitInt16(0xf8d9);
  }

  /** Copies the status word to ax. */
  fnstswAx(): void {
    this.buffer.emitInt16(0xe0df);
  }

  private moveVector(form: number, to: FloatOperand, from: FloatOperand): void {
    if (!(to instanceof Address)) this.emit(form | 0x10, to.encoding, from);
    else if (!(from instanceof Address)) this.emit(form | 0x11, from.encoding, to);
    else throw new TypeError('an instruction can have only one memory operand');
  }

  private moveBits(size: number, to: XMMRegister | Register, from: XMMRegister | Register): void {
    const toVector = to instanceof XMMRegister;
    if (toVector === from instanceof XMMRegister) {
      throw new TypeError('expected one SSE register and one general-purpose register');
    }
    if (toVector) this.emit(size | Sse.packedDouble | 0x6e, to.encoding, from);
    else this.emit(size | Sse.packedDouble | 0x7e, from.encoding, to);
  }
}
