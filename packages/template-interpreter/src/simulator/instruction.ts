import type { Cpu } from './cpu.js';

/**
 * Where the registers lie in `Cpu.words`. A 64-bit value is two int32s, the low one first, since
 * JavaScript has no fast wider integer.
 */
export enum Word {
  rax = 0,
  rcx = 2,
  rdx = 4,
  rbx = 6,
  rsp = 8,
  rbp = 10,
  rsi = 12,
  rdi = 14,
  /** Stands for a base or an index that an address lacks. */
  zero = 32,
  /** The address of the code, which is the base of an address that is relative to rip. */
  code = 34,
  /** Each has four words. */
  xmm0 = 36,
  count = xmm0 + 16 * 4,
}

export enum Kind {
  register,
  vector,
  immediate,
  memory,
}

/** Operands of all kinds have one shape, so that V8 reads them without a check. */
export class Operand {
  private constructor(
    readonly kind: Kind,
    /** In bytes. */
    readonly size: number,
    /** A register, or the base of an address. */
    readonly word: Word,
    readonly index: Word,
    readonly scale: number,
    /** An immediate, or in `low` a displacement. */
    readonly low: number,
    readonly high: number,
  ) {}

  static register(word: Word, size: number): Operand {
    const kind = word < Word.xmm0 ? Kind.register : Kind.vector;
    return new Operand(kind, size, word, Word.zero, 1, 0, 0);
  }

  static immediate(value: bigint): Operand {
    const [low, high] = [value, value >> 32n].map((half) => Number(BigInt.asIntN(32, half)) | 0);
    return new Operand(Kind.immediate, 8, Word.zero, Word.zero, 1, low, high);
  }

  static memory(
    size: number,
    base: Word,
    displacement: number = 0,
    index: Word = Word.zero,
    scale: number = 1,
  ): Operand {
    return new Operand(Kind.memory, size, base, index, scale, displacement, 0);
  }

  /** The `size` bytes that lie `skip` bytes into a memory operand or an SSE register. */
  part(size: number, skip: number): Operand {
    if (this.kind !== Kind.memory)
      return new Operand(Kind.register, size, this.word + skip / 4, Word.zero, 1, 0, 0);
    return Operand.memory(size, this.word, (this.low + skip) | 0, this.index, this.scale);
  }
}

/** What an instruction does. `cpu.pc` is already that of the next one. */
export type Semantics = (cpu: Cpu, instruction: Instruction) => void;

/** Semantics by mnemonic, as iced-x86 spells it but in lower case. */
export type InstructionSet = Readonly<Record<string, Semantics>>;

/** The forms that `runDecoded` does by itself, grouped by where it looks for a memory operand. */
export const enum Shortcut {
  // In the second.
  move,
  moveUnsigned,
  moveSigned,
  moveLong,
  loadDouble,
  addDouble,
  subtractDouble,
  multiplyDouble,
  add,
  subtract,
  compare,
  test,
  // In the first.
  store,
  storeLong,
  dispatch,
  // Nowhere.
  moveVector,
  address,
  branch,
  none,
}

/** A decoded instruction. Its operands are in Intel's order, and the size is that of the first. */
export interface Instruction {
  readonly execute: Semantics;
  readonly shortcut: Shortcut;
  readonly offset: number;
  readonly end: number;
  readonly size: number;
  readonly operandCount: number;
  readonly first: Operand;
  readonly second: Operand;
  readonly third: Operand;
  /** For `jcc`, `cmovcc` and `setcc`, and for a repeated comparison of strings. */
  readonly condition: number;
  /** The one that follows it, once that has been decoded too. */
  next: Instruction | undefined;
}
