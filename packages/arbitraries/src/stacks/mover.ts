import type { Address } from '@zerospot/arena';
import { StackField } from '@zerospot/arena/constants';
import type { ZeroStack } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import { same } from '../same.js';

/** The most words that a move asks for. */
export const MAX_WORDS = 1024;

/** Where a block may end, in words into the scratch memory. Most moves overlap, up or down. */
const TOPS = [MAX_WORDS + 1, MAX_WORDS + 2, MAX_WORDS + 5, 2 * MAX_WORDS + 7];
const SCRATCH_UNITS = (2 * MAX_WORDS + 8) * Word.units;
const POISON = 0x0badf00d;

/** Moves a ZeroStack about in scratch memory, and back to its own block. */
export class Mover {
  private readonly homeBase: Address;
  private readonly homeWords: number;
  private scratch: Address = 0;
  private moves = 0;
  private base: Address;
  private top: Address;

  constructor(private readonly stack: ZeroStack) {
    this.homeBase = this.base = stack.base;
    this.homeWords = stack.totalWords;
    this.top = stack.top;
    // `ZeroStack.create` puts the words just after the fields, in one block.
    const size = stack.arena.malloc.sizeOf(stack.address) ?? Infinity;
    if (this.base === stack.address + StackField.size && this.top > stack.address + size) {
      throw new Error('the stack is larger than its block');
    }
  }

  /** A block of the first size is the stack's own. */
  resize(words: number): void {
    const { stack, top: oldTop } = this;
    const { arena, sp: oldSp } = stack;
    const isHome = words === this.homeWords;
    const base = isHome ? this.homeBase : this.scratchTop(words) - words * Word.units;
    const top = base + words * Word.units;
    stack.moveTo(base, words);
    this.base = base;
    this.top = top;
    // An address that the move forgot must not go on finding the old words.
    for (let unit = oldSp; unit < oldTop; unit++) {
      if (unit >= top || unit < top - (oldTop - oldSp)) arena.i32[unit] = POISON;
    }
    if (!isHome) arena.i32[base - Word.units] = arena.i32[top] = POISON;
  }

  /** Fails unless the stack is where it was put, and has written nothing beside its block. */
  check(): void {
    const { stack, base, top } = this;
    same(stack.base, base, 'the base');
    same(stack.top, top, 'the top');
    same(stack.totalWords, (top - base) / Word.units, 'totalWords');
    same(stack.usedWords, stack.totalWords - stack.availableWords, 'usedWords');
    same(stack.sp, top - stack.usedWords * Word.units, 'sp');
    if (base === this.homeBase) return;
    same(stack.arena.i32[base - Word.units], POISON, 'the word below the stack');
    same(stack.arena.i32[top], POISON, 'the word above the stack');
  }

  dispose(): void {
    if (this.scratch !== 0) this.stack.arena.malloc.free(this.scratch);
  }

  private scratchTop(words: number): Address {
    this.scratch ||= this.stack.arena.malloc.allocate(SCRATCH_UNITS);
    if (this.scratch === 0) throw new Error('the arena is full: use a new one now and then');
    return this.scratch + TOPS[(words + this.moves++) % TOPS.length] * Word.units;
  }
}
