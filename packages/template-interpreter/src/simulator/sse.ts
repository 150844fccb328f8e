// Scalar SSE and FMA (Intel SDM volume 1, §5.5 and §5.6). A NaN keeps its bits, on any host.
import type { Cpu } from './cpu.js';
import { Flag } from './flags.js';
import {
  type Instruction,
  type InstructionSet,
  Kind,
  type Operand,
  type Semantics,
} from './instruction.js';
import { Fault } from './memory.js';
import { DOUBLE, exact, fromNumber, product, SINGLE, sum, toNumber } from './real.js';

const halves = new Int32Array(2);
const single = new Float32Array(halves.buffer);
const double = new Float64Array(halves.buffer);

/** In the word that has the sign: the bit that makes a NaN quiet, and the NaN of an invalid operation. */
const enum NanBits {
  quietSingle = 1 << 22,
  quietDouble = 1 << 19,
  defaultSingle = -quietSingle,
  defaultDouble = -quietDouble,
}

/** Round to nearest, with every exception masked. */
const DEFAULT_MXCSR = 0x1f80;
/** The flags of exceptions, which the simulator never sets. */
const MXCSR_STATUS = 0x3f;

export function loadFloat(cpu: Cpu, from: Operand, size: number): number {
  halves[0] = cpu.load(from);
  halves[1] = cpu.high;
  return size === 4 ? single[0] : double[0];
}

/** Stores the bits of a scalar. The rest of a register stays as it is. */
function storeBits(cpu: Cpu, to: Operand, size: number, low: number, high: number): void {
  if (to.kind !== Kind.vector) return cpu.store(to, low, high);
  cpu.words[to.word] = low;
  if (size === 8) cpu.words[to.word + 1] = high;
}

export function storeFloat(cpu: Cpu, to: Operand, size: number, value: number): void {
  if (value !== value) {
    return storeBits(cpu, to, size, size === 4 ? NanBits.defaultSingle : 0, NanBits.defaultDouble);
  }
  if (size === 4) single[0] = value;
  else double[0] = value;
  storeBits(cpu, to, size, halves[0], halves[1]);
}

/** Stores the first of the operands that is a NaN, made quiet, or else the default NaN. */
function storeNan(cpu: Cpu, to: Operand, size: number, operands: readonly Operand[]): void {
  if (!operands.some((operand) => Number.isNaN(loadFloat(cpu, operand, size)))) {
    return storeFloat(cpu, to, size, NaN);
  }
  const low = size === 4 ? halves[0] | NanBits.quietSingle : halves[0];
  storeBits(cpu, to, size, low, halves[1] | NanBits.quietDouble);
}

const enum Operation {
  add,
  subtract,
  multiply,
  divide,
}

/** For floats too, since a double has over twice their bits: rounding twice then does no harm. */
function calculate(size: number, operation: Operation): Semantics {
  return (cpu, { first, second }) => {
    const a = loadFloat(cpu, first, size);
    const b = loadFloat(cpu, second, size);
    let result: number;
    if (operation === Operation.add) result = a + b;
    else if (operation === Operation.subtract) result = a - b;
    else result = operation === Operation.multiply ? a * b : a / b;
    if (result === result) storeFloat(cpu, first, size, result);
    else storeNan(cpu, first, size, [first, second]);
  };
}

function unary(size: number, compute: (value: number, mode: number) => number): Semantics {
  return (cpu, { first, second, third }) => {
    const result = compute(loadFloat(cpu, second, size), third.low);
    if (result === result) storeFloat(cpu, first, size, result);
    else storeNan(cpu, first, size, [second]);
  };
}

function roundToEven(value: number): number {
  const up = Math.round(value);
  return up - value === 0.5 && up % 2 !== 0 ? Math.floor(value) : up;
}

/** By the mode of `roundsd`. Those from 4 up ask MXCSR, which says "to nearest". */
const ROUNDINGS = [roundToEven, Math.floor, Math.ceil, Math.trunc];

function fusedMultiplyAdd(size: number): Semantics {
  return (cpu, { first, second, third }) => {
    const operands = [second, third, first];
    const [a, b, c] = operands.map((operand) => fromNumber(loadFloat(cpu, operand, size)));
    const result = toNumber(sum(product(a, b), c), size === 4 ? SINGLE : DOUBLE);
    if (result === result) storeFloat(cpu, first, size, result);
    else storeNan(cpu, first, size, operands);
  };
}

function compare(size: number): Semantics {
  return (cpu, { first, second }) => {
    const a = loadFloat(cpu, first, size);
    const b = loadFloat(cpu, second, size);
    const unordered = Flag.zero | Flag.parity | Flag.carry;
    cpu.setStatus(a > b ? 0 : a < b ? Flag.carry : a === b ? Flag.zero : unordered);
  };
}

/** A move to a register clears the rest of it, unless it comes from another. */
function moveScalar(size: number): Semantics {
  return (cpu, { first, second }) => {
    const low = cpu.load(second);
    if (first.kind === Kind.vector && second.kind !== Kind.vector) {
      const { words } = cpu;
      words[first.word + 1] = words[first.word + 2] = words[first.word + 3] = 0;
    }
    storeBits(cpu, first, size, low, cpu.high);
  };
}

/** An instruction on all 128 bits, which works on each 32 alike. */
function packed(needsAlignment: boolean, combine?: (a: number, b: number) => number): Semantics {
  return (cpu, { first, second }) => {
    const place = first.kind === Kind.memory ? first : second;
    if (needsAlignment && place.kind === Kind.memory && cpu.addressOf(place) % 16 !== 0) {
      throw new Fault('SIGSEGV');
    }
    for (let skip = 0; skip < 16; skip += 8) {
      const to = first.part(8, skip);
      const low = cpu.load(second.part(8, skip));
      const { high } = cpu;
      if (combine) cpu.store(to, combine(cpu.load(to), low), combine(cpu.high, high));
      else cpu.store(to, low, high);
    }
  };
}

function fromInteger(size: number): Semantics {
  return (cpu, { first, second }) => {
    const low = cpu.load(second);
    let value = second.size === 4 ? low : cpu.high * 2 ** 32 + (low >>> 0);
    // The sum has been rounded once already.
    if (size === 4 && !Number.isSafeInteger(value)) {
      value = toNumber(exact(BigInt.asIntN(64, cpu.read(second)), 0), SINGLE);
    }
    storeFloat(cpu, first, size, value);
  };
}

/** What does not fit becomes the least integer. */
function truncate(cpu: Cpu, { size, first, second }: Instruction, fromSize: number): void {
  const limit = size === 4 ? 2 ** 31 : 2 ** 63;
  const whole = Math.trunc(loadFloat(cpu, second, fromSize));
  const value = Math.abs(whole) < limit ? whole : -limit;
  cpu.store(first, value | 0, Math.floor(value / 2 ** 32) | 0);
}

export const sse: InstructionSet = {
  movss: moveScalar(4),
  movsd: moveScalar(8),
  movd: moveScalar(4),
  movq: moveScalar(8),
  movups: packed(false),
  movaps: packed(true),
  andps: packed(true, (a, b) => a & b),
  orps: packed(true, (a, b) => a | b),
  xorps: packed(true, (a, b) => a ^ b),

  addss: calculate(4, Operation.add),
  addsd: calculate(8, Operation.add),
  subss: calculate(4, Operation.subtract),
  subsd: calculate(8, Operation.subtract),
  mulss: calculate(4, Operation.multiply),
  mulsd: calculate(8, Operation.multiply),
  divss: calculate(4, Operation.divide),
  divsd: calculate(8, Operation.divide),
  sqrtss: unary(4, Math.sqrt),
  sqrtsd: unary(8, Math.sqrt),
  roundsd: unary(8, (value, mode) => (ROUNDINGS[mode & 7] ?? roundToEven)(value)),
  vfmadd231ss: fusedMultiplyAdd(4),
  vfmadd231sd: fusedMultiplyAdd(8),
  ucomiss: compare(4),
  ucomisd: compare(8),

  cvtss2sd(cpu, { first, second }) {
    const value = loadFloat(cpu, second, 4);
    const bits = halves[0];
    if (value === value) storeFloat(cpu, first, 8, value);
    else storeBits(cpu, first, 8, bits << 29, (bits >> 3) | 0x7ff0_0000 | NanBits.quietDouble);
  },
  cvtsd2ss(cpu, { first, second }) {
    const value = loadFloat(cpu, second, 8);
    if (value === value) return storeFloat(cpu, first, 4, value);
    const [low, high] = halves;
    const payload = ((high << 3) | (low >>> 29)) & 0x7fff_ffff;
    storeBits(cpu, first, 4, (high & (1 << 31)) | payload | NanBits.quietSingle, 0);
  },
  cvtsi2ss: fromInteger(4),
  cvtsi2sd: fromInteger(8),
  cvttss2si: (cpu, instruction) => truncate(cpu, instruction, 4),
  cvttsd2si: (cpu, instruction) => truncate(cpu, instruction, 8),

  stmxcsr: (cpu, { first }) => cpu.store(first, DEFAULT_MXCSR, 0),
  ldmxcsr(cpu, { first }) {
    // JavaScript has no other mode of rounding.
    if ((cpu.load(first) & ~MXCSR_STATUS) !== DEFAULT_MXCSR) throw new Fault('SIGILL');
  },
};
