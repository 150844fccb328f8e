import { MethodKind } from '@zerospot/interpreter/constants';
import { intrinsic, type NativeFunction, natives } from '@zerospot/runtime';

/** V8's versions of these are ports of fdlibm, whose results StrictMath prescribes. */
function fdlibm(implementation: (x: number) => number): NativeFunction {
  return (_, x: number) => implementation(x);
}

/** The first double above `Math.PI / 2`. */
const PAST_HALF_PI = 1.5707963267948968;

/** The sign, the exponent and the first 20 bits of the fraction. */
function highWord(value: number): number {
  return new Int32Array(Float64Array.of(value).buffer)[1];
}

/** Where x is negative and far smaller than y, fdlibm rounds away from π/2, and V8 does not. */
function atan2(y: number, x: number): number {
  const isSteep = x < 0 && Number.isFinite(y) && (highWord(Math.abs(y)) - highWord(-x)) >> 20 > 60;
  return isSteep ? Math.sign(y) * PAST_HALF_PI : Math.atan2(y, x);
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
  natives('java/lang/Math', {
    'sin(D)D': intrinsic(MethodKind.java_lang_math_sin),
    'cos(D)D': intrinsic(MethodKind.java_lang_math_cos),
    'tan(D)D': intrinsic(MethodKind.java_lang_math_tan),
    'log(D)D': intrinsic(MethodKind.java_lang_math_log),
    'log10(D)D': intrinsic(MethodKind.java_lang_math_log10),
    'exp(D)D': intrinsic(MethodKind.java_lang_math_exp),
    'pow(DD)D': intrinsic(MethodKind.java_lang_math_pow),
    'abs(D)D': intrinsic(MethodKind.java_lang_math_abs),
    'sqrt(D)D': intrinsic(MethodKind.java_lang_math_sqrt),
    'fma(DDD)D': intrinsic(MethodKind.java_lang_math_fma),
  }),
  natives('java/lang/StrictMath', {
    'sin(D)D': fdlibm(Math.sin),
    'cos(D)D': fdlibm(Math.cos),
    'tan(D)D': fdlibm(Math.tan),
    'asin(D)D': fdlibm(Math.asin),
    'acos(D)D': fdlibm(Math.acos),
    'atan(D)D': fdlibm(Math.atan),
    'log(D)D': fdlibm(Math.log),
    'log10(D)D': fdlibm(Math.log10),
    'log1p(D)D': fdlibm(Math.log1p),
    'expm1(D)D': fdlibm(Math.expm1),
    'sinh(D)D': fdlibm(Math.sinh),
    'cosh(D)D': fdlibm(Math.cosh),
    'tanh(D)D': fdlibm(Math.tanh),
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
