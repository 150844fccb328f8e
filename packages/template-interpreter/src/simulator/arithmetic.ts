// Adding, multiplying, dividing and logic (Intel SDM volume 1, §5.1.2 and §5.1.4).
import type { Cpu } from './cpu.js';
import { carryFlags, Flag, resultFlags } from './flags.js';
import { type Instruction, type InstructionSet, Operand, Word } from './instruction.js';
import { Fault, joinHalves } from './memory.js';

const [ZERO, ONE] = [0n, 1n].map(Operand.immediate);

/** `left + right + carry`, with its flags. The result is returned as `Cpu.load` returns a value. */
function add(cpu: Cpu, size: number, left: Operand, right: Operand, carry: number): number {
  const a = cpu.load(left);
  const aHigh = cpu.high;
  const b = cpu.load(right);
  const bHigh = cpu.high;
  const low = (a + b + carry) | 0;
  const carries = (a & b) | ((a | b) & ~low);
  const high = (cpu.high = (aHigh + bHigh + (carries >>> 31)) | 0);
  const highCarries = (aHigh & bHigh) | ((aHigh | bHigh) & ~high);
  cpu.setStatus(resultFlags(size, low, high) | carryFlags(size, carries, highCarries));
  return low;
}

function subtract(cpu: Cpu, size: number, left: Operand, right: Operand, borrow: number): number {
  const a = cpu.load(left);
  const aHigh = cpu.high;
  const b = cpu.load(right);
  const bHigh = cpu.high;
  const low = (a - b - borrow) | 0;
  const borrows = (~a & b) | ((~a | b) & low);
  const high = (cpu.high = (aHigh - bHigh - (borrows >>> 31)) | 0);
  const highBorrows = (~aHigh & bHigh) | ((~aHigh | bHigh) & high);
  cpu.setStatus(resultFlags(size, low, high) | carryFlags(size, borrows, highBorrows));
  return low;
}

export function compare(cpu: Cpu, { size, first, second }: Instruction): void {
  subtract(cpu, size, first, second, 0);
}

const enum Logic {
  and,
  or,
  xor,
}

function logic(cpu: Cpu, { size, first, second }: Instruction, operation: Logic): number {
  const a = cpu.load(first);
  const aHigh = cpu.high;
  const low = combine(operation, a, cpu.load(second));
  cpu.high = combine(operation, aHigh, cpu.high);
  cpu.setStatus(resultFlags(size, low, cpu.high));
  return low;
}

function combine(operation: Logic, a: number, b: number): number {
  return operation === Logic.and ? a & b : operation === Logic.or ? a | b : a ^ b;
}

/** `inc` and `dec` leave the carry flag alone. */
function count(cpu: Cpu, { size, first }: Instruction, operation: typeof add): void {
  const carry = cpu.flags & Flag.carry;
  cpu.store(first, operation(cpu, size, first, ONE, 0), cpu.high);
  cpu.setFlag(Flag.carry, carry !== 0);
}

/** The upper half of the product of two unsigned 32-bit numbers. The double is off by far less than 2³¹. */
function multiplyHigh(a: number, b: number): number {
  return Math.round(((a >>> 0) * (b >>> 0) - (Math.imul(a, b) >>> 0)) / 2 ** 32);
}

/** A signed value of `size` bytes, as nearly as a double can hold it. */
function approximate(size: number, low: number, high: number): number {
  const unused = 32 - 8 * size;
  return size === 8 ? high * 2 ** 32 + (low >>> 0) : (low << unused) >> unused;
}

/** The `imul` that keeps only the lower half of the product. */
function multiply(cpu: Cpu, to: Operand, left: Operand, right: Operand): void {
  const { size } = to;
  const a = cpu.load(left);
  const aHigh = cpu.high;
  const b = cpu.load(right);
  const bHigh = cpu.high;
  const low = Math.imul(a, b);
  const high = (multiplyHigh(a, b) + Math.imul(a, bHigh) + Math.imul(aHigh, b)) | 0;
  // What is lost is a multiple of 2 to the width, and so dwarfs any error of rounding.
  const product = approximate(size, a, aHigh) * approximate(size, b, bHigh);
  const lost = Math.abs(product - approximate(size, low, high));
  cpu.setStatus(lost > (size === 8 ? 2 ** 62 : 0) ? Flag.carry | Flag.overflow : 0);
  cpu.store(to, low, high);
}

const accumulator = (size: number): Operand => Operand.register(Word.rax, size);

/** Writes to rdx and rax, or for bytes to ah and al. */
function writePair(cpu: Cpu, size: number, upper: bigint, lower: bigint): void {
  if (size === 1) return cpu.write(accumulator(2), (upper << 8n) | (lower & 0xffn));
  cpu.write(accumulator(size), lower);
  cpu.write(Operand.register(Word.rdx, size), upper);
}

type Wrap = typeof BigInt.asIntN;

function multiplyWide(cpu: Cpu, { size, first }: Instruction, wrap: Wrap): void {
  const bits = 8 * size;
  const product = wrap(bits, cpu.read(accumulator(size))) * wrap(bits, cpu.read(first));
  writePair(cpu, size, product >> BigInt(bits), product);
  cpu.setStatus(product === wrap(bits, product) ? 0 : Flag.carry | Flag.overflow);
}

function divide(cpu: Cpu, { size, first }: Instruction, wrap: Wrap): void {
  const bits = 8 * size;
  const upper =
    size === 1 ? cpu.read(accumulator(2)) >> 8n : cpu.read(Operand.register(Word.rdx, size));
  const dividend = wrap(2 * bits, (upper << BigInt(bits)) | cpu.read(accumulator(size)));
  const divisor = wrap(bits, cpu.read(first));
  if (divisor === 0n) throw new Fault('SIGFPE');
  const quotient = dividend / divisor;
  if (quotient !== wrap(bits, quotient)) throw new Fault('SIGFPE');
  writePair(cpu, size, dividend % divisor, quotient);
}

/** `cmpxchg8b` and `cmpxchg16b`, whose operands are two halves of `half` bytes. */
function compareAndExchangePair(cpu: Cpu, { first }: Instruction, half: number): void {
  if (half === 8 && cpu.addressOf(first) % 16 !== 0) throw new Fault('SIGSEGV');
  const [rax, rdx, rbx, rcx] = [Word.rax, Word.rdx, Word.rbx, Word.rcx].map((word) =>
    Operand.register(word, half),
  );
  const bits = BigInt(8 * half);
  const pair = (upper: Operand, lower: Operand): bigint =>
    (cpu.read(upper) << bits) | cpu.read(lower);
  const places = half === 4 ? [first] : [first.part(8, 0), first.part(8, 8)];
  const found = places.reduceRight((upper, place) => (upper << 64n) | cpu.read(place), 0n);
  const isEqual = found === pair(rdx, rax);
  cpu.setFlag(Flag.zero, isEqual);
  if (!isEqual) return writePair(cpu, half, found >> bits, found);
  // Atomics has nothing so wide.
  if (half === 8 && cpu.isLocked) throw new Fault('SIGILL');
  places.forEach((place, index) => cpu.write(place, pair(rcx, rbx) >> BigInt(64 * index)));
}

export const arithmetic: InstructionSet = {
  add: (cpu, { size, first, second }) =>
    cpu.store(first, add(cpu, size, first, second, 0), cpu.high),
  adc: (cpu, { size, first, second }) =>
    cpu.store(first, add(cpu, size, first, second, cpu.flags & Flag.carry), cpu.high),
  sub: (cpu, { size, first, second }) =>
    cpu.store(first, subtract(cpu, size, first, second, 0), cpu.high),
  sbb: (cpu, { size, first, second }) =>
    cpu.store(first, subtract(cpu, size, first, second, cpu.flags & Flag.carry), cpu.high),
  cmp: compare,
  neg: (cpu, { size, first }) => cpu.store(first, subtract(cpu, size, ZERO, first, 0), cpu.high),
  inc: (cpu, instruction) => count(cpu, instruction, add),
  dec: (cpu, instruction) => count(cpu, instruction, subtract),

  and: (cpu, instruction) =>
    cpu.store(instruction.first, logic(cpu, instruction, Logic.and), cpu.high),
  or: (cpu, instruction) =>
    cpu.store(instruction.first, logic(cpu, instruction, Logic.or), cpu.high),
  xor: (cpu, instruction) =>
    cpu.store(instruction.first, logic(cpu, instruction, Logic.xor), cpu.high),
  test: (cpu, instruction) => void logic(cpu, instruction, Logic.and),
  not: (cpu, { first }) => cpu.store(first, ~cpu.load(first), ~cpu.high),

  imul(cpu, instruction) {
    const { first, second, third, operandCount } = instruction;
    if (operandCount === 1) multiplyWide(cpu, instruction, BigInt.asIntN);
    else multiply(cpu, first, second, operandCount === 2 ? first : third);
  },
  mul: (cpu, instruction) => multiplyWide(cpu, instruction, BigInt.asUintN),
  mulx(cpu, { size, first, second, third }) {
    const product = cpu.read(Operand.register(Word.rdx, size)) * cpu.read(third);
    cpu.write(second, product);
    cpu.write(first, product >> BigInt(8 * size));
  },
  div: (cpu, instruction) => divide(cpu, instruction, BigInt.asUintN),
  idiv: (cpu, instruction) => divide(cpu, instruction, BigInt.asIntN),

  xadd(cpu, { size, first, second }) {
    const sum = joinHalves(add(cpu, size, first, second, 0), cpu.high);
    const earlier = sum - cpu.read(second);
    cpu.write(first, sum);
    if (first.kind !== second.kind || first.word !== second.word) cpu.write(second, earlier);
  },
  cmpxchg(cpu, { size, first, second }) {
    const found = cpu.read(first);
    subtract(cpu, size, accumulator(size), Operand.immediate(found), 0);
    if (cpu.flags & Flag.zero) cpu.write(first, cpu.read(second));
    else cpu.write(accumulator(size), found);
  },
  cmpxchg8b: (cpu, instruction) => compareAndExchangePair(cpu, instruction, 4),
  cmpxchg16b: (cpu, instruction) => compareAndExchangePair(cpu, instruction, 8),
};
