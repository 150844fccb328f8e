import type { Condition } from './condition.js';
import { FloatAssembler } from './float-assembler.js';
import type { Operand } from './integer-assembler.js';
import { Label } from './label.js';

/** The no-operations of one to nine bytes that the Intel SDM recommends, by length. */
const NOPS = [
  [],
  [0x90],
  [0x66, 0x90],
  [0x0f, 0x1f, 0x00],
  [0x0f, 0x1f, 0x40, 0x00],
  [0x0f, 0x1f, 0x44, 0x00, 0x00],
  [0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
  [0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
  [0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
  [0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/** An x86-64 assembler: one method for each instruction, named as in HotSpot. */
export class Assembler extends FloatAssembler {
  /** Places `label` at the next instruction. */
  bind(label: Label): void {
    this.buffer.bind(label);
  }

  /** Attaches a comment to the next instruction. */
  comment(text: string): void {
    this.buffer.comment(text);
  }

  /** Jumps to a label, or to the address held in an operand. */
  jmp(target: Label | Operand): void {
    if (!(target instanceof Label)) return this.emit(0xff, 4, target);
    if (this.isCloseBehind(target)) return this.jmpb(target);
    this.buffer.emitInt8(0xe9);
    this.buffer.emitNearDistance(target, 0);
  }

  /** A two-byte jump. If the label turns out to be too far away, binding it throws. */
  jmpb(target: Label): void {
    this.buffer.emitInt8(0xeb);
    this.buffer.emitShortDistance(target);
  }

  /** Jumps if the condition holds. */
  jcc(condition: Condition, target: Label): void {
    if (this.isCloseBehind(target)) return this.jccb(condition, target);
    this.buffer.emitInt16(0x800f | (condition << 8));
    this.buffer.emitNearDistance(target, 0);
  }

  /** A two-byte conditional jump. If the label turns out to be too far away, binding it throws. */
  jccb(condition: Condition, target: Label): void {
    this.buffer.emitInt8(0x70 | condition);
    this.buffer.emitShortDistance(target);
  }

  /** Calls a label, or the address held in an operand. */
  call(target: Label | Operand): void {
    if (!(target instanceof Label)) return this.emit(0xff, 2, target);
    this.buffer.emitInt8(0xe8);
    this.buffer.emitNearDistance(target, 0);
  }

  ret(): void {
    this.buffer.emitInt8(0xc3);
  }

  /** Fills `length` bytes with as few no-operations as possible. */
  nop(length = 1): void {
    const { buffer } = this;
    for (let left = length; left > 0; left -= 9) {
      const nop = NOPS[Math.min(left, 9)];
      buffer.reserve().set(nop, buffer.size);
      buffer.size += nop.length;
    }
  }

  int3(): void {
    this.buffer.emitInt8(0xcc);
  }

  ud2(): void {
    this.buffer.emitInt16(0x0b0f);
  }

  pause(): void {
    this.buffer.emitInt16(0x90f3);
  }

  cpuid(): void {
    this.buffer.emitInt16(0xa20f);
  }

  xgetbv(): void {
    this.buffer.emitInt16(0x010f);
    this.buffer.emitInt8(0xd0);
  }

  mfence(): void {
    this.buffer.emitInt16(0xae0f);
    this.buffer.emitInt8(0xf0);
  }

  /** Copies rcx bytes from `[rsi]` to `[rdi]`. */
  repMovsb(): void {
    this.buffer.emitInt16(0xa4f3);
  }

  /** Fills rcx bytes at `[rdi]` with al. */
  repStosb(): void {
    this.buffer.emitInt16(0xaaf3);
  }

  private isCloseBehind(target: Label): boolean {
    return target.position >= 0 && target.position - (this.buffer.size + 2) >= -128;
  }
}
