/** A number of about 106 bits: `high + low`, where `low` is far the smaller. */
export interface Pair {
  readonly high: number;
  readonly low: number;
}

/** `a + b` exactly (Knuth), and then `rest` added to the low part. */
export function sum(a: number, b: number, rest: number): Pair {
  const high = a + b;
  const fromB = high - a;
  return { high, low: a - (high - fromB) + (b - fromB) + rest };
}

const SPLITTER = 2 ** 27 + 1;

/** What rounding took from `a * b` (Dekker). Neither may be near the ends of the range. */
export function productError(a: number, b: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

// The tables are worked out once, on first use, in fixed point.

const FRACTION_BITS = 160n;
export const ONE = 1n << FRACTION_BITS;

export const multiply = (a: bigint, b: bigint): bigint => (a * b) / ONE;
export const divide = (a: bigint, b: bigint): bigint => (a * ONE) / b;

/** The sum of a series, in which `next` gives term n from the one before. */
export function series(first: bigint, next: (term: bigint, n: bigint) => bigint): bigint {
  let total = 0n;
  for (let term = first, n = 1n; term !== 0n; term = next(term, n++)) total += term;
  return total;
}

/** A fixed-point number as doubles that add up to it, each with at most so many significant bits. */
export function split(value: bigint, ...widths: number[]): number[] {
  return widths.map((width) => {
    const length = (value < 0n ? -value : value).toString(2).length;
    const dropped = BigInt(Math.max(0, length - width));
    const part = (value >> dropped) << dropped;
    value -= part;
    return Number(part) / Number(ONE);
  });
}

/** High and low parts in turn. */
export function tableOf(length: number, entry: (index: bigint) => bigint): Float64Array {
  const pairs = Array.from({ length }, (_, index) => split(entry(BigInt(index)), 53, 53));
  return Float64Array.from(pairs.flat());
}
