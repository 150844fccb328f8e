// The x87 instructions that the assembler has (Intel SDM volume 1, §5.2). All NaNs are alike here.
import type { Cpu } from './cpu.js';
import { type InstructionSet, Kind, type Operand, type Semantics } from './instruction.js';
import {
  align,
  bitLength,
  DOUBLE,
  exact,
  EXTENDED,
  fromNumber,
  magnitudeOf,
  product,
  type Real,
  signOf,
  SINGLE,
  sum,
  toNumber,
} from './real.js';
import { binaryLogarithm, LN_2, LOG10_2, LOG2_E, powerOfTwoMinusOne, sine } from './series.js';
import { loadFloat, storeFloat } from './sse.js';

const enum Code {
  c0 = 1 << 8,
  c1 = 1 << 9,
  c2 = 1 << 10,
  c3 = 1 << 14,
}

const ONE = exact(1n, 0);
const load = (cpu: Cpu, from: Operand): Real => fromNumber(loadFloat(cpu, from, from.size));

/** The 64-bit significand, whose leading bit is explicit, and the biased exponent. */
function extendedFields(value: Real): [bigint, number] {
  if (typeof value === 'number') {
    return value === 0 ? [0n, 0] : [Number.isNaN(value) ? 3n << 62n : 1n << 63n, 0x7fff];
  }
  const exponent = Math.max(EXTENDED.least, value.exponent + bitLength(value.significand) - 64);
  const significand = magnitudeOf(value.significand) << BigInt(value.exponent - exponent);
  return [significand, exponent - EXTENDED.least + Number(significand >> 63n)];
}

const store: Semantics = (cpu, { first, size }) => {
  const value = cpu.x87.get(0);
  if (size < 10) return storeFloat(cpu, first, size, toNumber(value, size === 4 ? SINGLE : DOUBLE));
  const [significand, exponent] = extendedFields(value);
  const isPositive = signOf(value) > 0 || Object.is(value, 0);
  cpu.write(first.part(8, 0), significand);
  cpu.store(first.part(2, 8), exponent | (isPositive ? 0 : 0x8000), 0);
};

/** Replaces st0 and st1 with a function of them. */
function combine(compute: (top: Real, second: Real) => Real): Semantics {
  return ({ x87 }) => {
    x87.set(1, compute(x87.get(0), x87.get(1)));
    x87.pop();
  };
}

/** An angle of 2⁶³ or more is left as it is, and sets C2. */
function trigonometric(quarterTurns: bigint, ofSpecial: (angle: number) => number): Semantics {
  return ({ x87 }) => {
    const angle = x87.get(0);
    x87.conditions = 0;
    if (typeof angle === 'number') x87.set(0, fromNumber(ofSpecial(angle)));
    else if (angle.exponent + bitLength(angle.significand) > 63) x87.conditions = Code.c2;
    else x87.set(0, sine(angle, quarterTurns));
  };
}

export const x87: InstructionSet = {
  fld: (cpu, { first }) => cpu.x87.push(load(cpu, first)),
  fld1: ({ x87 }) => x87.push(ONE),
  fldl2e: ({ x87 }) => x87.push(LOG2_E),
  fldlg2: ({ x87 }) => x87.push(LOG10_2),
  fldln2: ({ x87 }) => x87.push(LN_2),
  fst: store,
  fstp(cpu, instruction) {
    const { first } = instruction;
    if (first.kind === Kind.memory) store(cpu, instruction);
    else cpu.x87.set(first.low, cpu.x87.get(0));
    cpu.x87.pop();
  },
  fnstsw: (cpu, { first }) => cpu.store(first, cpu.x87.status, 0),

  fsub: (cpu, { first }) =>
    cpu.x87.set(0, sum(cpu.x87.get(0), product(load(cpu, first), exact(-1n, 0)))),
  faddp: combine(sum),
  fmulp: combine(product),
  /** A processor may need several rounds. This one finishes in the first. */
  fprem({ x87 }) {
    const [dividend, divisor] = [x87.get(0), x87.get(1)];
    x87.conditions = 0;
    if (typeof dividend === 'number' || typeof divisor === 'number') {
      if (Number.isNaN(signOf(dividend) % signOf(divisor))) x87.set(0, NaN);
      return;
    }
    const [a, b, exponent] = align(dividend, divisor);
    const quotient = Number(magnitudeOf(a / b) & 7n);
    x87.conditions =
      (quotient & 1 ? Code.c1 : 0) | (quotient & 2 ? Code.c3 : 0) | (quotient & 4 ? Code.c0 : 0);
    x87.set(0, exact(a % b, exponent) || signOf(dividend) * 0);
  },

  fsin: trigonometric(0n, Math.sin),
  fcos: trigonometric(1n, Math.cos),
  f2xm1({ x87 }) {
    const x = x87.get(0);
    if (typeof x === 'number') x87.set(0, fromNumber(Math.expm1(x)));
    // The result for any other is undefined.
    else if (Math.abs(toNumber(x, DOUBLE)) <= 1) x87.set(0, powerOfTwoMinusOne(x));
  },
  fyl2x: combine((x, y) =>
    product(
      y,
      typeof x === 'number' || x.significand < 0n ? Math.log2(signOf(x)) : binaryLogarithm(x),
    ),
  ),
};
