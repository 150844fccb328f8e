import { Arena, type Address } from '@zerospot/arena';
import { StackField } from '@zerospot/arena/constants';
import { FrameField, FrameType, Word } from './constants.js';
import { frameAt, type ZeroFrame } from './frames.js';

/** A push found no room, or a pop found no word. The stack is as it was before. */
export class StackBoundsError extends RangeError {
  override readonly name = 'StackBoundsError';

  constructor(readonly kind: 'overflow' | 'underflow') {
    super(`stack ${kind}`);
  }
}

/** A view of a stack of 8-byte words that grows downwards. All its state lies in the arena. */
export class ZeroStack {
  /** Views the stack whose `StackField`s lie at `address`. */
  constructor(
    readonly arena: Arena,
    readonly address: Address,
  ) {}

  /** Makes an empty stack, by default in an arena of its own. */
  static create(words: number, arena: Arena = new Arena()): ZeroStack {
    const address = arena.malloc.allocate(StackField.size + words * Word.units);
    if (address === 0) throw new RangeError(`the arena has no room for ${words} words`);
    const stack = new ZeroStack(arena, address);
    stack.setUp(address + StackField.size, words);
    return stack;
  }

  /** Starts afresh in the block of `words` words at `base`. */
  setUp(base: Address, words: number): void {
    this.base = base;
    this.sp = this.arena.i32[this.address + StackField.top] = base + words * Word.units;
    this.topFrameAddress = 0;
  }

  /** The lowest usable word. */
  get base(): Address {
    return this.arena.i32[this.address + StackField.base];
  }

  set base(base: Address) {
    this.arena.i32[this.address + StackField.base] = base;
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
    this.arena.i32[this.address + StackField.sp] = sp;
  }

  get topFrameAddress(): Address {
    return this.arena.i32[this.address + StackField.topFrame];
  }

  set topFrameAddress(frame: Address) {
    this.arena.i32[this.address + StackField.topFrame] = frame;
  }

  get totalWords(): number {
    return (this.top - this.base) / Word.units;
  }

  get availableWords(): number {
    return (this.sp - this.base) / Word.units;
  }

  get usedWords(): number {
    return (this.top - this.sp) / Word.units;
  }

  /** Takes `words` words without writing them, and returns the new sp. */
  alloc(words: number): Address {
    const sp = this.sp - words * Word.units;
    if (sp < this.base) throw new StackBoundsError('overflow');
    return (this.sp = sp);
  }

  /** Gives back `words` words, and returns the old sp. */
  drop(words: number): Address {
    const { sp } = this;
    if (sp + words * Word.units > this.top) throw new StackBoundsError('underflow');
    this.sp = sp + words * Word.units;
    return sp;
  }

  /** Pushes an int, a reference or the bits of a float. */
  push(value: number): void {
    this.arena.i32[this.alloc(1)] = value;
  }

  pop(): number {
    return this.arena.i32[this.drop(1)];
  }

  /** The word that has `depth` words on top of it. */
  peek(depth: number = 0): number {
    if (depth < 0 || depth >= this.usedWords) throw new StackBoundsError('underflow');
    return this.arena.i32[this.sp + depth * Word.units];
  }

  pushFloat(value: number): void {
    this.arena.f32[this.alloc(1)] = value;
  }

  popFloat(): number {
    return this.arena.f32[this.drop(1)];
  }

  pushLong(value: bigint): void {
    this.arena.i64[this.alloc(2) >> 1] = value;
  }

  popLong(): bigint {
    return this.arena.i64[this.drop(2) >> 1];
  }

  pushDouble(value: number): void {
    this.arena.f64[this.alloc(2) >> 1] = value;
  }

  popDouble(): number {
    return this.arena.f64[this.drop(2) >> 1];
  }

  /** The youngest frame. */
  get topFrame(): ZeroFrame | undefined {
    return frameAt(this, this.topFrameAddress, this.sp);
  }

  /** Walks the frames from the youngest to the oldest. */
  *frames(): Generator<ZeroFrame, void, void> {
    for (let frame = this.topFrame; frame; frame = frame.next) yield frame;
  }

  /** Removes the youngest frame with all that it owns: an InterpreterFrame's parameters go too. */
  popFrame(): void {
    const { i32 } = this.arena;
    const frame = this.topFrameAddress;
    if (frame === 0) throw new StackBoundsError('underflow');
    const isInterpreted = i32[frame + FrameField.frameType] === FrameType.interpreter;
    this.sp = (isInterpreted ? i32[frame + FrameField.locals] : frame) + Word.units;
    this.topFrameAddress = i32[frame + FrameField.nextFrame];
  }

  /** Moves the contents to another block. Frame views made before are stale afterwards. */
  moveTo(base: Address, words: number): void {
    if (words < this.usedWords) throw new StackBoundsError('overflow');
    const { i32 } = this.arena;
    const { sp, top } = this;
    const distance = base + words * Word.units - top;
    i32.copyWithin(sp + distance, sp, top);
    this.base = base;
    this.sp = sp + distance;
    i32[this.address + StackField.top] = top + distance;
    for (let link = this.address + StackField.topFrame; i32[link] !== 0;) {
      const frame = (i32[link] += distance);
      if (i32[frame + FrameField.frameType] === FrameType.interpreter) {
        i32[frame + FrameField.locals] += distance;
        i32[frame + FrameField.stackBase] += distance;
      }
      link = frame + FrameField.nextFrame;
    }
  }
}
