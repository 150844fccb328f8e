import { reduceAngle, type ReducedAngle } from './angle-reduction.js';
import { highWord, polynomial, shortened, withHighWord, withSignOf } from './doubles.js';

const QUARTER_PI_LOW = 3.061616997868383e-17;

// High words.
const TINY = 0x3e40_0000;
const QUARTER_PI = 0x3fe9_21fb;

const SINE_CUBIC = -0.16666666666666632;
const SINE = [
  0.00833333333332249, -0.0001984126982985795, 2.7557313707070068e-6, -2.5050760253406863e-8,
  1.58969099521155e-10,
];
const COSINE = [
  0.0416666666666666, -0.001388888888887411, 2.480158728947673e-5, -2.7557314351390663e-7,
  2.087572321298175e-9, -1.1359647557788195e-11,
];
const TANGENT_CUBIC = 0.3333333333333341;
const TANGENT_EVEN = [
  0.13333333333320124, 0.021869488294859542, 0.0035920791075913124, 0.0005880412408202641,
  7.817944429395571e-5, -1.8558637485527546e-5,
];
const TANGENT_ODD = [
  0.05396825397622605, 0.0088632398235993, 0.0014562094543252903, 0.0002464631348184699,
  7.140724913826082e-5, 2.590730518636337e-5,
];

function smallSine({ head, tail }: ReducedAngle): number {
  if (highWord(head) < TINY) return head;
  const square = head * head;
  const cube = square * head;
  const rest = cube * polynomial(square, SINE);
  return head - (square * (0.5 * tail - rest) - tail - cube * SINE_CUBIC);
}

function smallCosine({ head, tail }: ReducedAngle): number {
  const high = highWord(head);
  if (high < TINY) return 1;
  const square = head * head;
  const rest = square * (square * polynomial(square, COSINE)) - head * tail;
  // Near half the square, and short enough to be taken from both that and 1 exactly.
  let shift = 0;
  if (high > 0x3fe9_0000) shift = 0.28125;
  else if (high >= 0x3fd3_3333) shift = withHighWord(0, high - 0x20_0000);
  return 1 - shift - (0.5 * square - shift - rest);
}

/** The sine of an angle plus some right angles. */
function shiftedSine(angle: ReducedAngle, shift: number): number {
  const quarters = angle.quarters + shift;
  const value = quarters & 1 ? smallCosine(angle) : smallSine(angle);
  return quarters & 2 ? -value : value;
}

export function sin(x: number): number {
  if (!Number.isFinite(x)) return NaN;
  if (highWord(x) < TINY) return x;
  if (highWord(x) > QUARTER_PI) return withSignOf(x, shiftedSine(reduceAngle(Math.abs(x)), 0));
  const square = x * x;
  return x + square * x * (SINE_CUBIC + square * polynomial(square, SINE));
}

export function cos(x: number): number {
  return Number.isFinite(x) ? shiftedSine(reduceAngle(Math.abs(x)), 1) : NaN;
}

/** tan(head + tail) - head */
function tangentExcess(head: number, tail: number): number {
  const square = head * head;
  const fourth = square * square;
  const cube = square * head;
  const series = polynomial(fourth, TANGENT_EVEN) + square * polynomial(fourth, TANGENT_ODD);
  return tail + square * (cube * series + tail) + TANGENT_CUBIC * cube;
}

/** -1 / (head + tail), without the error of rounding the sum. */
function negativeInverse(head: number, tail: number): number {
  const divisor = shortened(head + tail);
  const inverse = -1 / (head + tail);
  const estimate = shortened(inverse);
  return estimate + inverse * (1 + estimate * divisor + estimate * (tail - (divisor - head)));
}

function tangent({ quarters, head, tail }: ReducedAngle): number {
  const high = highWord(head);
  if (high < 0x3e30_0000) return quarters & 1 ? negativeInverse(head, tail) : head;
  if (high < 0x3fe5_9428) {
    const excess = tangentExcess(head, tail);
    return quarters & 1 ? negativeInverse(head, excess) : head + excess;
  }
  // Near π/4 the series is slow, so take tan(π/4 - y) = (1 - tan y) / (1 + tan y).
  const y = Math.PI / 4 - Math.abs(head) + (QUARTER_PI_LOW - withSignOf(head, tail));
  const excess = tangentExcess(y, 0);
  const t = y + excess;
  const one = quarters & 1 ? -1 : 1;
  return withSignOf(head, one - 2 * (y - ((t * t) / (t + one) - excess)));
}

export function tan(x: number): number {
  if (x === 0) return x;
  return Number.isFinite(x) ? withSignOf(x, tangent(reduceAngle(Math.abs(x)))) : NaN;
}
