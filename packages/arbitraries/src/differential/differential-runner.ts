import {
  type ClassInput,
  Harness,
  type InterpreterFactory,
  type JavaValue,
  type Outcome,
} from '@zerospot/interpreter';
import { DivergenceError, Lockstep } from './lockstep.js';

/** A call of a static method, whose parameters are primitive. */
export type Call = readonly [signature: string, ...values: JavaValue[]];

/** Classes, and the calls to make in turn. */
export interface Program {
  readonly classes: readonly ClassInput[];
  readonly calls: readonly Call[];
}

export interface DifferentialOptions {
  /** How many traps or single steps of each call are compared. The default is 10,000. */
  readonly limit?: number;
}

/** Ticks between comparisons in normal dispatch. An odd number moves the polls around a loop. */
const PACE = 7;

/** Runs programs on two backends side by side, and names the first bytecode where they differ. */
export class DifferentialRunner {
  private readonly left: Harness;
  private readonly right: Harness;
  private readonly limit: number;

  constructor(
    left: InterpreterFactory,
    right: InterpreterFactory,
    { limit = 10_000 }: DifferentialOptions = {},
  ) {
    if (!(limit >= 1)) throw new RangeError(`limit must be at least 1, not ${limit}`);
    this.limit = limit;
    this.left = new Harness(left);
    this.right = new Harness(right);
  }

  /**
   * Makes the calls in single steps, and then twice in normal dispatch: from a fresh start, and with
   * the code rewritten. After each step or trap it compares the live slots of all frames, the
   * statics and the heap.
   *
   * @returns The outcome of each call, or undefined where it passed the limit.
   * @throws DivergenceError
   */
  run({ classes, calls }: Program): (Outcome | undefined)[] {
    const callAll = (lockstep: Lockstep, pace: number | 'step'): (Outcome | undefined)[] =>
      calls.map(([signature, ...values]) => lockstep.call(signature, values, pace));
    callAll(this.restart(classes, true), 'step');
    const lockstep = this.restart(classes, false);
    const outcomes = callAll(lockstep, PACE);
    try {
      callAll(lockstep, PACE);
    } catch (error) {
      // The second round works on what the first has left, which single steps have not yet seen.
      if (!(error instanceof DivergenceError)) throw error;
      const again = this.restart(classes, false);
      for (let round = 0; round < 2; round++) callAll(again, 'step');
      throw error;
    }
    return outcomes;
  }

  /** Frees what the backends hold outside their arenas. */
  dispose(): void {
    this.left.dispose();
    this.right.dispose();
  }

  private restart(classes: readonly ClassInput[], verify: boolean): Lockstep {
    this.left.reset(classes, { verify });
    this.right.reset(classes, { verify: false });
    return new Lockstep(this.left, this.right, this.limit);
  }
}
