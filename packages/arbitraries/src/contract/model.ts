import type { JavaValue } from '@zerospot/interpreter';
import type { Expected } from './bench.js';

// What JVMS §6.5 says of the arithmetic instructions, worked out with exact integers so that it
// shares no trick with a backend.

function integerResult(name: string, bits: number, a: bigint, b: bigint): bigint | undefined {
  const distance = b & BigInt(bits - 1);
  return {
    add: a + b,
    sub: a - b,
    mul: a * b,
    div: b === 0n ? undefined : a / b,
    rem: b === 0n ? undefined : a % b,
    neg: -a,
    shl: a << distance,
    shr: a >> distance,
    ushr: BigInt.asUintN(bits, a) >> distance,
    and: a & b,
    or: a | b,
    xor: a ^ b,
  }[name];
}

/** Rounds once: bits that a double would drop leave a trace that still breaks a tie. */
function longToFloat(value: bigint): number {
  if (value < 0n) return -longToFloat(-value);
  const dropped = value < 2n ** 53n ? 0n : value & 0x7ffn;
  return Math.fround(Number(dropped === 0n ? value : (value - dropped) | 0x800n));
}

function convert(value: JavaValue, from: string, to: string): JavaValue {
  if (to === 'd') return Number(value);
  if (to === 'f') return typeof value === 'bigint' ? longToFloat(value) : Math.fround(value);
  const bits = { b: 8, c: 16, s: 16, i: 32 }[to] ?? 64;
  let exact: bigint;
  if (from === 'i' || from === 'l') {
    exact = to === 'c' ? BigInt.asUintN(bits, BigInt(value)) : BigInt.asIntN(bits, BigInt(value));
  } else {
    const limit = 2n ** BigInt(bits - 1);
    if (value >= limit) exact = limit - 1n;
    else if (value <= -limit) exact = -limit;
    else exact = Number.isNaN(value) ? 0n : BigInt(Math.trunc(value as number));
  }
  return to === 'l' ? exact : Number(exact);
}

/** The outcome of an instruction from `iadd` to `dcmpg`, by its name. */
export function arithmeticResult(name: string, a: JavaValue, b: JavaValue = 0): Expected {
  const [type, operation] = [name[0], name.slice(1)];
  if (operation[0] === '2') return convert(a, type, operation[1]);
  if (operation.startsWith('cmp')) {
    if (Number.isNaN(a) || Number.isNaN(b)) return operation === 'cmpg' ? 1 : -1;
    return Number(a > b) - Number(a < b);
  }
  if (type === 'i' || type === 'l') {
    const bits = type === 'i' ? 32 : 64;
    const exact = integerResult(operation, bits, BigInt(a), BigInt(b));
    if (exact === undefined) return 'ArithmeticException';
    return type === 'i' ? Number(BigInt.asIntN(bits, exact)) : BigInt.asIntN(bits, exact);
  }
  const [x, y] = [a as number, b as number];
  const result = { add: x + y, sub: x - y, mul: x * y, div: x / y, rem: x % y }[operation] ?? -x;
  // A double has more than twice a float's precision, so rounding twice does no harm here.
  return type === 'f' ? Math.fround(result) : result;
}

/** Whether the branch with a name such as `ifle` or `if_icmpgt` is taken. */
export function isTaken(name: string, a: number, b: number = 0): boolean {
  const condition = name.replace('nonnull', 'ne').replace('null', 'eq').slice(-2);
  return { eq: a === b, ne: a !== b, lt: a < b, ge: a >= b, gt: a > b, le: a <= b }[condition]!;
}
