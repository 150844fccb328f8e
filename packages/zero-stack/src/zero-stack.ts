import { Arena, type Address } from '@zerospot/arena';
import { StackField } from '@zerospot/arena/constants';
import { checkAddress, checkCount, checkWordAddress, StackBoundsError } from './checks.js';
import { FrameField, Word } from './constants.js';
import { ZeroFrame } from './frames.js';
import { longInSlot } from './slots.js';
import { stackBaseOf, StackFrameStream } from './stack-frame-stream.js';

/**
 * A view of a stack of 8-byte words that grows downwards. All its state lies in the arena.
 * An operation that throws has changed nothing.
 */
export class ZeroStack {
  /** Views the stack whose `StackField`s lie at `address`. */
  constructor(
    readonly arena: Arena,
    readonly address: Address,
  ) {
    checkAddress(arena, address, 'address');
  }

  /** Makes an empty stack, by default in an arena of its own. */
  static create(words: number, arena: Arena = new Arena()): ZeroStack {
    checkCount(words, 'words');
    const address = arena.malloc.allocate(StackField.size + words * Word.units);
    if (address === 0) throw new RangeError(`the arena has no room for ${words} words`);
    const stack = new ZeroStack(arena, address);
    stack.setUp(address + StackField.size, words);
    return stack;
  }

  /** Starts afresh in the block of `words` words at `base`. */
  setUp(base: Address, words: number): void {
    const top = this.topOfBlock(base, words);
    this.setField(StackField.base, base);
    this.setField(StackField.top, top);
    this.setField(StackField.sp, top);
    this.setField(StackField.topFrame, 0);
  }

  /** The lowest usable word. */
  get base(): Address {
    return this.arena.i32[this.address + StackField.base];
  }

  set base(base: Address) {
    checkWordAddress(base, this.top, 'base');
    this.setField(StackField.base, base);
  }

  /** One past the highest word. */
  get top(): Address {
    return this.arena.i32[this.address + StackField.top];
  }

  /** The last word pushed. */
  get sp(): Address {
    return this.arena.i32[this.address + StackField.sp];
  }

  set sp(sp: Address) {
    checkWordAddress(sp, this.top, 'sp');
    if (sp < this.base) throw new StackBoundsError('overflow');
    this.setField(StackField.sp, sp);
  }

  /** The address of the youngest frame, or 0 if there is none. */
  get topFrameAddress(): Address {
    return this.arena.i32[this.address + StackField.topFrame];
  }

  set topFrameAddress(frame: Address) {
    if (frame !== 0) checkWordAddress(frame, this.top - Word.units, 'a frame');
    this.setField(StackField.topFrame, frame);
  }

  /** How many words the stack can hold. */
  get totalWords(): number {
    return (this.top - this.base) / Word.units;
  }

  /** How many more words fit. */
  get availableWords(): number {
    return (this.sp - this.base) / Word.units;
  }

  /** How many words the stack holds, frames and all. */
  get usedWords(): number {
    return (this.top - this.sp) / Word.units;
  }

  /** How many words can be popped: the youngest frame's operands, or all if there is no frame. */
  get operandCount(): number {
    return (this.stackBase - this.sp) / Word.units;
  }

  /** Takes `words` words without writing them, and returns the new sp. */
  alloc(words: number): Address {
    checkCount(words, 'words');
    const sp = this.roomFor(words);
    this.setField(StackField.sp, sp);
    return sp;
  }

  /** Gives back `words` operands, and returns the old sp. */
  drop(words: number): Address {
    checkCount(words, 'words');
    const { sp } = this;
    if (sp + words * Word.units > this.stackBase) throw new StackBoundsError('underflow');
    this.setField(StackField.sp, sp + words * Word.units);
    return sp;
  }

  /** Empties the youngest frame's expression stack, as a throw does (JVMS §2.10). */
  dropOperands(): void {
    this.setField(StackField.sp, this.stackBase);
  }

  /** Pushes an int, a reference or the bits of a float. */
  push(value: number): void {
    const sp = this.roomFor(1);
    this.arena.i32[sp] = value;
    this.setField(StackField.sp, sp);
  }

  /** Pops an int, a reference or the bits of a float. */
  pop(): number {
    return this.arena.i32[this.drop(1)];
  }

  /** The operand that has `depth` words on top of it. */
  peek(depth: number = 0): number {
    checkCount(depth, 'depth');
    const slot = this.sp + depth * Word.units;
    if (slot >= this.stackBase) throw new StackBoundsError('underflow');
    return this.arena.i32[slot];
  }

  /** Pushes one word. */
  pushFloat(value: number): void {
    const sp = this.roomFor(1);
    this.arena.f32[sp] = value;
    this.setField(StackField.sp, sp);
  }

  /** Pops one word. */
  popFloat(): number {
    return this.arena.f32[this.drop(1)];
  }

  /** Pushes two words. */
  pushLong(value: bigint): void {
    const sp = this.roomFor(2);
    this.arena.i64[sp >> 1] = value;
    this.setField(StackField.sp, sp);
  }

  /** Pops two words. */
  popLong(): bigint {
    return longInSlot(this.arena, this.drop(2) + Word.units);
  }

  /** Pushes two words. */
  pushDouble(value: number): void {
    const sp = this.roomFor(2);
    this.arena.f64[sp >> 1] = value;
    this.setField(StackField.sp, sp);
  }

  /** Pops two words. */
  popDouble(): number {
    return this.arena.f64[this.drop(2) >> 1];
  }

  /** The youngest frame. */
  get topFrame(): ZeroFrame | undefined {
    return ZeroFrame.at(new StackFrameStream(this));
  }

  /** Views of the frames from the youngest to the oldest. A `StackFrameStream` is cheaper. */
  *frames(): Generator<ZeroFrame, void, void> {
    for (const frame = new StackFrameStream(this); !frame.isDone; frame.next()) {
      yield ZeroFrame.at(frame)!;
    }
  }

  /** Removes the youngest frame with all that it owns: an InterpreterFrame's parameters go too. */
  popFrame(): void {
    const frame = new StackFrameStream(this);
    if (frame.isDone) throw new StackBoundsError('underflow');
    frame.next();
    this.setField(StackField.sp, frame.sp);
    this.setField(StackField.topFrame, frame.address);
  }

  /** Moves the contents to another block, which may overlap. Frame views are stale afterwards. */
  moveTo(base: Address, words: number): void {
    const { i32 } = this.arena;
    const { sp, top, topFrameAddress } = this;
    const distance = this.topOfBlock(base, words) - top;
    if (words < this.usedWords) throw new StackBoundsError('overflow');
    // A frame of an unknown type must stop the move before it has begun.
    for (const frame = new StackFrameStream(this); !frame.isDone;) frame.next();
    for (const frame = new StackFrameStream(this); !frame.isDone; frame.next()) {
      const { address } = frame;
      if (i32[address + FrameField.nextFrame] !== 0)
        i32[address + FrameField.nextFrame] += distance;
      if (!frame.isInterpreterFrame) continue;
      i32[address + FrameField.locals] += distance;
      i32[address + FrameField.stackBase] += distance;
    }
    i32.copyWithin(sp + distance, sp, top);
    this.setField(StackField.base, base);
    this.setField(StackField.top, top + distance);
    this.setField(StackField.sp, sp + distance);
    if (topFrameAddress !== 0) this.setField(StackField.topFrame, topFrameAddress + distance);
  }

  private get stackBase(): Address {
    const frame = this.topFrameAddress;
    return frame === 0 ? this.top : stackBaseOf(this.arena.i32, frame);
  }

  /** Where sp would stand. A push moves it last, since storing a value of the wrong type throws. */
  private roomFor(words: number): Address {
    const sp = this.sp - words * Word.units;
    if (sp < this.base) throw new StackBoundsError('overflow');
    return sp;
  }

  private topOfBlock(base: Address, words: number): Address {
    const end = this.arena.i32.length;
    checkWordAddress(base, end, 'base');
    checkCount(words, 'words');
    const top = base + words * Word.units;
    if (top > end) throw new RangeError(`the arena has no room for ${words} words at ${base}`);
    return top;
  }

  private setField(field: StackField, value: Address): void {
    this.arena.i32[this.address + field] = value;
  }
}
