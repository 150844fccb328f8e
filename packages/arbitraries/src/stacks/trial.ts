import type { ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { same } from '../same.js';
import { MAX_WORDS, Mover } from './mover.js';
import type { ValueStack } from './subjects.js';

/** Why an operation must be refused. */
export type Refusal = 'overflow' | 'underflow' | 'bad argument';

/** One operation on both the model and the stack. It does nothing where it has no meaning. */
export interface Step<T> {
  readonly text: string;
  run(trial: T): unknown;
}

/** What `action` throws, if anything. */
export function thrownBy(action: () => unknown): Error | undefined {
  try {
    action();
  } catch (error) {
    return error as Error;
  }
  return undefined;
}

/** A ZeroStack of any copy of its package, or of a subclass. */
export function isZeroStack(stack: object): stack is ZeroStack {
  return 'arena' in stack && 'topFrameAddress' in stack;
}

/**
 * The run of one command. By default fast-check makes at most ten commands, too few to fill a
 * stack, so a command is a series of steps, with a comparison after each.
 */
export abstract class Trial<Model extends { capacity: number }> {
  private readonly mover: Mover | undefined;

  constructor(
    readonly model: Model,
    readonly stack: ValueStack,
  ) {
    this.mover = isZeroStack(stack) ? new Mover(stack) : undefined;
  }

  /** How many words the model holds. */
  abstract get usedWords(): number;

  /** Fails unless the stack holds what the model does. */
  protected abstract compare(): void;

  /** Takes something off the top. */
  protected abstract shed(): void;

  /** Runs steps. A stack that has moved then returns to its block, so that no run leaks memory. */
  run(steps: readonly Step<this>[]): void {
    const { capacity } = this.model;
    try {
      for (const { text, run } of steps) this.step(text, () => run(this));
      while (this.usedWords > capacity) this.step('pop, so as to move back', () => this.shed());
      if (this.model.capacity !== capacity) this.step('move back', () => this.resize(capacity));
    } finally {
      this.mover?.dispose();
    }
  }

  /** Runs `action`, which must throw if there is a `refusal`. Returns whether it went through. */
  attempt(refusal: Refusal | false, action: () => unknown): boolean {
    if (!refusal) {
      action();
      return true;
    }
    const error = thrownBy(action);
    const expected = refusal === 'bad argument' ? 'a RangeError' : `a stack ${refusal}`;
    if (!error) throw new Error(`expected ${expected}`);
    // Only a ZeroStack need say which end it has met.
    const kind = 'kind' in error ? error.kind : 'bad argument';
    if (error instanceof RangeError && (!this.mover || kind === refusal)) return false;
    throw new Error(`expected ${expected}, but got ${error}`, { cause: error });
  }

  /** The refusal, if any, of an operation that takes `words` more words. */
  lacksRoom(words: number): Refusal | false {
    return this.usedWords + words > this.model.capacity && 'overflow';
  }

  resize(words: number): void {
    const mover = this.mover ?? this.stack;
    if (!mover.resize) return;
    const refusal = words < this.usedWords && 'overflow';
    if (this.attempt(refusal, () => mover.resize!(words))) this.model.capacity = words;
  }

  /** Fails unless the stack is as the model says. */
  check(): void {
    same(this.stack.availableWords, this.model.capacity - this.usedWords, 'the words available');
    this.mover?.check();
    this.compare();
  }

  private step(text: string, action: () => unknown): void {
    try {
      action();
      this.check();
    } catch (cause) {
      throw new Error(`${text}: ${cause instanceof Error ? cause.message : cause}`, { cause });
    }
  }
}

type AnyTrial = Trial<{ capacity: number }>;

/** Moves to a block with `spare` words free, as a thread does when its stack grows. */
export function move(spare: number): Step<AnyTrial> {
  return {
    text: `move with ${spare} words to spare`,
    run(trial) {
      const words = trial.usedWords + spare;
      if (words >= 0 && words <= MAX_WORDS) trial.resize(words);
    },
  };
}

/** The refusal, if any, of reaching `count` words deep when `limit` is the most that can be. */
export function outOfReach(count: number, limit: number): Refusal | false {
  if (!Number.isInteger(count) || count < 0) return 'bad argument';
  return count > limit && 'underflow';
}

/** One of several arbitraries, each as often as its weight says. It shrinks towards the first. */
export function weighted<T>(...choices: [weight: number, fc.Arbitrary<T>][]): fc.Arbitrary<T> {
  const options = choices.map(([weight, arbitrary]) => ({ weight, arbitrary }));
  return fc.oneof({ withCrossShrink: true }, ...options);
}

/** Up to `maxLength` items, whatever fast-check's default size is. */
export function upTo<T>(maxLength: number, item: fc.Arbitrary<T>): fc.Arbitrary<T[]> {
  return fc.array(item, { maxLength, size: 'max' });
}

/** A count or an index: mostly small, and now and then no such thing. */
export function counts(): fc.Arbitrary<number> {
  return weighted([12, fc.nat(3)], [3, fc.nat(8)], [1, fc.constantFrom(-1, 0.5, NaN)]);
}

/** Moves that leave the stack all but full, or roomy, or that it does not fit. */
export function moves(): fc.Arbitrary<Step<AnyTrial>> {
  return weighted([3, fc.integer({ min: -2, max: 8 })], [2, fc.nat(100)]).map(move);
}

/** A command of steps, which prints as they do. */
export function commandOf<Model extends { capacity: number }, Real, T extends Trial<Model>>(
  steps: readonly Step<T>[],
  newTrial: (model: Model, real: Real) => T,
): fc.Command<Model, Real> {
  return {
    check: () => steps.length > 0,
    run: (model, real) => newTrial(model, real).run(steps),
    toString: () => steps.map(({ text }) => text).join(),
  };
}
