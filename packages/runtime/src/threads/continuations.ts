import type { Ref } from '@zerospot/arena';
import { StackChunkField } from '@zerospot/arena/constants';
import type { ZeroStack } from '@zerospot/zero-stack';
import type { Universe } from '../oops/universe.js';
import { Continuation, type ContinuationEntry } from './continuation.js';
import { growingStack, StackBlock, type StackSize } from './stack-block.js';
import { StackPool } from './stack-pool.js';

/** Threads have lower ids: the arena has no room for so many. */
const FIRST_ID = 2 ** 20;

/** Most tasks never outgrow this. */
const INITIAL_WORDS = 1024;
const GUARDED_WORDS = 4096;

/** So many stacks keep their spare room, since one that soon runs again would only have to grow. */
const ROOMY_STACKS = 2048;

/** Stacks of this many words in all do not yet ask for a full collection: 32 MiB. */
const LEAST_THRESHOLD_WORDS = 2 ** 22;

/** The continuations that have begun and have not ended. An object, its *chunk*, stands for each. */
export class Continuations {
  /** Those that have run so lately that they may refer to young objects. */
  recent: Continuation[] = [];
  /** By id, from FIRST_ID. */
  private readonly table: (Continuation | undefined)[] = [];
  private readonly freeIds: number[] = [];
  /** Those that have yielded with room to spare, in a ring. One that is pushed out is shrunk. */
  private readonly roomy: (Continuation | undefined)[] = [];
  private nextRoomy = 0;
  private readonly stackSize: StackSize;
  private readonly pool: StackPool;
  /** The size of their stacks, each as it was when it last yielded. */
  private words = 0;
  private thresholdWords = LEAST_THRESHOLD_WORDS;

  constructor(private readonly vm: Universe) {
    this.pool = new StackPool(vm.arena);
    const { maximumWords } = growingStack(vm.flags.stackBytes);
    this.stackSize = { initialWords: INITIAL_WORDS, maximumWords, guardedWords: GUARDED_WORDS };
  }

  get count(): number {
    return this.table.length - this.freeIds.length;
  }

  /** Whether stacks have grown so much that a full collection should look for dead ones. */
  get isOverThreshold(): boolean {
    return this.words > this.thresholdWords;
  }

  /**
   * Makes one that lives as long as `chunk`, whose class must have `KlassFlag.stackChunk`. Undefined
   * if there is no room for its stack.
   */
  create(chunk: Ref, entry: ContinuationEntry): Continuation | undefined {
    const block = StackBlock.allocate(this.vm.arena, this.stackSize, this.pool);
    if (!block) return undefined;
    const id = this.freeIds.pop() ?? FIRST_ID + this.table.length;
    this.vm.arena.i32[chunk + StackChunkField.continuation] = id;
    return (this.table[id - FIRST_ID] = new Continuation(id, entry, block));
  }

  /** The chunk must be dropped when its continuation has ended, since the id is used again. */
  of(chunk: Ref): Continuation | undefined {
    return this.withId(this.vm.arena.i32[chunk + StackChunkField.continuation]);
  }

  withId(id: number): Continuation | undefined {
    return id < FIRST_ID ? undefined : this.table[id - FIRST_ID];
  }

  forEach(visit: (continuation: Continuation) => void): void {
    for (const continuation of this.table) if (continuation) visit(continuation);
  }

  /** Called as a continuation is about to be unmounted, with the view of its running stack. */
  noteYield(continuation: Continuation, stack: ZeroStack): void {
    continuation.block.trim(stack);
    this.recount(continuation);
    if (continuation.roomyIndex < 0) this.addRoomy(continuation);
    if (this.isOverThreshold) this.vm.heap.collectionRequested = true;
    if (continuation.collectionsSinceRun < 0) this.recent.push(continuation);
    continuation.collectionsSinceRun = 0;
  }

  /** Frees one that is not mounted. */
  remove(continuation: Continuation): void {
    this.words -= continuation.countedWords;
    continuation.collectionsSinceRun = -1;
    if (continuation.roomyIndex >= 0) this.roomy[continuation.roomyIndex] = undefined;
    continuation.block.free();
    this.table[continuation.id - FIRST_ID] = undefined;
    this.freeIds.push(continuation.id);
  }

  /** Called after a full collection. */
  resetThreshold(): void {
    this.thresholdWords = Math.max(2 * this.words, LEAST_THRESHOLD_WORDS);
  }

  private addRoomy(continuation: Continuation): void {
    const oldest = this.roomy[this.nextRoomy];
    if (oldest) {
      oldest.roomyIndex = -1;
      if (!oldest.carrier) oldest.block.shrinkToFit();
      this.recount(oldest);
    }
    this.roomy[(continuation.roomyIndex = this.nextRoomy)] = continuation;
    this.nextRoomy = (this.nextRoomy + 1) % ROOMY_STACKS;
  }

  private recount(continuation: Continuation): void {
    this.words += continuation.block.words - continuation.countedWords;
    continuation.countedWords = continuation.block.words;
  }
}
