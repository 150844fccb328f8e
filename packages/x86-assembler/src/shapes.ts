import { Address } from './address.js';
import { fitting, none, signed32, upTo } from './checks.js';
import type { CodeBuffer } from './code-buffer.js';
import { type Condition, conditionCode } from './condition.js';
import { emit, emitPlain, emitVex, emitWithRegister, Form } from './encoder.js';
import { general, operand, type Operand } from './operands.js';
import type { Register, XMMRegister } from './registers.js';

// Each function here makes an Assembler's method for instructions of one shape. A method checks all
// its operands before it emits anything.

/** What an instruction needs of the Assembler whose method it is. */
export interface Emitter {
  readonly buffer: CodeBuffer;
}

/** An operand size, as a part of a Form. */
export const enum Size {
  b = Form.byteRegister | Form.byteOperand,
  w = Form.prefix66,
  l = 0,
  q = Form.quad,
}

type Kind<T> = (value: T) => T;
type AnyRegister = Register | XMMRegister;
type AnyOperand = AnyRegister | Address;

const bytesOf = (size: Size): number =>
  size === Size.l ? 4 : size === Size.q ? 8 : size === Size.w ? 2 : 1;

/** Where an instruction has a form for bytes, the lowest bit of the opcode picks the wider ones. */
export const sized = (size: Size, opcode: number): number =>
  size | opcode | (size === Size.b ? 0 : 1);

/** Emits an instruction whose reg field extends the opcode, and an immediate of `bytes` bytes. */
function emitExtended(
  buffer: CodeBuffer,
  form: number,
  extension: number,
  place: AnyOperand,
  bytes = 0,
  immediate = 0,
): void {
  emit(buffer, form & ~Form.byteRegister, extension, place, bytes);
  if (bytes > 0) buffer.put(bytes, immediate);
}

/** The same, with an immediate as wide as the operand. One of 64 bits is extended from 32. */
function emitWithImmediate(
  buffer: CodeBuffer,
  size: Size,
  form: number,
  extension: number,
  place: Operand,
  value: number,
): void {
  const bytes = size === Size.q ? 4 : bytesOf(size);
  const immediate = size === Size.q ? signed32(value, 'immediate') : fitting(bytes, value);
  emitExtended(buffer, form, extension, operand(place), bytes, immediate);
}

/** Emits `load` if the destination is a register, and otherwise `store`. */
export function emitEitherWay<T extends AnyOperand>(
  buffer: CodeBuffer,
  load: number,
  store: number,
  to: T,
  from: T,
): void {
  if (!(to instanceof Address)) emit(buffer, load, to.encoding, from);
  else if (!(from instanceof Address)) emit(buffer, store, from.encoding, to);
  else throw new TypeError('an instruction can have only one memory operand');
}

/** No operands, and always the same bytes. */
export function fixed(...bytes: number[]): () => void {
  const packed = bytes.reduceRight((higher, byte) => (higher << 8) | byte);
  return function (this: Emitter, surplus?: unknown) {
    none(surplus);
    emitPlain(this.buffer, bytes.length, packed);
  };
}

/** One operand, in the r/m field. */
export function unary<T extends AnyOperand>(
  kind: Kind<T>,
  form: number,
  extension: number,
): (operand: T) => void {
  return function (this: Emitter, place: T, surplus?: unknown) {
    none(surplus);
    emitExtended(this.buffer, form, extension, kind(place));
  };
}

/** A register, and then the r/m field. */
export function binary<To extends AnyRegister, From extends AnyOperand>(
  toKind: Kind<To>,
  fromKind: Kind<From>,
  form: number,
): (to: To, from: From) => void {
  return function (this: Emitter, to: To, from: From, surplus?: unknown) {
    none(surplus);
    emit(this.buffer, form, toKind(to).encoding, fromKind(from));
  };
}

/** The r/m field, and then a register. */
export function exchange(size: Size, opcode: number): (place: Operand, value: Register) => void {
  const form = sized(size, Form.lockable | opcode);
  return function (this: Emitter, place: Operand, value: Register, surplus?: unknown) {
    none(surplus);
    emit(this.buffer, form, general(value).encoding, operand(place));
  };
}

/** With a VEX prefix: two registers, and then the r/m field. */
export function ternary<R extends AnyRegister, Last extends AnyOperand>(
  kind: Kind<R>,
  lastKind: Kind<Last>,
  form: number,
): (to: R, left: R, right: Last) => void {
  return function (this: Emitter, to: R, left: R, right: Last, surplus?: unknown) {
    none(surplus);
    emitVex(this.buffer, form, kind(to).encoding, kind(left).encoding, lastKind(right));
  };
}

/** With a VEX prefix: a register, the r/m field, and a register that holds a count. */
export function counted(form: number): (to: Register, from: Operand, count: Register) => void {
  return function (this: Emitter, to: Register, from: Operand, count: Register, surplus?: unknown) {
    none(surplus);
    emitVex(this.buffer, form, general(to).encoding, general(count).encoding, operand(from));
  };
}

/** With a VEX prefix, which names the destination; the reg field extends the opcode. */
export function lowestBit(size: Size, extension: number): (to: Register, from: Operand) => void {
  const form = size | Form.escape0F38 | 0xf3;
  return function (this: Emitter, to: Register, from: Operand, surplus?: unknown) {
    none(surplus);
    emitVex(this.buffer, form, extension, general(to).encoding, operand(from));
  };
}

export function move(size: Size): (to: Operand, from: Operand | number) => void {
  const [load, store, immediate] = [0x8a, 0x88, 0xc6].map((opcode) => sized(size, opcode));
  return function (this: Emitter, to: Operand, from: Operand | number, surplus?: unknown) {
    none(surplus);
    const { buffer } = this;
    if (typeof from !== 'number')
      return emitEitherWay(buffer, load, store, operand(to), operand(from));
    if (size !== Size.l || to instanceof Address) {
      return emitWithImmediate(buffer, size, immediate, 0, to, from);
    }
    fitting(4, from);
    emitWithRegister(buffer, 0xb8, general(to));
    buffer.put(4, from);
  };
}

export function conditionalMove(
  size: Size,
): (condition: Condition, to: Register, from: Operand) => void {
  return function (
    this: Emitter,
    condition: Condition,
    to: Register,
    from: Operand,
    surplus?: unknown,
  ) {
    none(surplus);
    const form = size | Form.escape0F | 0x40 | conditionCode(condition);
    emit(this.buffer, form, general(to).encoding, operand(from));
  };
}

/** `add` and its seven kin, which the 8086 numbered from 0 to 7. The last, `cmp`, writes nothing. */
export function arithmetic(
  size: Size,
  operation: number,
): (left: Operand, right: Operand | number) => void {
  const lockable = operation === 7 ? 0 : Form.lockable;
  const load = sized(size, (operation << 3) | 2);
  const store = sized(size, lockable | (operation << 3));
  const immediate = sized(size, lockable | 0x80);
  return function (this: Emitter, left: Operand, right: Operand | number, surplus?: unknown) {
    none(surplus);
    if (typeof right !== 'number') {
      emitEitherWay(this.buffer, load, store, operand(left), operand(right));
    } else if (size !== Size.b && (right << 24) >> 24 === right) {
      emitExtended(this.buffer, immediate | 2, operation, operand(left), 1, right);
    } else {
      emitWithImmediate(this.buffer, size, immediate, operation, left, right);
    }
  };
}

export function test(size: Size): (left: Operand, right: Register | number) => void {
  return function (this: Emitter, left: Operand, right: Register | number, surplus?: unknown) {
    none(surplus);
    if (typeof right === 'number')
      emitWithImmediate(this.buffer, size, sized(size, 0xf6), 0, left, right);
    else emit(this.buffer, sized(size, 0x84), general(right).encoding, operand(left));
  };
}

export function multiply(size: Size): {
  (factor: Operand): void;
  (to: Register, from: Operand, factor?: number): void;
} {
  return function (this: Emitter, to: Operand, ...rest: [Operand?, number?, unknown?]) {
    if (rest.length === 0) return emit(this.buffer, size | 0xf7, 5, operand(to));
    const [from, factor, surplus] = rest;
    none(surplus);
    const { encoding } = general(to as Register);
    if (factor === undefined)
      emit(this.buffer, size | Form.escape0F | 0xaf, encoding, operand(from!));
    else emitWithImmediate(this.buffer, size, size | 0x69, encoding, from!, factor);
  };
}

/** The CPU would take a count that is too large modulo the width, so that is refused. */
const bitIndex = (size: Size, value: number): number =>
  upTo(bytesOf(size) * 8 - 1, value, 'bit count');

export function shift(size: Size, operation: number): (operand: Operand, count?: number) => void {
  return function (this: Emitter, place: Operand, count?: number, surplus?: unknown) {
    none(surplus);
    const { buffer } = this;
    if (count === undefined) emitExtended(buffer, sized(size, 0xd2), operation, operand(place));
    else
      emitExtended(buffer, sized(size, 0xc0), operation, operand(place), 1, bitIndex(size, count));
  };
}

export function doubleShift(
  size: Size,
  opcode: number,
): (operand: Operand, fill: Register, count?: number) => void {
  const form = size | Form.escape0F | opcode;
  return function (
    this: Emitter,
    place: Operand,
    fill: Register,
    count?: number,
    surplus?: unknown,
  ) {
    none(surplus);
    const { encoding } = general(fill);
    if (count === undefined) emit(this.buffer, form | 1, encoding, operand(place));
    else emitExtended(this.buffer, form, encoding, operand(place), 1, bitIndex(size, count));
  };
}

/** `bt`, `bts`, `btr` and `btc` are operations 4 to 7. */
export function bitTest(
  size: Size,
  operation: number,
): (operand: Operand, bit: Register | number) => void {
  const form = size | Form.escape0F | (operation === 4 ? 0 : Form.lockable);
  return function (this: Emitter, place: Operand, bit: Register | number, surplus?: unknown) {
    none(surplus);
    if (typeof bit === 'number') {
      emitExtended(this.buffer, form | 0xba, operation, operand(place), 1, bitIndex(size, bit));
    } else {
      emit(this.buffer, form | 0x83 | (operation << 3), general(bit).encoding, operand(place));
    }
  };
}

export function byteSwap(size: Size): (register: Register) => void {
  return function (this: Emitter, register: Register, surplus?: unknown) {
    none(surplus);
    emitWithRegister(this.buffer, size | Form.escape0F | 0xc8, general(register));
  };
}
