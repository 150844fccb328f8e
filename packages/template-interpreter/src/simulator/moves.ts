// Instructions that move data or control (Intel SDM volume 1, §5.1.1, §5.1.7 and §5.1.8).
import { Condition } from '@zerospot/x86-assembler';
import { compare } from './arithmetic.js';
import type { Cpu } from './cpu.js';
import { Flag, holds } from './flags.js';
import { type InstructionSet, Kind, Operand, type Semantics, Word } from './instruction.js';
import { Fault } from './memory.js';

const [RCX, RSP, RBP] = [Word.rcx, Word.rsp, Word.rbp].map((word) => Operand.register(word, 8));
const [BELOW_TOP, TOP, ABOVE_TOP] = [-8, 0, 8].map((bytes) => Operand.memory(8, Word.rsp, bytes));

/** The interrupt flag, and a bit that is always set. */
const FIXED_FLAGS = 0x202;
const LOW_FLAGS = Flag.status & 0xff;

export function push(cpu: Cpu, low: number, high: number): void {
  cpu.store(BELOW_TOP, low, high);
  cpu.store(RSP, cpu.addressOf(BELOW_TOP), cpu.high);
}

function pop(cpu: Cpu): number {
  const [low, high] = [cpu.load(TOP), cpu.high];
  cpu.store(RSP, cpu.addressOf(ABOVE_TOP), cpu.high);
  cpu.high = high;
  return low;
}

const move: Semantics = (cpu, { first, second }) => cpu.store(first, cpu.load(second), cpu.high);

const moveSigned: Semantics = (cpu, { first, second }) => {
  const unused = 32 - 8 * second.size;
  const value = (cpu.load(second) << unused) >> unused;
  cpu.store(first, value, value >> 31);
};

/** `cbw` and its kin fill a register with the accumulator's value, and `cwd` and its kin with its sign. */
function extendAccumulator(size: number, to: Word): Semantics {
  const target = Operand.register(to, size);
  const unused = Math.max(0, 32 - (to === Word.rax ? 4 : 8) * size);
  return (cpu) => {
    const top = cpu.words[to === Word.rdx && size === 8 ? Word.rax + 1 : Word.rax] << unused;
    cpu.store(target, top >> (to === Word.rax ? unused : 31), top >> 31);
  };
}

/** One round of a string instruction with its `rep` prefix, which then runs again. */
function repeated(round: Semantics, stops: boolean = false): Semantics {
  return (cpu, instruction) => {
    const { first, second, size, condition } = instruction;
    const left = cpu.read(RCX) - 1n;
    if (left < 0n) return;
    round(cpu, instruction);
    for (const { word } of [first, second].filter(({ kind }) => kind === Kind.memory)) {
      const pointer = Operand.register(word, 8);
      cpu.write(pointer, cpu.read(pointer) + BigInt(cpu.flags & Flag.direction ? -size : size));
    }
    cpu.write(RCX, left);
    if (left > 0n && (!stops || holds(condition, cpu.flags))) cpu.pc = instruction.offset;
  };
}

const raise =
  (signal: Fault['signal']): Semantics =>
  () => {
    throw new Fault(signal);
  };

/** Loads and stores are already in order, and there is no cache. */
const nothing: Semantics = () => {};

export const moves: InstructionSet = {
  mov: move,
  movzx: (cpu, { first, second }) =>
    cpu.store(first, cpu.load(second) & (second.size === 1 ? 0xff : 0xffff), 0),
  movsx: moveSigned,
  movsxd: moveSigned,
  lea: (cpu, { first, second }) => cpu.store(first, cpu.addressOf(second), cpu.high),
  cmovcc(cpu, { first, second, condition }) {
    const low = cpu.load(second);
    cpu.store(first, holds(condition, cpu.flags) ? low : cpu.load(first), cpu.high);
  },
  setcc: (cpu, { first, condition }) => cpu.store(first, holds(condition, cpu.flags) ? 1 : 0, 0),
  xchg(cpu, { first, second }) {
    const earlier = cpu.read(first);
    cpu.write(first, cpu.read(second));
    cpu.write(second, earlier);
  },
  cbw: extendAccumulator(2, Word.rax),
  cwde: extendAccumulator(4, Word.rax),
  cdqe: extendAccumulator(8, Word.rax),
  cwd: extendAccumulator(2, Word.rdx),
  cdq: extendAccumulator(4, Word.rdx),
  cqo: extendAccumulator(8, Word.rdx),

  push: (cpu, { first }) => push(cpu, cpu.load(first), cpu.high),
  pop: (cpu, { first }) => cpu.store(first, pop(cpu), cpu.high),
  leave(cpu) {
    cpu.store(RSP, cpu.load(RBP), cpu.high);
    cpu.store(RBP, pop(cpu), cpu.high);
  },

  jmp: (cpu, { first }) => cpu.jump(cpu.load(first), cpu.high),
  jcc(cpu, { first, condition }) {
    if (holds(condition, cpu.flags)) cpu.jump(first.low, first.high);
  },
  call(cpu, { first, end }) {
    const [low, high] = [cpu.load(first), cpu.high];
    push(cpu, end, cpu.code.high);
    cpu.jump(low, high);
  },
  ret(cpu, { first, operandCount }) {
    cpu.jump(pop(cpu), cpu.high);
    if (operandCount > 0) cpu.write(RSP, cpu.read(RSP) + cpu.read(first));
  },

  'rep movs': repeated(move),
  'rep stos': repeated(move),
  'rep cmps': repeated(compare, true),
  'rep scas': repeated(compare, true),

  pushfq: (cpu) => push(cpu, cpu.flags | FIXED_FLAGS, 0),
  popfq(cpu) {
    cpu.flags = pop(cpu) & (Flag.status | Flag.direction);
  },
  lahf({ words, flags }) {
    words[Word.rax] = (words[Word.rax] & ~0xff00) | (((flags | FIXED_FLAGS) & 0xff) << 8);
  },
  sahf(cpu) {
    cpu.flags = (cpu.flags & ~LOW_FLAGS) | ((cpu.words[Word.rax] >> 8) & LOW_FLAGS);
  },
  clc: (cpu) => cpu.setFlag(Flag.carry, false),
  stc: (cpu) => cpu.setFlag(Flag.carry, true),
  cmc: (cpu) => cpu.setFlag(Flag.carry, holds(Condition.aboveEqual, cpu.flags)),
  cld: (cpu) => cpu.setFlag(Flag.direction, false),
  std: (cpu) => cpu.setFlag(Flag.direction, true),

  nop: nothing,
  pause: nothing,
  endbr64: nothing,
  lfence: nothing,
  mfence: nothing,
  sfence: nothing,
  prefetcht0: nothing,
  clflush: (cpu, { first }) => void cpu.load(first.part(1, 0)),
  int3: raise('SIGTRAP'),
  int: (cpu, instruction) =>
    raise(instruction.first.low === 3 ? 'SIGTRAP' : 'SIGSEGV')(cpu, instruction),
  hlt: raise('SIGSEGV'),
};
