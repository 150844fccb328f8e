/** A finite double is `significand × 2^exponent`. */
interface Exact {
  readonly significand: bigint;
  readonly exponent: number;
}

const PRECISION = 53;
const LEAST_EXPONENT = -1074;

function exactOf(value: number): Exact {
  const bits = new BigInt64Array(Float64Array.of(value).buffer)[0];
  const biased = Number((bits >> 52n) & 0x7ffn);
  const magnitude = BigInt.asUintN(52, bits) | (biased === 0 ? 0n : 1n << 52n);
  return {
    significand: bits < 0n ? -magnitude : magnitude,
    exponent: LEAST_EXPONENT + Math.max(0, biased - 1),
  };
}

/** Exact, which `**` does not promise to be. */
function powerOfTwo(exponent: number): number {
  if (exponent >= 0) return Number(1n << BigInt(exponent));
  if (exponent >= -1023) return 1 / powerOfTwo(-exponent);
  return Number.MIN_VALUE * powerOfTwo(exponent - LEAST_EXPONENT);
}

/** Rounds a positive `magnitude × 2^exponent` to the nearest double, and a tie to the even one. */
function round(magnitude: bigint, exponent: number): number {
  const excess = Math.max(magnitude.toString(2).length - PRECISION, LEAST_EXPONENT - exponent);
  if (excess <= 0) return Number(magnitude) * powerOfTwo(exponent);
  const shift = BigInt(excess);
  const justUnderHalf = (1n << (shift - 1n)) - 1n;
  const rounded = (magnitude + justUnderHalf + ((magnitude >> shift) & 1n)) >> shift;
  return Number(rounded) * powerOfTwo(exponent + excess);
}

/** `a × b + c` with one rounding, as `Math.fma` specifies. */
export function fusedMultiplyAdd(a: number, b: number, c: number): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [x, y, z] = [a, b, c].map(exactOf);
  const productExponent = x.exponent + y.exponent;
  const exponent = c === 0 ? productExponent : Math.min(productExponent, z.exponent);
  const sum =
    ((x.significand * y.significand) << BigInt(productExponent - exponent)) +
    (z.significand << BigInt(z.exponent - exponent));
  if (sum === 0n) return 0;
  return sum < 0n ? -round(-sum, exponent) : round(sum, exponent);
}
