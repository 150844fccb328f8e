// eslint-disable-next-line @typescript-eslint/no-unused-vars -- the table's inferred type names it
import type { Address } from './address.js';
import { none, upTo } from './checks.js';
import { emit, Form } from './encoder.js';
import {
  floatOperand,
  type FloatOperand,
  general,
  memory,
  operand,
  type Operand,
  vector,
} from './operands.js';
import { XMMRegister } from './registers.js';
import { binary, emitEitherWay, type Emitter, fixed, Size, ternary, unary } from './shapes.js';

const enum Sse {
  packed = Form.escape0F,
  packedDouble = Form.prefix66 | Form.escape0F,
  single = Form.prefixF3 | Form.escape0F,
  double = Form.prefixF2 | Form.escape0F,
}

const sse = (form: number) => binary(vector, floatOperand, form);

function moveVector(load: number): (to: FloatOperand, from: FloatOperand) => void {
  return function (this: Emitter, to: FloatOperand, from: FloatOperand, surplus?: unknown) {
    none(surplus);
    emitEitherWay(this.buffer, load, load | 1, floatOperand(to), floatOperand(from));
  };
}

function moveBits(size: Size): (to: XMMRegister | Operand, from: XMMRegister | Operand) => void {
  const form = size | Sse.packedDouble;
  return function (
    this: Emitter,
    to: XMMRegister | Operand,
    from: XMMRegister | Operand,
    surplus?: unknown,
  ) {
    none(surplus);
    if (to instanceof XMMRegister)
      emit(this.buffer, form | 0x6e, to.encoding, operand(from as Operand));
    else if (from instanceof XMMRegister)
      emit(this.buffer, form | 0x7e, from.encoding, operand(to));
    else throw new TypeError('expected one SSE register and one general-purpose register');
  };
}

function round(form: number): (to: XMMRegister, from: FloatOperand, mode: number) => void {
  return function (
    this: Emitter,
    to: XMMRegister,
    from: FloatOperand,
    mode: number,
    surplus?: unknown,
  ) {
    none(surplus);
    upTo(15, mode, 'mode');
    emit(this.buffer, form, vector(to).encoding, floatOperand(from), 1);
    this.buffer.put(1, mode);
  };
}

/** A row for each floating-point instruction: scalar SSE2, FMA, and some x87. */
export const floatInstructions = {
  // Moves

  movss: moveVector(Sse.single | 0x10),
  movsd: moveVector(Sse.double | 0x10),
  movups: moveVector(Sse.packed | 0x10),
  /** An Address must be a multiple of 16. */
  movaps: moveVector(Sse.packed | 0x28),
  /** Moves 32 bits between an SSE and a general-purpose register. */
  movdl: moveBits(Size.l),
  /** Moves 64 bits between an SSE and a general-purpose register. */
  movdq: moveBits(Size.q),

  // Arithmetic and logic

  addss: sse(Sse.single | 0x58),
  addsd: sse(Sse.double | 0x58),
  subss: sse(Sse.single | 0x5c),
  subsd: sse(Sse.double | 0x5c),
  mulss: sse(Sse.single | 0x59),
  mulsd: sse(Sse.double | 0x59),
  divss: sse(Sse.single | 0x5e),
  divsd: sse(Sse.double | 0x5e),
  sqrtss: sse(Sse.single | 0x51),
  sqrtsd: sse(Sse.double | 0x51),
  andps: sse(Sse.packed | 0x54),
  orps: sse(Sse.packed | 0x56),
  xorps: sse(Sse.packed | 0x57),
  ucomiss: sse(Sse.packed | 0x2e),
  ucomisd: sse(Sse.packedDouble | 0x2e),
  /** `to += left * right`, rounded once. Needs FMA. */
  vfmadd231ss: ternary(vector, floatOperand, Form.prefix66 | Form.escape0F38 | 0xb9),
  /** `to += left * right`, rounded once. Needs FMA. */
  vfmadd231sd: ternary(vector, floatOperand, Size.q | Form.prefix66 | Form.escape0F38 | 0xb9),
  /** Rounds to nearest (mode 0), down (1), up (2) or towards zero (3). Needs SSE4.1. */
  roundsd: round(Form.prefix66 | Form.escape0F3A | 0x0b),

  // Conversions

  cvtss2sd: sse(Sse.single | 0x5a),
  cvtsd2ss: sse(Sse.double | 0x5a),
  cvtsi2ssl: binary(vector, operand, Sse.single | 0x2a),
  cvtsi2ssq: binary(vector, operand, Size.q | Sse.single | 0x2a),
  cvtsi2sdl: binary(vector, operand, Sse.double | 0x2a),
  cvtsi2sdq: binary(vector, operand, Size.q | Sse.double | 0x2a),
  cvttss2sil: binary(general, floatOperand, Sse.single | 0x2c),
  cvttss2siq: binary(general, floatOperand, Size.q | Sse.single | 0x2c),
  cvttsd2sil: binary(general, floatOperand, Sse.double | 0x2c),
  cvttsd2siq: binary(general, floatOperand, Size.q | Sse.double | 0x2c),

  // Control and status

  ldmxcsr: unary(memory, Form.escape0F | 0xae, 2),
  stmxcsr: unary(memory, Form.escape0F | 0xae, 3),

  // x87

  fldSingle: unary(memory, 0xd9, 0),
  fldDouble: unary(memory, 0xdd, 0),
  fstpSingle: unary(memory, 0xd9, 3),
  fstpDouble: unary(memory, 0xdd, 3),
  /** Stores st0, rounded, and keeps it. */
  fstDouble: unary(memory, 0xdd, 2),
  /** Pops all ten bytes of st0. */
  fstpExtended: unary(memory, 0xdb, 7),
  fsubDouble: unary(memory, 0xdc, 4),
  /** Pushes 1. */
  fld1: fixed(0xd9, 0xe8),
  /** Pushes log₂ e. */
  fldl2e: fixed(0xd9, 0xea),
  /** Pushes log₁₀ 2. */
  fldlg2: fixed(0xd9, 0xec),
  /** Pushes ln 2. */
  fldln2: fixed(0xd9, 0xed),
  /** Replaces st0 and st1 with their sum. */
  faddp: fixed(0xde, 0xc1),
  /** Replaces st0 and st1 with their product. */
  fmulp: fixed(0xde, 0xc9),
  /** Replaces st0 and st1 with st1 × log₂ st0. */
  fyl2x: fixed(0xd9, 0xf1),
  /** 2^st0 - 1, for st0 from -1 to 1. */
  f2xm1: fixed(0xd9, 0xf0),
  fsin: fixed(0xd9, 0xfe),
  fcos: fixed(0xd9, 0xff),
  /** Discards st0. */
  fpop: fixed(0xdd, 0xd8),
  /** One round of `st0 %= st1`. Bit 10 of the status word asks for another. */
  fprem: fixed(0xd9, 0xf8),
  /** Copies the status word to ax. */
  fnstswAx: fixed(0xdf, 0xe0),
};
