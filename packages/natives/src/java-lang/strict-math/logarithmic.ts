import { exponentOf, highWord, polynomial, withHighWord } from './doubles.js';
import { LN2_HIGH, LN2_LOW } from './exponential.js';

const LOG10_2_HIGH = 0.30102999566361177;
const LOG10_2_LOW = 3.694239077158931e-13;

const SMALLEST_NORMAL = 2.2250738585072014e-308;
const SUBNORMAL_SHIFT = 54;
const SUBNORMAL_SCALE = 0x40_0000_0000_0000;

// Of a high word.
const FRACTION = 0xf_ffff;
const HALF = 0x3fe0_0000;
const ONE = 0x3ff0_0000;

/** ln(1 + f) = 2s + s³ P(s²), where s = f / (2 + f). */
const P = [
  0.6666666666666735, 0.3999999999940942, 0.2857142874366239, 0.22222198432149784,
  0.1818357216161805, 0.15313837699209373, 0.14798198605116586,
];
const P_EVEN = P.filter((_, index) => index % 2 === 0);
const P_ODD = P.filter((_, index) => index % 2 === 1);

const isOrdinary = (x: number): boolean => x > 0 && x < Infinity;

/** These two split any positive number into 2^k and a fraction. */
const normal = (x: number): number => (x < SMALLEST_NORMAL ? x * SUBNORMAL_SCALE : x);
const binadeOf = (x: number): number =>
  exponentOf(normal(x)) - (x < SMALLEST_NORMAL ? SUBNORMAL_SHIFT : 0);

/** The fraction of x, in [½, 1) or else in [1, 2). */
function fractionOf(x: number, isHalved: boolean): number {
  return withHighWord(normal(x), (highWord(normal(x)) & FRACTION) | (isHalved ? HALF : ONE));
}

/** For x = 2^k (1 + f), with 1 + f between √½ and √2. */
export function log(x: number): number {
  if (!isOrdinary(x)) return Math.log(x);
  const bits = highWord(normal(x)) & FRACTION;
  const isHalved = bits >= 0x6_a09c;
  const k = binadeOf(x) + +isHalved;
  const f = fractionOf(x, isHalved) - 1;
  const low = k * LN2_LOW;
  if (bits === 0 || bits >= FRACTION - 1) {
    return k * LN2_HIGH - (f * f * (0.5 - (1 / 3) * f) - low - f);
  }
  const s = f / (2 + f);
  const square = s * s;
  const fourth = square * square;
  const rest = square * polynomial(fourth, P_EVEN) + fourth * polynomial(fourth, P_ODD);
  if (bits < 0x6_147a || bits > 0x6_b851) return k * LN2_HIGH - (s * (f - rest) - low - f);
  const halfSquare = 0.5 * f * f;
  return k * LN2_HIGH - (halfSquare - (s * (halfSquare + rest) + low) - f);
}

export function log10(x: number): number {
  if (!isOrdinary(x)) return Math.log(x);
  const k = binadeOf(x) + +(x < 1);
  return k * LOG10_2_LOW + Math.LOG10E * log(fractionOf(x, x < 1)) + k * LOG10_2_HIGH;
}

/** k ln 2 + ln(1 + f), where `low` has the low part of the first term. */
function log1pReduced(f: number, k: number, low: number): number {
  const halfSquare = 0.5 * f * f;
  const s = f / (2 + f);
  const rest = s * s * polynomial(s * s, P);
  return k * LN2_HIGH - (halfSquare - (s * (halfSquare + rest) + low) - f);
}

export function log1p(x: number): number {
  const sum = 1 + x;
  if (!isOrdinary(sum)) return Math.log(sum);
  const high = highWord(x);
  if (high < 0x3c90_0000) return x;
  if (high < 0x3e20_0000) return x - x * x * 0.5;
  if (high < (x > 0 ? 0x3fda_827a : 0x3fd2_bec4)) return log1pReduced(x, 0, 0);

  const isHuge = high >= 0x4340_0000;
  const u = isHuge ? x : sum;
  const lost = isHuge ? 0 : (u >= 2 ? 1 - (u - x) : x - (u - 1)) / u;
  const bits = highWord(u) & FRACTION;
  const isHalved = bits >= 0x6_a09e;
  const k = exponentOf(u) + +isHalved;
  const f = fractionOf(u, isHalved) - 1;
  const low = k === 0 ? 0 : k * LN2_LOW + lost;
  if (bits > 0 && bits < FRACTION - 2) return log1pReduced(f, k, low);
  return k * LN2_HIGH - (0.5 * f * f * (1 - (2 / 3) * f) - low - f);
}
