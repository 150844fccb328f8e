import {
  divide,
  multiply,
  ONE,
  type Pair,
  productError,
  series,
  split,
  sum,
  tableOf,
} from './pairs.js';

/** Both tables have this many steps from one power of two to the next. */
const STEPS = 128;
const FIRST_LOGARITHM = 96;

/** Within this bound no step below overflows or loses bits to underflow. */
const LARGEST_EXPONENT = 650;

const SMALLEST_NORMAL = 2.2250738585072014e-308;

function fixedLog(x: bigint): bigint {
  const z = divide(x - ONE, x + ONE);
  const square = multiply(z, z);
  return 2n * series(z, (term, n) => (multiply(term, square) * (2n * n - 1n)) / (2n * n + 1n));
}

function makeTables() {
  const steps = BigInt(STEPS);
  const ln2 = fixedLog(2n * ONE);
  const fixedExp = (x: bigint): bigint => series(ONE, (term, n) => multiply(term, x) / n);
  return {
    // The high part is short, so that its multiples are exact.
    ln2: Float64Array.from(split(ln2, 32, 53)),
    log10OfE: Float64Array.from(split(divide(ONE, 3n * ln2 + fixedLog((5n * ONE) / 4n)), 53, 53)),
    powers: tableOf(STEPS, (index) => fixedExp((ln2 * index) / steps)),
    logarithms: tableOf(FIRST_LOGARITHM + 1, (index) =>
      fixedLog((ONE * (index + BigInt(FIRST_LOGARITHM))) / steps),
    ),
  };
}

let tables: ReturnType<typeof makeTables> | undefined;

const scratch = new DataView(new ArrayBuffer(8));

function powerOfTwo(exponent: number): number {
  scratch.setUint32(0, (exponent + 1023) << 20);
  scratch.setUint32(4, 0);
  return scratch.getFloat64(0);
}

/** e to the `high + low`, as 2^k × 2^(j/128) × e^r with a tiny r. */
function exponential(high: number, low: number): number {
  const { ln2, powers } = (tables ??= makeTables());
  const n = Math.round(high * (STEPS / Math.LN2));
  const r = high - (n / STEPS) * ln2[0];
  const rest = low - (n / STEPS) * ln2[1];
  const x = r + rest;
  const tail = rest + x * x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720))));
  const entry = 2 * (n & (STEPS - 1));
  const power = powers[entry];
  const small = productError(power, r) + power * tail + powers[entry + 1] * (1 + x);
  const total = sum(power, power * r, small);
  return (total.high + total.low) * powerOfTwo(Math.floor(n / STEPS));
}

/** For x = 2^k × c × (1 + z), with c from the table and a tiny z. */
function logarithm(x: number): Pair {
  const { ln2, logarithms } = (tables ??= makeTables());
  const scale = x < SMALLEST_NORMAL ? 54 : 0;
  scratch.setFloat64(0, scale === 0 ? x : x * 2 ** 54);
  // Adding half a binade puts the rest in [0.75, 1.5), so that nothing cancels near 1.
  const k = ((scratch.getUint32(0) + 0x8_0000) >>> 20) - 1023 - scale;
  const m = x * powerOfTwo(-(k >> 1)) * powerOfTwo((k >> 1) - k);
  const step = Math.round(m * STEPS);
  const c = step / STEPS;
  const z = (m - c) / c;
  const zLow = (m - c - z * c - productError(z, c)) / c;
  const cubic = 1 / 3 - z * (1 / 4 - z * (1 / 5 - z * (1 / 6 - z * (1 / 7 - z * (1 / 8 - z / 9)))));
  const small = zLow * (1 - z) - productError(z, z) / 2 + z * z * z * cubic;
  const entry = 2 * (step - FIRST_LOGARITHM);
  const near = sum(z, (z * z) / -2, small);
  const far = sum(k * ln2[0], logarithms[entry], k * ln2[1] + logarithms[entry + 1]);
  const total = sum(far.high, near.high, far.low + near.low);
  return sum(total.high, total.low, 0);
}

const isOrdinary = (x: number): boolean => x > 0 && x < Infinity;

export function exp(x: number): number {
  return Math.abs(x) < LARGEST_EXPONENT ? exponential(x, 0) : Math.exp(x);
}

export function log(x: number): number {
  return isOrdinary(x) ? logarithm(x).high : Math.log(x);
}

export function log10(x: number): number {
  if (!isOrdinary(x)) return Math.log10(x);
  const { high, low } = logarithm(x);
  const factor = tables!.log10OfE;
  return high * factor[0] + (productError(high, factor[0]) + high * factor[1] + low * factor[0]);
}

export function pow(x: number, y: number): number {
  if (y === 2) return x * x;
  if (y === 0.5 && x > 0) return Math.sqrt(x);
  const isDefined = x > 0 || Number.isInteger(y);
  if (!isDefined || !isOrdinary(Math.abs(x)) || !(Math.abs(y) < 1e18)) return Math.pow(x, y);
  const { high, low } = logarithm(Math.abs(x));
  if (Math.abs(y * high) >= LARGEST_EXPONENT) return Math.pow(x, y);
  const magnitude = exponential(y * high, productError(y, high) + y * low);
  return x < 0 && y % 2 !== 0 ? -magnitude : magnitude;
}
