import { Address } from './address.js';
import type { CodeBuffer } from './code-buffer.js';
import type { Register, XMMRegister } from './registers.js';

// Lays out prefixes, ModRM, SIB and displacement (Intel SDM volume 2, chapter 2).

/**
 * An instruction's fixed part is packed in one number: its opcode byte, plus any of these.
 *
 *   [legacy prefix] [REX] [0F [38 | 3A]] opcode ModRM [SIB] [displacement] [immediate]
 */
export const enum Form {
  escape0F = 1 << 8,
  escape0F38 = 2 << 8,
  escape0F3A = 3 << 8,
  escapeMask = 3 << 8,
  prefix66 = 1 << 10,
  prefixF3 = 2 << 10,
  prefixF2 = 3 << 10,
  prefixMask = 3 << 10,
  /** REX.W: the operands have 64 bits. */
  quad = 1 << 12,
  /** The reg field names a byte register. Without REX, 4 to 7 would mean ah, ch, dh and bh. */
  byteRegister = 1 << 13,
  /** The r/m field, if it is a register, names a byte register. */
  byteOperand = 1 << 14,
  /** A lock prefix may come first, if the r/m field is in memory. */
  lockable = 1 << 15,
}

const LEGACY_PREFIXES = [0, 0x66, 0xf3, 0xf2];

/**
 * Emits an instruction up to its immediate, of which `trailing` is the size. `register` fills
 * ModRM's reg field: a register's encoding, or an extension of the opcode.
 */
export function emit(
  buffer: CodeBuffer,
  form: number,
  register: number,
  operand: Register | XMMRegister | Address,
  trailing: number = 0,
): void {
  const bytes = buffer.reserve();
  let size = buffer.size;
  const inMemory = operand instanceof Address;
  if (size === buffer.afterLock && !(inMemory && form & Form.lockable)) refuseLock();
  if (inMemory && operand.label) buffer.claim(operand.label);
  let rex = ((form & Form.quad) >> 9) | ((register & 8) >> 1);
  if (inMemory) {
    rex |= extensionBits(operand);
  } else {
    rex |= operand.encoding >> 3;
    if (form & Form.byteOperand && operand.encoding >= 4) rex |= 0x40;
  }
  if (form & Form.byteRegister && register >= 4) rex |= 0x40;

  if (form & Form.prefixMask) bytes[size++] = LEGACY_PREFIXES[(form >> 10) & 3];
  if (rex) bytes[size++] = 0x40 | rex;
  const escape = form & Form.escapeMask;
  if (escape) {
    bytes[size++] = 0x0f;
    if (escape !== Form.escape0F) bytes[size++] = escape === Form.escape0F38 ? 0x38 : 0x3a;
  }
  bytes[size++] = form;
  if (inMemory) {
    buffer.size = size;
    emitAddress(buffer, register, operand, trailing);
  } else {
    bytes[size] = 0xc0 | ((register & 7) << 3) | (operand.encoding & 7);
    buffer.size = size + 1;
  }
}

/** Emits an instruction with a three-byte VEX prefix, which names a third register. */
export function emitVex(
  buffer: CodeBuffer,
  form: number,
  register: number,
  third: number,
  operand: Register | XMMRegister | Address,
  trailing: number = 0,
): void {
  const inMemory = operand instanceof Address;
  if (buffer.size === buffer.afterLock) refuseLock();
  if (inMemory && operand.label) buffer.claim(operand.label);
  const extensions =
    ((register & 8) >> 1) | (inMemory ? extensionBits(operand) : operand.encoding >> 3);
  buffer.put(1, 0xc4);
  buffer.put(1, (~extensions << 5) | ((form >> 8) & 3));
  buffer.put(1, ((form & Form.quad) >> 5) | ((~third & 15) << 3) | ((form >> 10) & 3));
  buffer.put(1, form);
  if (inMemory) emitAddress(buffer, register, operand, trailing);
  else buffer.put(1, 0xc0 | ((register & 7) << 3) | (operand.encoding & 7));
}

/** Emits an opcode that holds its register in its low three bits. */
export function emitWithRegister(buffer: CodeBuffer, form: number, register: Register): void {
  if (buffer.size === buffer.afterLock) refuseLock();
  const rex = ((form & Form.quad) >> 9) | (register.encoding >> 3);
  if (rex) buffer.put(1, 0x40 | rex);
  if (form & Form.escape0F) buffer.put(1, 0x0f);
  buffer.put(1, form | (register.encoding & 7));
}

/** Emits up to four bytes that have no ModRM, given as they lie in memory from the lowest up. */
export function emitPlain(buffer: CodeBuffer, count: number, bytes: number): void {
  if (buffer.size === buffer.afterLock) refuseLock();
  buffer.put(count, bytes);
}

function refuseLock(): never {
  throw new TypeError('lock must come before an instruction that reads and then writes memory');
}

function emitAddress(
  buffer: CodeBuffer,
  register: number,
  address: Address,
  trailing: number,
): void {
  const bytes = buffer.reserve();
  const { base, index, displacement } = address;
  const field = (register & 7) << 3;
  if (address.label) {
    bytes[buffer.size++] = field | 5;
    return buffer.emitNearDistance(address.label, trailing);
  }
  // In a SIB byte, index 4 means "no index", and with mode 0, base 5 means "no base".
  const scaledIndex = index
    ? ((31 - Math.clz32(address.scale)) << 6) | ((index.encoding & 7) << 3)
    : 4 << 3;
  if (!base) {
    bytes[buffer.size++] = field | 4;
    bytes[buffer.size++] = scaledIndex | 5;
    return buffer.put(4, displacement);
  }
  const low = base.encoding & 7;
  let mode = 0x80;
  if (displacement === 0 && low !== 5) mode = 0;
  else if (displacement >= -128 && displacement < 128) mode = 0x40;
  if (index || low === 4) {
    bytes[buffer.size++] = mode | field | 4;
    bytes[buffer.size++] = scaledIndex | low;
  } else {
    bytes[buffer.size++] = mode | field | low;
  }
  if (mode === 0x40) bytes[buffer.size++] = displacement;
  else if (mode === 0x80) buffer.put(4, displacement);
}

/** REX.X and REX.B: the fourth bits of the index and the base. */
function extensionBits({ base, index }: Address): number {
  return (index ? (index.encoding & 8) >> 2 : 0) | (base ? base.encoding >> 3 : 0);
}
