import { highWord, polynomial, shortened, withSignOf } from './doubles.js';

const HALF_PI = Math.PI / 2;
const HALF_PI_LOW = 6.123233995736766e-17;

const ARCSINE_NUMERATOR = [
  0.16666666666666666, -0.3255658186224009, 0.20121253213486293, -0.04005553450067941,
  0.0007915349942898145, 3.479331075960212e-5,
];
const ARCSINE_DENOMINATOR = [
  1, -2.403394911734414, 2.0209457602335057, -0.6882839716054533, 0.07703815055590194,
];
const ARCTANGENT_EVEN = [
  0.3333333333333293, 0.14285714272503466, 0.09090887133436507, 0.06661073137387531,
  0.049768779946159324, 0.016285820115365782,
];
const ARCTANGENT_ODD = [
  -0.19999999999876483, -0.11111110405462356, -0.0769187620504483, -0.058335701337905735,
  -0.036531572744216916,
];

/** asin(x) / x - 1, from the square of an x of at most ½. */
function arcsineExcess(square: number): number {
  return (square * polynomial(square, ARCSINE_NUMERATOR)) / polynomial(square, ARCSINE_DENOMINATOR);
}

/** What `shortened(root)` lacks of the true root of `square`. */
function rootError(square: number, root: number): number {
  const short = shortened(root);
  return (square - short * short) / (root + short);
}

// From ½ up, both functions use acos x = 2 asin √((1 - x) / 2).

export function asin(x: number): number {
  const size = Math.abs(x);
  if (highWord(x) < 0x3e40_0000) return x;
  if (size < 0.5) return x + x * arcsineExcess(x * x);
  const square = (1 - size) * 0.5;
  const root = Math.sqrt(square);
  const excess = root * arcsineExcess(square);
  if (highWord(x) >= 0x3fef_3333) {
    return withSignOf(x, HALF_PI - (2 * (root + excess) - HALF_PI_LOW));
  }
  const small = 2 * excess - (HALF_PI_LOW - 2 * rootError(square, root));
  return withSignOf(x, Math.PI / 4 - (small - (Math.PI / 4 - 2 * shortened(root))));
}

export function acos(x: number): number {
  const size = Math.abs(x);
  if (x === 1) return 0;
  if (size < 0.5) return HALF_PI - (x - (HALF_PI_LOW - x * arcsineExcess(x * x)));
  const square = (1 - size) * 0.5;
  const root = Math.sqrt(square);
  const excess = root * arcsineExcess(square);
  if (x < 0) return Math.PI - 2 * (root + (excess - HALF_PI_LOW));
  return 2 * (shortened(root) + (excess + rootError(square, root)));
}

/** x - atan x, for an x under 7/16. */
function arctangentDeficit(x: number): number {
  const square = x * x;
  const fourth = square * square;
  const even = square * polynomial(fourth, ARCTANGENT_EVEN);
  return x * (even + fourth * polynomial(fourth, ARCTANGENT_ODD));
}

/** high + low + atan x */
const pastAngle = (high: number, low: number, x: number): number =>
  high - (arctangentDeficit(x) - low - x);

/** atan x = atan c + atan((x - c) / (1 + c x)), for the nearest c of 0, ½, 1, 1½ and infinity. */
function arctangent(x: number): number {
  if (x < 7 / 16) return x - arctangentDeficit(x);
  if (x < 11 / 16)
    return pastAngle(0.4636476090008061, 2.2698777452961687e-17, (2 * x - 1) / (2 + x));
  if (x < 19 / 16) return pastAngle(Math.PI / 4, HALF_PI_LOW / 2, (x - 1) / (x + 1));
  if (x < 39 / 16)
    return pastAngle(0.982793723247329, 1.3903311031230998e-17, (x - 1.5) / (1 + 1.5 * x));
  return pastAngle(HALF_PI, HALF_PI_LOW, -1 / x);
}

export function atan(x: number): number {
  return highWord(x) < 0x3e20_0000 ? x : withSignOf(x, arctangent(Math.abs(x)));
}

export function atan2(y: number, x: number): number {
  // JavaScript gives these cases the same multiples of π/4.
  if (x === 0 || y === 0 || !Number.isFinite(x) || !Number.isFinite(y)) return Math.atan2(y, x);
  const steepness = (highWord(y) - highWord(x)) >> 20;
  const angle = steepness > 60 ? HALF_PI : atan(Math.abs(y / x));
  return withSignOf(y, x > 0 ? angle : Math.PI - (angle - 2 * HALF_PI_LOW));
}
