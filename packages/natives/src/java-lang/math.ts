import { MethodKind } from '@zerospot/interpreter/constants';
import { intrinsic, mathIntrinsics, type NativeFunction, natives } from '@zerospot/runtime';
import { cosh, expm1, sinh, tanh } from './strict-math/exponential.js';
import { acos, asin, atan, atan2 } from './strict-math/inverse-trigonometric.js';
import { log, log10, log1p } from './strict-math/logarithmic.js';
import { cos, sin, tan } from './strict-math/trigonometric.js';

function unary(implementation: (x: number) => number): NativeFunction {
  return (_, x: number) => implementation(x);
}

/** IEEE 754's remainder: x - n·y, where n is the integer nearest x/y, and the even one at a tie. */
export function ieeeRemainder(x: number, y: number): number {
  const divisor = Math.abs(y);
  // `%` is exact, and so is each subtraction below. Reducing by 2y keeps the quotient's parity.
  let rest = Math.abs(x % (2 * divisor));
  // Halving a tiny divisor, or doubling a huge rest, would round.
  const excess = (): number => (divisor < 1 ? 2 * rest - divisor : rest - divisor / 2);
  if (excess() > 0) {
    rest -= divisor;
    if (excess() >= 0) rest -= divisor;
  }
  return x < 0 || Object.is(x, -0) ? -rest : rest;
}

export const mathNatives = [
  mathIntrinsics,
  natives('java/lang/StrictMath', {
    'sin(D)D': unary(sin),
    'cos(D)D': unary(cos),
    'tan(D)D': unary(tan),
    'asin(D)D': unary(asin),
    'acos(D)D': unary(acos),
    'atan(D)D': unary(atan),
    'log(D)D': unary(log),
    'log10(D)D': unary(log10),
    'log1p(D)D': unary(log1p),
    'expm1(D)D': unary(expm1),
    'sinh(D)D': unary(sinh),
    'cosh(D)D': unary(cosh),
    'tanh(D)D': unary(tanh),
    'atan2(DD)D': (_, y: number, x: number) => atan2(y, x),
    'sqrt(D)D': intrinsic(MethodKind.java_lang_math_sqrt),
    'IEEEremainder(DD)D': (_, x: number, y: number) => ieeeRemainder(x, y),
  }),
  natives('java/lang/Float', {
    'floatToRawIntBits(F)I': intrinsic(MethodKind.bitCast),
    'intBitsToFloat(I)F': intrinsic(MethodKind.bitCast),
  }),
  natives('java/lang/Double', {
    'doubleToRawLongBits(D)J': intrinsic(MethodKind.bitCast_wide),
    'longBitsToDouble(J)D': intrinsic(MethodKind.bitCast_wide),
  }),
];
