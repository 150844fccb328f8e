// x87's transcendental functions, by their series in fixed point. Processors differ in the last of
// the 64 bits, and these are right to well beyond it.
import { bitLength, type Exact, exact, magnitudeOf, product, type Real, sum } from './real.js';

const POINT = 96;
const SHIFT = BigInt(POINT);
const ONE = 1n << SHIFT;

const toFixed = ({ significand, exponent }: Exact): bigint =>
  significand << BigInt(exponent + POINT);
const fromFixed = (value: bigint): Real => exact(value, -POINT);
const times = (a: bigint, b: bigint): bigint => (a * b) >> SHIFT;

/** 1 + x/d(1) + x²/(d(1)·d(2)) + … */
function factorialSeries(x: bigint, divisor: (index: number) => number): Real {
  let total = 0n;
  for (let term = ONE, index = 1; term !== 0n; index++) {
    total += term;
    term = times(term, x) / BigInt(divisor(index));
  }
  return fromFixed(total);
}

/** ln((1 + z) / (1 - z)) / z, which is 2 (1 + z²/3 + z⁴/5 + …). */
function logarithmSeries(z: bigint): bigint {
  const square = times(z, z);
  let total = 0n;
  for (let power = ONE, odd = 1n; power !== 0n; power = times(power, square), odd += 2n) {
    total += power / odd;
  }
  return 2n * total;
}

const quotient = (a: bigint, b: bigint, point: number): Real =>
  exact((a << BigInt(point)) / b, -point);

const FIXED_LN_2 = logarithmSeries(ONE / 3n) / 3n;
export const LN_2 = fromFixed(FIXED_LN_2);
export const LOG2_E = quotient(ONE, FIXED_LN_2, POINT);
/** ln 10 is 3 ln 2 + ln 1.25. */
export const LOG10_2 = quotient(
  FIXED_LN_2,
  3n * FIXED_LN_2 + logarithmSeries(ONE / 9n) / 9n,
  POINT,
);

/** π/2 to the 66 bits by which x87 reduces an angle (Intel SDM volume 1, §8.3.8). */
const HALF_PI = 0x3_243f_6a88_85a3_08d3n << BigInt(POINT - 65);

/** The sine of an angle plus so many quarter turns. */
export function sine(angle: Exact, quarterTurns: bigint): Real {
  const turns = (magnitudeOf(toFixed(angle)) + HALF_PI / 2n) / HALF_PI;
  const signedTurns = angle.significand < 0n ? -turns : turns;
  const rest = sum(angle, fromFixed(-signedTurns * HALF_PI)) as Exact;
  const minusSquare = -times(toFixed(rest), toFixed(rest));
  const quadrant = (signedTurns + quarterTurns) & 3n;
  const value =
    quadrant & 1n
      ? factorialSeries(minusSquare, (index) => (2 * index - 1) * 2 * index)
      : product(
          rest,
          factorialSeries(minusSquare, (index) => 2 * index * (2 * index + 1)),
        );
  return product(value, exact(quadrant & 2n ? -1n : 1n, 0));
}

/** 2^x - 1, for x from -1 to 1. */
export function powerOfTwoMinusOne(x: Exact): Real {
  const y = product(x, LN_2) as Exact;
  return product(
    y,
    factorialSeries(toFixed(y), (index) => index + 1),
  );
}

/** log₂ x, for a positive x. */
export function binaryLogarithm({ significand, exponent }: Exact): Real {
  // x is 2^whole times a ratio from 0.75 to 1.5.
  const places = bitLength((significand * 4n) / 3n) - 1;
  const unit = 1n << BigInt(places);
  const whole = exact(BigInt(exponent + places), 0);
  const z = quotient(significand - unit, significand + unit, 2 * POINT);
  if (typeof z === 'number') return whole;
  return sum(whole, product(product(z, fromFixed(logarithmSeries(toFixed(z)))), LOG2_E));
}
