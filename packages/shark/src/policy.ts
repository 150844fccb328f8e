import type { CodeCache } from './code-cache.js';
import type { Task } from './compiler/compilation.js';
import { FULL_MATURITY } from './execution/heat.js';
import type { NMethod } from './nmethod.js';
import type { SharkOptions } from './options.js';
import { CodeCacheField, NMethodField } from './records.js';

const COMPILE_THRESHOLD = 6000;
const OPTIMIZE_THRESHOLD = 12_000;
const CODE_CACHE_BYTES = 384 << 20;

/** The interpreter's ticks between two samples. It is prime, so as not to keep step with a loop. */
const QUANTUM = 509;

/** The first compilation loads the compiler, and so waits for this many ticks. */
const FIRST_TICKS = 5_000_000;

const LARGEST_BATCH = 64;

/** Each module copies the table, so past this size even `compileAtOnce` lets methods wait for others. */
const MOST_SINGLE_SLOTS = 1000;

/** What is left of a method is compiled only if it has a loop or makes this many calls. */
const LEAST_CALLS = 2;

/** Of the ticks for which a method is profiled, how many make a branch or a call well known. */
const CONCLUSIVE_SHARE = 0.02;

/** After this many wrong guesses, code is compiled with none. */
const MOST_SPECULATIONS = 6;

/**
 * When to compile. It spends on a piece of code about what that has already cost by being slow, and
 * it looks at no clock, so that a run can be repeated.
 */
export class Policy {
  readonly threshold: number;
  readonly optimizeThreshold: number;
  readonly codeCacheBytes: number;
  /** Whether a fault of the compiler is fatal. Otherwise the method stays interpreted. */
  readonly isStrict: boolean;
  private readonly isEager: boolean;

  constructor(
    private readonly cache: CodeCache,
    options: SharkOptions,
  ) {
    this.isEager = options.compileAtOnce ?? false;
    // A comparison is there to try the compiler, and not to save time.
    const haste = options.lockstep ? 4 : 1;
    this.threshold = this.isEager
      ? 1
      : Math.max(1, options.compileThreshold ?? COMPILE_THRESHOLD / haste);
    this.optimizeThreshold =
      options.optimizeThreshold ?? (this.isEager ? 500 : OPTIMIZE_THRESHOLD / haste);
    this.codeCacheBytes = options.codeCacheBytes ?? CODE_CACHE_BYTES;
    cache.set(CodeCacheField.threshold, this.threshold);
    cache.set(CodeCacheField.quantum, Math.min(QUANTUM, this.threshold));
    // One who sets a threshold means it.
    const isPlain = this.isEager || options.lockstep || options.compileThreshold !== undefined;
    this.isStrict = this.isEager || !!options.deoptimizeALot || !!options.lockstep;
    cache.set(CodeCacheField.maturity, isPlain ? FULL_MATURITY : -FIRST_TICKS);
  }

  /** The heat that one in the queue may gather before it is worth a module. That grows with the table. */
  get patience(): number {
    const slots = this.cache.get(CodeCacheField.slotCount);
    return this.isEager ? 50 + 4 * slots : Math.ceil(this.threshold * (1 + slots / 2000));
  }

  /** The heat after which what cannot be compiled asks again. */
  get longPatience(): number {
    return this.isEager ? 5000 : Math.min(20 * this.threshold, 2 ** 30);
  }

  /** The same as `patience`, for one whose credit or tolerance has run out. */
  grace(field: NMethodField): number {
    const share = this.patience / this.threshold;
    if (this.isEager) return field === NMethodField.credit ? 100 : 1;
    return Math.ceil(share * (field === NMethodField.credit ? this.optimizeThreshold : 50));
  }

  /** Even where every method is compiled at once, not every place in it is. */
  mustProveHot({ bcp }: NMethod): boolean {
    return this.isEager && bcp !== 0;
  }

  /** An interpreter does the last steps of a method in less time than it takes to cross over. */
  isPointless({ bcp, data }: NMethod): boolean {
    if (bcp === 0 || this.isEager) return false;
    const { flow } = data;
    const index = flow.indexOf(bcp);
    return !flow.loopHeads.has(index) && flow.callsIn(flow.blocksFrom(index)) < LEAST_CALLS;
  }

  isUrgent({ bcp, record }: NMethod, queued: number): boolean {
    const isAtOnce = this.isEager && this.cache.get(CodeCacheField.slotCount) < MOST_SINGLE_SLOTS;
    return queued >= LARGEST_BATCH || (isAtOnce && bcp === 0 && record === 0);
  }

  /** A straight run with no call needs no profile, nor does what is left of a method that has one. */
  firstTier({ data, bcp }: NMethod): 1 | 2 {
    if (!data.hasBytecodes) return 2;
    if (bcp !== 0) return data.highestCount >= this.optimizeThreshold ? 2 : 1;
    const { flow } = data;
    return flow.leaders.indexOf(1, 1) === flow.length &&
      flow.callsIn(flow.blocks) === 0 &&
      flow.loopHeads.size === 0
      ? 2
      : 1;
  }

  taskFor({ data, bcp, monitors, tier, recompilations }: NMethod): Task {
    const speculates = tier === 2 && recompilations < MOST_SPECULATIONS;
    const conclusiveCount = speculates
      ? Math.ceil(this.optimizeThreshold * CONCLUSIVE_SHARE)
      : Infinity;
    return { data, bcp, monitors, tier, conclusiveCount };
  }

  /** How often code of so many nodes may leave for a wrong guess, before it is compiled again. */
  tolerance({ recompilations }: NMethod, size: number): number {
    return (this.isEager ? 1 : 20 + (size >> 2)) * 2 ** Math.min(recompilations, 14);
  }
}
