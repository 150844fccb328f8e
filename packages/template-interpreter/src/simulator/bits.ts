// Shifts, rotations, and instructions on single bits (Intel SDM volume 1, §5.1.5, §5.1.6 and §5.1.16).
import type { Cpu } from './cpu.js';
import { Flag, resultFlags } from './flags.js';
import {
  type Instruction,
  type InstructionSet,
  Kind,
  type Operand,
  type Semantics,
} from './instruction.js';

const enum Shift {
  left,
  right,
  signedRight,
}

const countOf = (cpu: Cpu, size: number, count: Operand): number =>
  cpu.load(count) & (size === 8 ? 63 : 31);

/** Shifts an operand's value by 0 to 63 places, and returns it as `Cpu.load` does. */
function shifted(cpu: Cpu, operand: Operand, direction: Shift, count: number): number {
  let low = cpu.load(operand);
  let { high } = cpu;
  const isSigned = direction === Shift.signedRight;
  if (operand.size < 8) {
    const unused = 32 - 8 * operand.size;
    low = isSigned ? (low << unused) >> unused : ((low << unused) >>> unused) | 0;
    high = isSigned ? low >> 31 : 0;
  }
  // JavaScript takes a count modulo 32, so a shift by 32 - count is made in two steps.
  if (direction === Shift.left) {
    cpu.high = count < 32 ? (high << count) | ((low >>> 1) >>> ~count) : low << count;
    return count < 32 ? low << count : 0;
  }
  const upper = isSigned ? high >> count : (high >>> count) | 0;
  cpu.high = count < 32 ? upper : isSigned ? high >> 31 : 0;
  return count < 32 ? (low >>> count) | ((high << 1) << ~count) : upper;
}

const topBit = (size: number, low: number, high: number): number =>
  (size === 8 ? high >> 31 : low >> (8 * size - 1)) & 1;

/** The carry is the last bit to leave. The overflow flag is defined only for a count of 1. */
function shift(cpu: Cpu, { size, first, second }: Instruction, direction: Shift): void {
  const count = countOf(cpu, size, second);
  if (count === 0) return cpu.store(first, cpu.load(first), cpu.high);
  const before = shifted(cpu, first, direction, count - 1);
  const sign = topBit(size, before, cpu.high);
  const low = shifted(cpu, first, direction, count);
  const { high } = cpu;
  const carry = direction === Shift.left ? sign : before & 1;
  const overflow = sign === topBit(size, low, high) ? 0 : Flag.overflow;
  cpu.store(first, low, high);
  cpu.setStatus(resultFlags(size, low, high) | carry | overflow);
}

function shiftQuietly(
  cpu: Cpu,
  { size, first, second, third }: Instruction,
  direction: Shift,
): void {
  cpu.store(first, shifted(cpu, second, direction, countOf(cpu, size, third)), cpu.high);
}

const bitOf = (value: bigint, index: number): boolean => ((value >> BigInt(index)) & 1n) === 1n;

/** Writes a result, and sets the flags by it. */
function finish(cpu: Cpu, to: Operand, value: bigint, carry: boolean): void {
  cpu.write(to, value);
  cpu.setStatus(resultFlags(to.size, cpu.load(to), cpu.high) | Number(carry));
}

/** A rotation through the carry flag has that as one more bit, above the others. */
function rotate(isLeft: boolean, isThroughCarry: boolean): Semantics {
  return (cpu, { size, first, second }) => {
    const [bits, count, value] = [8 * size, countOf(cpu, size, second), cpu.read(first)];
    const width = isThroughCarry ? bits + 1 : bits;
    const ring = isThroughCarry ? value | (BigInt(cpu.flags & Flag.carry) << BigInt(bits)) : value;
    const left = isLeft ? count % width : width - (count % width);
    const result = (ring << BigInt(left)) | (ring >> BigInt(width - left));
    cpu.write(first, result);
    if (count === 0) return;
    cpu.setFlag(Flag.carry, bitOf(result, isThroughCarry ? bits : isLeft ? 0 : bits - 1));
    cpu.setFlag(Flag.overflow, bitOf(result ^ value, bits - 1));
  };
}

function shiftDouble(isLeft: boolean): Semantics {
  return (cpu, { size, first, second, third }) => {
    const [bits, count] = [8 * size, countOf(cpu, size, third)];
    const [value, fill] = [cpu.read(first), cpu.read(second)];
    if (count === 0) return cpu.write(first, value);
    const [upper, lower] = isLeft ? [value, fill] : [fill, value];
    const result = ((upper << BigInt(bits)) | lower) >> BigInt(isLeft ? bits - count : count);
    finish(cpu, first, result, bitOf(value, isLeft ? bits - count : count - 1));
    cpu.setFlag(Flag.overflow, bitOf(result ^ value, bits - 1));
  };
}

/** In memory, an index that is in a register may reach beyond the operand, either way. */
function testBit(change?: (value: bigint, bit: bigint) => bigint): Semantics {
  return (cpu, { size, first, second }) => {
    const bits = 8 * size;
    const index = BigInt.asIntN(bits, cpu.read(second));
    const within = index & BigInt(bits - 1);
    const reaches = first.kind === Kind.memory && second.kind === Kind.register;
    const place = reaches ? first.part(size, Number((index - within) >> 3n)) : first;
    const value = cpu.read(place);
    if (change) cpu.write(place, change(value, 1n << within));
    cpu.setFlag(Flag.carry, bitOf(value, Number(within)));
  };
}

const lengthOf = (value: bigint): number => (value === 0n ? 0 : value.toString(2).length);
const lowestIndex = (value: bigint): number => lengthOf(value & -value) - 1;

/** `bsf` and `bsr` leave the destination alone if there is no bit to find. */
function scan(find: (value: bigint) => number): Semantics {
  return (cpu, { first, second }) => {
    const value = cpu.read(second);
    if (value !== 0n) cpu.store(first, find(value), 0);
    cpu.setFlag(Flag.zero, value === 0n);
  };
}

/** The first operand becomes a function of the second, which also gives the carry flag. */
function derive(compute: (value: bigint, bits: number) => [bigint | number, boolean]): Semantics {
  return (cpu, { size, first, second }) => {
    const [result, carry] = compute(cpu.read(second), 8 * size);
    finish(cpu, first, BigInt(result), carry);
  };
}

/** Moves bits between the low end and the places of a mask's ones. */
function gather(isDeposit: boolean): Semantics {
  return (cpu, { first, second, third }) => {
    const value = cpu.read(second);
    let result = 0n;
    for (let mask = cpu.read(third), packed = 1n; mask !== 0n; mask &= mask - 1n, packed <<= 1n) {
      const [from, to] = isDeposit ? [packed, mask & -mask] : [mask & -mask, packed];
      if (value & from) result |= to;
    }
    cpu.write(first, result);
  };
}

export const bits: InstructionSet = {
  shl: (cpu, instruction) => shift(cpu, instruction, Shift.left),
  shr: (cpu, instruction) => shift(cpu, instruction, Shift.right),
  sar: (cpu, instruction) => shift(cpu, instruction, Shift.signedRight),
  shlx: (cpu, instruction) => shiftQuietly(cpu, instruction, Shift.left),
  shrx: (cpu, instruction) => shiftQuietly(cpu, instruction, Shift.right),
  sarx: (cpu, instruction) => shiftQuietly(cpu, instruction, Shift.signedRight),
  rol: rotate(true, false),
  ror: rotate(false, false),
  rcl: rotate(true, true),
  rcr: rotate(false, true),
  shld: shiftDouble(true),
  shrd: shiftDouble(false),

  bt: testBit(),
  bts: testBit((value, bit) => value | bit),
  btr: testBit((value, bit) => value & ~bit),
  btc: testBit((value, bit) => value ^ bit),
  bsf: scan(lowestIndex),
  bsr: scan((value) => lengthOf(value) - 1),
  tzcnt: derive((value, width) => [value === 0n ? width : lowestIndex(value), value === 0n]),
  lzcnt: derive((value, width) => [width - lengthOf(value), value === 0n]),
  popcnt(cpu, { first, second }) {
    const ones = cpu.read(second).toString(2).replaceAll('0', '').length;
    cpu.store(first, ones, 0);
    cpu.setStatus(ones === 0 ? Flag.zero : 0);
  },
  blsr: derive((value) => [value & (value - 1n), value === 0n]),
  blsmsk: derive((value) => [value ^ (value - 1n), value === 0n]),
  blsi: derive((value) => [value & -value, value !== 0n]),
  andn: (cpu, { first, second, third }) =>
    finish(cpu, first, ~cpu.read(second) & cpu.read(third), false),
  bzhi(cpu, { size, first, second, third }) {
    const kept = cpu.load(third) & 0xff;
    finish(cpu, first, BigInt.asUintN(kept, cpu.read(second)), kept >= 8 * size);
  },
  pdep: gather(true),
  pext: gather(false),
  bswap(cpu, { size, first }) {
    const swap = (word: number): number =>
      (word << 24) | ((word & 0xff00) << 8) | ((word >> 8) & 0xff00) | (word >>> 24);
    const low = swap(cpu.load(first));
    cpu.store(first, size === 8 ? swap(cpu.high) : low, low);
  },
};
