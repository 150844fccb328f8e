import { exponentOf, highWord, powerOfTwo } from './doubles.js';

/** An angle as `quarters` × π/2 + `head` + `tail`, where the last two are within about π/4 of 0. */
export interface ReducedAngle {
  readonly quarters: number;
  readonly head: number;
  readonly tail: number;
}

/** π/2 in pieces of 33 bits, whose multiples are exact, and what is left of it after each. */
const PIECES = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21];
const RESTS = [6.077100506506192e-11, 2.0222662487959506e-21, 8.4784276603689e-32];
/** If more bits than this have cancelled, the next piece is needed. */
const CANCELLED_BITS = [16, 49, Infinity];

function difference(quarters: number, most: number, rest: number): ReducedAngle {
  const head = most - rest;
  return { quarters, head, tail: most - head - rest };
}

/** Cody and Waite's method. */
function reduceModerate(x: number): ReducedAngle {
  const n = Math.trunc(x * (2 / Math.PI) + 0.5);
  let most = x - n * PIECES[0];
  let rest = n * RESTS[0];
  if (n >= 32 || highWord(x) === highWord(n * (Math.PI / 2))) {
    for (let at = 1; exponentOf(x) - exponentOf(most - rest) > CANCELLED_BITS[at - 1]; at++) {
      const before = most;
      most -= n * PIECES[at];
      rest = n * RESTS[at] - (before - most - n * PIECES[at]);
    }
  }
  return difference(n, most, rest);
}

/** Huge angles are worked on in digits of so many bits. */
const DIGIT = 24;
/** How many digits after the first a product has, at least. */
const PRECISION = 4;

/** The most significant comes first. */
function digitsOf(value: bigint): number[] {
  const digits: number[] = [];
  for (; value > 0n; value >>= BigInt(DIGIT)) digits.unshift(Number(BigInt.asUintN(DIGIT, value)));
  return digits;
}

function makeTables() {
  const bits = BigInt(70 * DIGIT);
  const arctangentOfInverse = (n: bigint): bigint => {
    let total = 0n;
    for (let power = (1n << bits) / n, odd = 1n; power !== 0n; power /= -n * n, odd += 2n) {
      total += power / odd;
    }
    return total;
  };
  // Machin's formula.
  const halfPi = 8n * arctangentOfInverse(5n) - 2n * arctangentOfInverse(239n);
  return {
    twoOverPi: digitsOf((1n << (2n * bits)) / halfPi),
    halfPi: digitsOf(halfPi >> 1n)
      .slice(0, PRECISION + 1)
      .map((digit, index) => digit * powerOfTwo(1 - DIGIT * (index + 1))),
  };
}

let tables: ReturnType<typeof makeTables> | undefined;

/** Payne and Hanek's method: of x × 2/π, only the digits about the point are worked out. */
function reduceHuge(x: number): ReducedAngle {
  const { twoOverPi, halfPi } = (tables ??= makeTables());
  const scale = exponentOf(x) - (DIGIT - 1);
  const factors = digitsOf(BigInt(x * powerOfTwo(2 * DIGIT - scale)));
  const first = Math.max(0, Math.trunc((scale - 3) / DIGIT));
  for (let last = first + PRECISION; ;) {
    let product = 0n;
    for (let place = first; place <= last; place++) {
      const column = factors.reduce(
        (sum, each, at) => sum + each * (twoOverPi[place - at] ?? 0),
        0,
      );
      product = (product << BigInt(DIGIT)) + BigInt(column);
    }
    const fractionBits = DIGIT * (last + 1) - scale;
    const fraction = BigInt.asIntN(fractionBits, product);
    const digits = digitsOf(fraction < 0n ? -fraction : fraction);
    if (digits.length <= PRECISION) {
      last += PRECISION + 1 - digits.length;
      continue;
    }
    const parts = digits.map(
      (each, at) => each * powerOfTwo(DIGIT * (digits.length - 1 - at) - fractionBits),
    );
    const terms = parts.map((_, place) =>
      halfPi.reduce((sum, each, at) => sum + each * (parts[place - at] ?? 0), 0),
    );
    const head = terms.reduceRight((sum, term) => sum + term);
    const tail = terms.slice(1).reduce((sum, term) => sum + term, terms[0] - head);
    const sign = fraction < 0n ? -1 : 1;
    const quarters = Number(((product - fraction) >> BigInt(fractionBits)) & 3n);
    return { quarters, head: sign * head, tail: sign * tail };
  }
}

/** For a finite x that is not negative. */
export function reduceAngle(x: number): ReducedAngle {
  const high = highWord(x);
  if (high <= 0x3fe9_21fb) return { quarters: 0, head: x, tail: 0 };
  if (high === 0x3ff9_21fb) return difference(1, x - PIECES[0] - PIECES[1], RESTS[1]);
  if (high < 0x4002_d97c) return difference(1, x - PIECES[0], RESTS[0]);
  return high <= 0x4139_21fb ? reduceModerate(x) : reduceHuge(x);
}
