import { Condition } from '@zerospot/x86-assembler';
import type { Instruction as IcedInstruction, Register } from 'iced-x86';
import { iced, instructionAt } from '../iced.js';
import { arithmetic } from './arithmetic.js';
import { bits } from './bits.js';
import { type Instruction, Kind, Operand, type Semantics, Word } from './instruction.js';
import { Fault } from './memory.js';
import { moves } from './moves.js';
import { shortcutFor } from './shortcuts.js';
import { sse } from './sse.js';
import { x87 } from './x87.js';

const SEMANTICS = new Map(Object.entries({ ...moves, ...arithmetic, ...bits, ...sse, ...x87 }));
const NO_OPERAND = Operand.immediate(0n);

function wordOf(register: Register): Word {
  const { Register, RegisterExt } = iced();
  if (register === Register.None) return Word.zero;
  if (register === Register.RIP) return Word.code;
  if (RegisterExt.isXMM(register)) return Word.xmm0 + 4 * RegisterExt.number(register);
  const isHighByte = register >= Register.AH && register <= Register.BH;
  if (isHighByte || !RegisterExt.isGPR(register)) throw new Fault('SIGILL');
  return 2 * RegisterExt.number(RegisterExt.fullRegister(register));
}

function operandOf(instruction: IcedInstruction, index: number, code: bigint): Operand {
  const { MemorySizeExt, OpKind, RegisterExt } = iced();
  const size = MemorySizeExt.size(instruction.memorySize);
  switch (instruction.opKind(index)) {
    case OpKind.Register: {
      const register = instruction.opRegister(index);
      if (RegisterExt.isST(register))
        return Operand.immediate(BigInt(RegisterExt.number(register)));
      return Operand.register(wordOf(register), RegisterExt.size(register));
    }
    case OpKind.Memory: {
      const { memoryBase, memoryDisplacement, memoryIndex, memoryIndexScale } = instruction;
      const displacement = Number(BigInt.asIntN(32, memoryDisplacement)) | 0;
      const [base, scaled] = [memoryBase, memoryIndex].map(wordOf);
      return Operand.memory(size, base, displacement, scaled, memoryIndexScale);
    }
    case OpKind.MemorySegRSI:
      return Operand.memory(size, Word.rsi);
    case OpKind.MemoryESRDI:
      return Operand.memory(size, Word.rdi);
    case OpKind.NearBranch64:
      return Operand.immediate(code + instruction.nearBranchTarget);
    default:
      return Operand.immediate(instruction.immediate(index));
  }
}

/** The key of an instruction's Semantics. Those that differ only in a condition or a size share one. */
function nameOf(instruction: IcedInstruction): string {
  const { ConditionCode, Mnemonic } = iced();
  const name = Mnemonic[instruction.mnemonic].toLowerCase();
  if (instruction.isStringInstruction) {
    return `${instruction.hasRepPrefix || instruction.hasRepnePrefix ? 'rep ' : ''}${name.slice(0, -1)}`;
  }
  if (instruction.conditionCode === ConditionCode.None) return name;
  return name.replace(/^(j|cmov|set).*/, '$1cc');
}

function conditionOf(instruction: IcedInstruction): number {
  // iced counts from 1, in the processor's order.
  if (!instruction.isStringInstruction) return instruction.conditionCode - 1;
  return instruction.hasRepnePrefix ? Condition.notEqual : Condition.equal;
}

/** Runs an instruction again until no other OS thread has stored between its load and its store. */
function locked(execute: Semantics): Semantics {
  return (cpu, instruction) => {
    if (!cpu.isParallel) return execute(cpu, instruction);
    const [words, flags] = [cpu.words.slice(), cpu.flags];
    cpu.isLocked = true;
    do {
      cpu.words.set(words);
      cpu.flags = flags;
      cpu.hasLostRace = false;
      execute(cpu, instruction);
    } while (cpu.hasLostRace);
    cpu.isLocked = false;
  };
}

/**
 * The instruction at an offset into some code, which lies at `address`.
 *
 * @throws Fault if the simulator does not know it.
 */
export function decode(code: Uint8Array, address: number, offset: number): Instruction {
  const instruction = instructionAt(code, offset);
  try {
    const name = nameOf(instruction);
    const execute = SEMANTICS.get(name);
    if (!execute) throw new Fault('SIGILL');
    const operandCount = instruction.opCount;
    const [first, second, third] = [0, 1, 2].map((index) =>
      index < operandCount ? operandOf(instruction, index, BigInt(address)) : NO_OPERAND,
    );
    const isLocked = instruction.hasLockPrefix || (name === 'xchg' && first.kind === Kind.memory);
    return {
      execute: isLocked ? locked(execute) : execute,
      shortcut: shortcutFor(name, first, second),
      offset,
      end: offset + instruction.length,
      size: first.size,
      operandCount,
      first,
      second,
      third,
      condition: conditionOf(instruction),
      next: undefined,
    };
  } finally {
    instruction.free();
  }
}
