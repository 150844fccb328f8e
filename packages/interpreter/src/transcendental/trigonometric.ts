import { multiply, ONE, type Pair, productError, series, split, sum, tableOf } from './pairs.js';

/** The table has the sines of this many angles around the circle. */
const STEPS = 256;
const QUARTER = STEPS / 4;

/** Beyond this, a multiple of a step's parts is no longer exact. */
const LARGEST_ANGLE = 2 ** 21;
/** Below this, the first term of the series is the answer. */
const SMALLEST_ANGLE = 2 ** -30;

function makeTables() {
  const arctangent = (inverse: bigint): bigint =>
    series(ONE / inverse, (term, n) => (-term * (2n * n - 1n)) / (inverse ** 2n * (2n * n + 1n)));
  // Machin's formula.
  const step = (32n * arctangent(5n) - 8n * arctangent(239n)) / BigInt(STEPS);
  const sine = (x: bigint): bigint =>
    series(x, (term, n) => -multiply(multiply(term, x), x) / (2n * n * (2n * n + 1n)));
  const firstQuarter = Array.from({ length: QUARTER + 1 }, (_, index) =>
    index === QUARTER ? ONE : sine(step * BigInt(index)),
  );
  return {
    step: Float64Array.from(split(step, 26, 26, 26, 53)),
    sines: tableOf(STEPS, (index) => {
      const value = firstQuarter[QUARTER - Math.abs((Number(index) % (STEPS / 2)) - QUARTER)];
      return index < STEPS / 2 ? value : -value;
    }),
  };
}

let tables: ReturnType<typeof makeTables> | undefined;

/** The sine of x plus some steps, as sin(a + r) = sin a cos r + cos a sin r with a tiny r. */
function shiftedSine(x: number, shift: number): Pair {
  const { step, sines } = (tables ??= makeTables());
  const n = Math.round(x * (STEPS / 2 / Math.PI));
  const first = sum(x - n * step[0], -n * step[1], 0);
  const second = sum(first.high, -n * step[2], first.low - n * step[3]);
  const { high: r, low: rLow } = sum(second.high, second.low, 0);
  const square = r * r;
  const sineTail = rLow - r * square * (1 / 6 - square * (1 / 120 - square / 5040));
  const cosineTail =
    -r * rLow - square * (1 / 2 - square * (1 / 24 - square * (1 / 720 - square / 40320)));

  const sineAt = 2 * ((n + shift) & (STEPS - 1));
  const cosineAt = 2 * ((n + shift + QUARTER) & (STEPS - 1));
  const sine = sines[sineAt];
  const cosine = sines[cosineAt];
  const lows = productError(cosine, r) + sines[sineAt + 1] + sines[cosineAt + 1] * r;
  const total = sum(sine, cosine * r, lows + cosine * sineTail + sine * cosineTail);
  return sum(total.high, total.low, 0);
}

const isOrdinary = (x: number): boolean =>
  Math.abs(x) > SMALLEST_ANGLE && Math.abs(x) < LARGEST_ANGLE;

export function sin(x: number): number {
  return isOrdinary(x) ? shiftedSine(x, 0).high : Math.sin(x);
}

export function cos(x: number): number {
  return isOrdinary(x) ? shiftedSine(x, QUARTER).high : Math.cos(x);
}

export function tan(x: number): number {
  if (!isOrdinary(x)) return Math.tan(x);
  const sine = shiftedSine(x, 0);
  const { high, low } = shiftedSine(x, QUARTER);
  const quotient = sine.high / high;
  const remainder = sine.high - quotient * high - productError(quotient, high);
  return quotient + (remainder + sine.low - quotient * low) / high;
}
