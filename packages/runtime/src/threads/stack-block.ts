import type { Address, Arena } from '@zerospot/arena';
import { MethodField, StackField } from '@zerospot/arena/constants';
import { StackFrameStream, ZeroStack } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';

const INITIAL_STACK_WORDS = 512;
/** A smaller stack is not worth trimming while it is in use. */
const TRIMMED_STACK_WORDS = 4096;
const MINIMUM_STACK_WORDS = 8192;
const MAXIMUM_STACK_WORDS = 2 ** 24;
/** Below the stack's base: room to construct a StackOverflowError. */
const RESERVED_WORDS = 256;

/** How large a thread's stack starts, and how large it may grow. */
export interface StackSize {
  readonly initialWords: number;
  readonly maximumWords: number;
  /** A stack of fewer words than this has no reserved zone. */
  readonly guardedWords?: number;
}

/** A stack that starts small, so that thousands fit, and doubles up to about `bytes`. */
export function growingStack(bytes: number): StackSize {
  const words = Math.min(Math.max(Math.floor(bytes / 8), MINIMUM_STACK_WORDS), MAXIMUM_STACK_WORDS);
  return { initialWords: INITIAL_STACK_WORDS, maximumWords: words };
}

/** A stack that has room for exactly `words` words from the start. */
export function fixedStack(words: number): StackSize {
  return { initialWords: words + RESERVED_WORDS, maximumWords: words + RESERVED_WORDS };
}

/** Where the blocks come from. */
export interface StackAllocator {
  /** Gives 0 if there is no room. */
  allocate(units: number): Address;
  free(address: Address, units: number): void;
}

const powerOfTwoAbove = (words: number): number => 2 ** (32 - Math.clz32(words - 1));
const unitsOf = (words: number): number => StackField.size + words * Word.units;

/**
 * The memory of one ZeroStack. While the stack runs, its `StackField`s lie in its thread's record,
 * and the methods here take that view. At other times they lie at the head of the block.
 *
 *   address → | StackFields | reserved zone | free words | frames |
 */
export class StackBlock {
  isReservedZoneOpen = false;

  private constructor(
    private readonly arena: Arena,
    private readonly allocator: StackAllocator,
    private readonly size: StackSize,
    private address: Address,
    /** The reserved zone included. */
    public words: number,
  ) {}

  /** An empty stack that is not running, or undefined if there is no room. */
  static allocate(
    arena: Arena,
    size: StackSize,
    allocator: StackAllocator = arena.malloc,
  ): StackBlock | undefined {
    const words = size.initialWords;
    const address = allocator.allocate(unitsOf(words));
    if (address === 0) return undefined;
    const block = new StackBlock(arena, allocator, size, address, words);
    const stack = block.suspended;
    stack.setUp(address + StackField.size, words);
    block.setReservedZone(stack, false);
    return block;
  }

  /** A view of the stack, for as long as it is not running. */
  get suspended(): ZeroStack {
    return new ZeroStack(this.arena, this.address);
  }

  /** Takes the stack out of the record in which it has been running. */
  saveFrom(record: Address): void {
    this.copyFields(record, this.address);
  }

  loadInto(record: Address): void {
    this.copyFields(this.address, record);
  }

  setReservedZone(stack: ZeroStack, isOpen: boolean): void {
    this.isReservedZoneOpen = isOpen;
    stack.base = this.address + StackField.size + this.reservedWordsOf(this.words) * Word.units;
  }

  /** Moves the stack to a block that has `freeWords` to spare. False if there is none. */
  resize(stack: ZeroStack, freeWords: number): boolean {
    let needed = stack.usedWords + freeWords;
    needed += this.reservedWordsOf(powerOfTwoAbove(needed));
    const words = Math.min(powerOfTwoAbove(needed), this.size.maximumWords);
    return needed <= words && this.move(stack, words);
  }

  /** Moves to a smaller block if most of this one is unused, so that others can have the room. */
  trim(stack: ZeroStack): void {
    if (this.words < TRIMMED_STACK_WORDS || stack.usedWords > this.words / 8) return;
    const freeWords = this.promisedWords(stack) + INITIAL_STACK_WORDS;
    if (stack.usedWords + freeWords <= this.words / 2) this.resize(stack, freeWords);
  }

  /** Moves a stack that is not running to a block that has no room for a further call. */
  shrinkToFit(): void {
    const stack = this.suspended;
    if (stack.usedWords > 0.75 * this.words) return;
    const needed = stack.usedWords + this.promisedWords(stack);
    const words = needed + this.reservedWordsOf(needed);
    if (words < this.words) this.move(stack, words);
  }

  free(): void {
    this.allocator.free(this.address, unitsOf(this.words));
  }

  private reservedWordsOf(words: number): number {
    return this.isReservedZoneOpen || words < (this.size.guardedWords ?? 0) ? 0 : RESERVED_WORDS;
  }

  /** Each method was promised room for its operands when it was entered. */
  private promisedWords(stack: ZeroStack): number {
    let units = 0;
    for (const frame = new StackFrameStream(stack); !frame.isDone; frame.next()) {
      if (!frame.isInterpreterFrame) continue;
      units = Math.max(units, this.arena.i32[frame.method + MethodField.frameUnits]);
    }
    return units / Word.units;
  }

  private move(stack: ZeroStack, words: number): boolean {
    const address = this.allocator.allocate(unitsOf(words));
    if (address === 0) return false;
    stack.moveTo(address + StackField.size, words);
    stack.base += this.reservedWordsOf(words) * Word.units;
    this.copyFields(stack.address, address);
    this.free();
    this.address = address;
    this.words = words;
    return true;
  }

  private copyFields(from: Address, to: Address): void {
    const { i32 } = this.arena;
    for (let field = 0; field < StackField.size; field++) i32[to + field] = i32[from + field];
  }
}
