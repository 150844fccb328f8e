// Arithmetic that is more exact than a double's, for x87 and for fused multiply-add.

/** `significand × 2^exponent`, which is not zero. */
export interface Exact {
  readonly significand: bigint;
  readonly exponent: number;
}

/** A `number` here is always a zero, an infinity or NaN. */
export type Real = Exact | number;

/** An IEEE 754 format: the bits of its significand, and the exponents of its least and greatest bit. */
export interface Format {
  readonly precision: number;
  readonly least: number;
  readonly greatest: number;
}

export const SINGLE: Format = { precision: 24, least: -149, greatest: 127 };
export const DOUBLE: Format = { precision: 53, least: -1074, greatest: 1023 };
export const EXTENDED: Format = { precision: 64, least: -16445, greatest: 16383 };

export const magnitudeOf = (value: bigint): bigint => (value < 0n ? -value : value);

export function bitLength(value: bigint): number {
  const digits = magnitudeOf(value).toString(16);
  return 4 * digits.length + 28 - Math.clz32(parseInt(digits[0], 16));
}

export const exact = (significand: bigint, exponent: number): Real =>
  significand === 0n ? 0 : { significand, exponent };

const scratch = new DataView(new ArrayBuffer(8));

export function fromNumber(value: number): Real {
  if (value === 0 || !Number.isFinite(value)) return value;
  scratch.setFloat64(0, Math.abs(value));
  const biased = scratch.getUint16(0) >> 4;
  const magnitude = BigInt.asUintN(52, scratch.getBigUint64(0)) | (biased > 0 ? 1n << 52n : 0n);
  return exact(value < 0 ? -magnitude : magnitude, DOUBLE.least + Math.max(0, biased - 1));
}

/** A value that can stand for this one wherever the other operand is a zero, an infinity or NaN. */
export const signOf = (value: Real): number =>
  typeof value === 'number' ? value : value.significand < 0n ? -1 : 1;

/** To the nearest value of a format, and from a tie to the even one. */
export function round(value: Real, { precision, least, greatest }: Format): Real {
  if (typeof value === 'number') return value;
  let magnitude = magnitudeOf(value.significand);
  const excess = Math.max(0, bitLength(magnitude) - precision, least - value.exponent);
  if (excess > 0) {
    const shift = BigInt(excess);
    const justUnderHalf = (1n << (shift - 1n)) - 1n;
    magnitude = (magnitude + justUnderHalf + ((magnitude >> shift) & 1n)) >> shift;
  }
  const exponent = value.exponent + excess;
  if (magnitude === 0n) return signOf(value) * 0;
  if (exponent + bitLength(magnitude) - 1 > greatest) return signOf(value) * Infinity;
  return exact(value.significand < 0n ? -magnitude : magnitude, exponent);
}

/** Exact, which `**` does not promise to be. */
function powerOfTwo(exponent: number): number {
  scratch.setBigUint64(0, BigInt(exponent + 1023) << 52n);
  return scratch.getFloat64(0);
}

export function toNumber(value: Real, format: Format): number {
  const rounded = round(value, format);
  if (typeof rounded === 'number') return rounded;
  const half = rounded.exponent >> 1;
  return Number(rounded.significand) * powerOfTwo(half) * powerOfTwo(rounded.exponent - half);
}

/** Both significands, over the lesser exponent. */
export function align(a: Exact, b: Exact): [bigint, bigint, number] {
  const exponent = Math.min(a.exponent, b.exponent);
  const scale = (each: Exact): bigint => each.significand << BigInt(each.exponent - exponent);
  return [scale(a), scale(b), exponent];
}

export function sum(a: Real, b: Real): Real {
  if (typeof a === 'number') return a === 0 && typeof b !== 'number' ? b : a + signOf(b);
  if (typeof b === 'number') return b === 0 ? a : b;
  const [left, right, exponent] = align(a, b);
  return exact(left + right, exponent);
}

export function product(a: Real, b: Real): Real {
  if (typeof a === 'number' || typeof b === 'number') return signOf(a) * signOf(b);
  return exact(a.significand * b.significand, a.exponent + b.exponent);
}
