import { Address } from './address.js';
import { fitting64, none, refuse, signed32, upTo } from './checks.js';
import { CodeBuffer, MAX_SIZE } from './code-buffer.js';
import { type Condition, conditionCode } from './condition.js';
import { emit, emitPlain, emitWithRegister, Form } from './encoder.js';
import { floatInstructions } from './float-instructions.js';
import { integerInstructions } from './integer-instructions.js';
import { Label } from './label.js';
import { general, operand, type Operand } from './operands.js';
import type { Register } from './registers.js';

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

/** A class whose methods are the rows of both tables. */
const Rows = class {} as new () => typeof integerInstructions & typeof floatInstructions;
Object.assign(Rows.prototype, integerInstructions, floatInstructions);

/**
 * An x86-64 assembler: one method for each instruction, named as in HotSpot. The destination comes
 * first, as in Intel syntax, and the mnemonic's last letter gives the size: b for 8 bits, w for 16,
 * l for 32 and q for 64. A wrong, missing or surplus operand throws, and nothing is emitted.
 */
export class Assembler extends Rows {
  constructor(readonly buffer: CodeBuffer = new CodeBuffer()) {
    super();
    if (!(buffer instanceof CodeBuffer)) refuse('a CodeBuffer', buffer);
  }

  /** The offset of the next instruction. */
  get offset(): number {
    return this.buffer.size;
  }

  /** The finished code. Throws if it refers to a label that was never bound. */
  code(): Uint8Array {
    return this.buffer.code();
  }

  /** Places `label` at the next instruction. */
  bind(label: Label): void {
    this.buffer.bind(label);
  }

  /** Attaches a comment to the next instruction. */
  comment(text: string): void {
    this.buffer.comment(text);
  }

  // Instructions that each have a shape of their own

  /** Jumps to a label, or to the address held in an operand. */
  jmp(target: Label | Operand, surplus?: never): void {
    none(surplus);
    if (!(target instanceof Label)) return emit(this.buffer, 0xff, 4, operand(target));
    if (this.isCloseBehind(target)) this.jmpb(target);
    else this.nearJump(1, 0xe9, target);
  }

  /** A two-byte jump. If the label turns out to be too far away, binding it throws. */
  jmpb(target: Label, surplus?: never): void {
    none(surplus);
    this.buffer.emitShortJump(0xeb, target);
  }

  /** Jumps if the condition holds. */
  jcc(condition: Condition, target: Label, surplus?: never): void {
    none(surplus);
    if (this.isCloseBehind(target)) this.jccb(condition, target);
    else this.nearJump(2, 0x800f | (conditionCode(condition) << 8), target);
  }

  /** A two-byte conditional jump. If the label turns out to be too far away, binding it throws. */
  jccb(condition: Condition, target: Label, surplus?: never): void {
    none(surplus);
    this.buffer.emitShortJump(0x70 | conditionCode(condition), target);
  }

  /** Calls a label, or the address held in an operand. */
  call(target: Label | Operand, surplus?: never): void {
    none(surplus);
    if (target instanceof Label) this.nearJump(1, 0xe8, target);
    else emit(this.buffer, 0xff, 2, operand(target));
  }

  /** Returns, and then pops so many `bytes` of arguments. */
  ret(bytes: number = 0, surplus?: never): void {
    none(surplus);
    if (bytes === 0) emitPlain(this.buffer, 1, 0xc3);
    else emitPlain(this.buffer, 3, 0xc2 | (upTo(0xffff, bytes, 'byte count') << 8));
  }

  /** Raises an interrupt. */
  int(vector: number, surplus?: never): void {
    none(surplus);
    emitPlain(this.buffer, 2, 0xcd | (upTo(0xff, vector, 'vector') << 8));
  }

  /** Pushes 64 bits. An immediate is sign-extended from 32. */
  push(from: Operand | number, surplus?: never): void {
    none(surplus);
    const { buffer } = this;
    if (from instanceof Address) return emit(buffer, 0xff, 6, from);
    if (typeof from !== 'number') return emitWithRegister(buffer, 0x50, general(from));
    const isSmall = (signed32(from, 'immediate') << 24) >> 24 === from;
    emitPlain(buffer, 1, isSmall ? 0x6a : 0x68);
    buffer.put(isSmall ? 1 : 4, from);
  }

  /** Pops 64 bits. */
  pop(to: Operand, surplus?: never): void {
    none(surplus);
    if (to instanceof Address) emit(this.buffer, 0x8f, 0, to);
    else emitWithRegister(this.buffer, 0x58, general(to));
  }

  /** Loads a full 64-bit immediate. */
  mov64(to: Register, value: bigint, surplus?: never): void {
    none(surplus);
    fitting64(value);
    emitWithRegister(this.buffer, Form.quad | 0xb8, general(to));
    this.buffer.emitInt64(value);
  }

  /** Sets a byte to 1 if the condition holds, and otherwise to 0. */
  setb(condition: Condition, to: Operand, surplus?: never): void {
    none(surplus);
    const form = Form.byteOperand | Form.escape0F | 0x90 | conditionCode(condition);
    emit(this.buffer, form, 0, operand(to));
  }

  /** Makes the next instruction atomic, and a full fence. That must read and write memory. */
  lock(surplus?: never): void {
    none(surplus);
    emitPlain(this.buffer, 1, 0xf0);
    this.buffer.afterLock = this.offset;
  }

  /** Fills `length` bytes with as few no-operations as possible. */
  nop(length: number = 1, surplus?: never): void {
    none(surplus);
    const { buffer } = this;
    for (let left = upTo(MAX_SIZE, length, 'length'); left > 0; left -= 9) {
      const nop = NOPS[Math.min(left, 9)];
      buffer.reserve().set(nop, buffer.size);
      buffer.size += nop.length;
    }
  }

  private nearJump(opcodeBytes: number, opcode: number, target: Label): void {
    this.buffer.claim(target);
    emitPlain(this.buffer, opcodeBytes, opcode);
    this.buffer.emitNearDistance(target, 0);
  }

  private isCloseBehind(target: Label): boolean {
    this.buffer.claim(target);
    return target.position >= 0 && target.position - (this.buffer.size + 2) >= -128;
  }
}
