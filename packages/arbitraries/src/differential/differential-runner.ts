import { type ClassInput, Harness, type Outcome } from '@zerospot/harness';
import type { InterpreterFactory, JavaValue } from '@zerospot/interpreter';
import { Lockstep, type Pace } from './lockstep.js';

/** A call of a static method, whose parameters are primitive. */
export type Call = readonly [signature: string, ...values: JavaValue[]];

/** Classes, and the calls to make in turn. */
export interface Program {
  readonly classes: readonly ClassInput[];
  readonly calls: readonly Call[];
}

/** For a `DifferentialRunner`. */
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
   * Makes the calls three times: in normal dispatch, again with the code now rewritten, and in single
   * steps. It compares the live slots of the frames, the statics and the heap as it goes. If anything
   * differs, it starts again and compares all of that after every instruction.
   *
   * @returns The outcome of each call, or undefined where it passed the limit.
   * @throws DivergenceError
   */
  run(program: Program): (Outcome | undefined)[] {
    this.left.reset(program.classes);
    try {
      return this.rounds(program, [PACE, PACE, 'step'], false)[0];
    } catch (error) {
      for (const pace of ['step', PACE] as const) {
        this.left.reset(program.classes, { verify: false });
        this.rounds(program, [pace, pace, pace], true);
      }
      throw error;
    }
  }

  /** Frees what the backends hold outside their arenas. */
  dispose(): void {
    this.left.dispose();
    this.right.dispose();
  }

  private rounds(
    { classes, calls }: Program,
    paces: readonly Pace[],
    isThorough: boolean,
  ): (Outcome | undefined)[][] {
    const { left, right, limit } = this;
    right.reset(classes, { verify: false });
    const lockstep = new Lockstep(left, right, { limit, isThorough });
    return paces.map((pace) =>
      calls.map(([signature, ...values]) => lockstep.call(signature, values, pace)),
    );
  }
}
