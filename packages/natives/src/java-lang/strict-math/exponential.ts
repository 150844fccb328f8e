import { highWord, polynomial, powerOfTwo, withSignOf } from './doubles.js';

/** The high part is short, so that its multiples are exact. */
export const LN2_HIGH = 0.6931471803691238;
export const LN2_LOW = 1.9082149292705877e-10;

const LARGEST_EXPONENT = 709.782712893384;

// High words.
const HALF_LN2 = 0x3fd6_2e42;
const ONE = 0x3ff0_0000;
const TWENTY_TWO = 0x4036_0000;
const NEARLY_LARGEST_EXPONENT = 0x4086_2e42;

const EXP = [
  0.16666666666666602, -0.0027777777777015593, 6.613756321437934e-5, -1.6533902205465252e-6,
  4.1381367970572385e-8,
];
const EXPM1 = [
  1, -0.03333333333333313, 0.0015873015872548146, -7.93650757867488e-5, 4.008217827329362e-6,
  -2.0109921818362437e-7,
];

/** The k of x = k ln 2 + r, for a small r. */
function binadesIn(x: number): number {
  const high = highWord(x);
  if (high <= HALF_LN2) return 0;
  return withSignOf(x, high < 0x3ff0_a2b2 ? 1 : Math.trunc(Math.LOG2E * Math.abs(x) + 0.5));
}

/** y × 2^k, where k may be 1024. */
const scaled = (y: number, k: number): number => 2 * y * powerOfTwo(k - 1);

/** Only for x above ½ ln 2. `StrictMath.exp` itself is written in Java. */
function exp(x: number): number {
  if (!(x <= LARGEST_EXPONENT)) return x * Infinity;
  const k = binadesIn(x);
  const high = x - k * LN2_HIGH;
  const low = k * LN2_LOW;
  const r = high - low;
  const c = r - r * r * polynomial(r * r, EXP);
  return scaled(1 - (low - (r * c) / (2 - c) - high), k);
}

export function expm1(x: number): number {
  if (!(x <= LARGEST_EXPONENT)) return x * Infinity;
  if (x < 0 && highWord(x) >= 0x4043_687a) return -1;
  if (highWord(x) < 0x3c90_0000) return x;
  const k = binadesIn(x);
  const high = x - k * LN2_HIGH;
  const low = k * LN2_LOW;
  const r = high - low;
  const half = 0.5 * r;
  const halfSquare = r * half;
  const series = polynomial(halfSquare, EXPM1);
  const t = 3 - series * half;
  const correction = halfSquare * ((series - t) / (6 - r * t));
  if (k === 0) return r - (r * correction - halfSquare);

  // e^r - 1 is r - excess. Each range of k adds the ones in the order that loses least.
  const lost = high - r - low;
  const excess = r * (correction - lost) - lost - halfSquare;
  if (k === -1) return 0.5 * (r - excess) - 0.5;
  if (k === 1) return r < -0.25 ? -2 * (excess - (r + 0.5)) : 1 + 2 * (r - excess);
  if (k < 0 || k > 56) return scaled(1 - (excess - r), k) - 1;
  const unit = powerOfTwo(-k);
  return scaled(k < 20 ? 1 - unit - (excess - r) : r - (excess + unit) + 1, k);
}

/** e^x / 2, which is finite a little further than e^x is. */
function halfExp(x: number): number {
  if (highWord(x) < NEARLY_LARGEST_EXPONENT) return 0.5 * exp(x);
  const root = exp(0.5 * x);
  return 0.5 * root * root;
}

export function sinh(x: number): number {
  const high = highWord(x);
  if (high < 0x3e30_0000) return x;
  if (high >= TWENTY_TWO) return withSignOf(x, halfExp(Math.abs(x)));
  const t = expm1(Math.abs(x));
  return withSignOf(x, 0.5 * (high < ONE ? 2 * t - (t * t) / (t + 1) : t + t / (t + 1)));
}

export function cosh(x: number): number {
  const high = highWord(x);
  if (high >= TWENTY_TWO) return halfExp(Math.abs(x));
  if (high > HALF_LN2) {
    const power = exp(Math.abs(x));
    return 0.5 * power + 0.5 / power;
  }
  const t = expm1(Math.abs(x));
  return 1 + (t * t) / (2 * (1 + t));
}

export function tanh(x: number): number {
  const high = highWord(x);
  if (high < 0x3c80_0000) return x;
  if (high >= TWENTY_TWO) return Math.sign(x);
  if (high >= ONE) return withSignOf(x, 1 - 2 / (expm1(2 * Math.abs(x)) + 2));
  const t = expm1(-2 * Math.abs(x));
  return withSignOf(x, -t / (t + 2));
}
