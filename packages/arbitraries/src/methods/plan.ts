import { Global } from '@zerospot/arena/constants';
import fc from 'fast-check';
import type { Family, Operation } from '../operations.js';

// Every plan assembles to methods that verify. So shrinking may drop any step and lower any seed, and
// what is left is still a test.

/** What a step does. A `Family` stands for one of its instructions. */
export type StepKind =
  | Exclude<Family, 'branches'>
  | 'construct'
  | 'multianewarray'
  | 'mask'
  | 'invoke'
  | 'keep'
  | 'if'
  | 'ternary'
  | 'loop'
  | 'switch'
  | 'try'
  | 'synchronized'
  | 'subroutine'
  | 'exit';

export interface Step {
  readonly kind: StepKind;
  /** Which instruction or form of that kind. */
  readonly which: number;
  /** Decides all else, such as where the operands come from. With 0, each choice is the first. */
  readonly seed: number;
  /** The arms or bodies, of which missing ones are empty. */
  readonly blocks: readonly (readonly Step[])[];
  /**
   * The instruction, once it has been chosen to suit the stack. It is kept, so that dropping the steps
   * before this one does not change what this one does.
   */
  operation?: Operation;
}

export interface MethodPlan {
  readonly steps: readonly Step[];
  /** Decides the result type and the like. */
  readonly seed: number;
}

export interface ProgramPlan {
  readonly methods: readonly MethodPlan[];
  /** A seed for each set of arguments. */
  readonly runs: readonly number[];
  /** How many fields and virtual methods lie before Box's own. */
  readonly padding: number;
}

export interface PlanSizes {
  readonly maxMethods: number;
  readonly maxSteps: number;
  readonly maxDepth: number;
}

const SIMPLE: Partial<Record<StepKind, number>> = {
  arithmetic: 24,
  constants: 2,
  loads: 5,
  stores: 6,
  increments: 2,
  elements: 8,
  fields: 8,
  typeChecks: 1,
  calls: 4,
  shuffles: 8,
  construct: 1,
  multianewarray: 1,
  mask: 1,
  invoke: 3,
  keep: 3,
};

const COMPOUND: Partial<Record<StepKind, number>> = {
  if: 4,
  ternary: 2,
  loop: 3,
  switch: 2,
  try: 5,
  synchronized: 1,
  subroutine: 1,
  exit: 1,
};

const kindsOf = (weights: Partial<Record<StepKind, number>>): StepKind[] =>
  Object.entries(weights).flatMap(([kind, weight]) =>
    Array<StepKind>(weight).fill(kind as StepKind),
  );

/** The list without its halves, then without its quarters, and so on down to single items. */
function* shorter<T>(list: readonly T[], least: number = 0): Generator<readonly T[]> {
  for (let size = list.length - least; size > 0; size >>= 1) {
    for (let start = 0; start < list.length; start += size) yield list.toSpliced(start, size);
  }
}

function* withOneChanged<T>(
  list: readonly T[],
  change: (item: T) => Iterable<T>,
): Generator<readonly T[]> {
  for (const [index, item] of list.entries())
    for (const changed of change(item)) yield list.with(index, changed);
}

const lowerSeeds = (seed: number): number[] => [0, 1, 2, 3].filter((each) => each < seed);

function* simplerSteps(steps: readonly Step[]): Generator<readonly Step[]> {
  yield* shorter(steps);
  for (const [index, { blocks }] of steps.entries()) {
    if (blocks.length > 0) yield steps.toSpliced(index, 1, ...blocks.flat());
  }
  yield* withOneChanged(steps, function* (step) {
    for (const blocks of withOneChanged(step.blocks, simplerSteps)) yield { ...step, blocks };
    for (const seed of lowerSeeds(step.seed)) yield { ...step, seed };
  });
}

function* simplerPlans(plan: ProgramPlan): Generator<ProgramPlan> {
  const { methods, runs, padding } = plan;
  if (padding > 0) yield { ...plan, padding: 0 };
  for (const fewer of shorter(methods, 1)) yield { ...plan, methods: fewer };
  for (const fewer of shorter(runs, 1)) yield { ...plan, runs: fewer };
  const simplerMethods = withOneChanged(methods, function* ({ steps, seed }) {
    if (seed !== 0) yield { steps, seed: 0 };
    for (const simpler of simplerSteps(steps)) yield { steps: simpler, seed };
  });
  for (const simpler of simplerMethods) yield { ...plan, methods: simpler };
  for (const lower of withOneChanged(runs, lowerSeeds)) yield { ...plan, runs: lower };
}

/**
 * fast-check's combinators would halve each seed some twenty times, to no purpose, and cannot put a
 * structure's body in its place.
 */
export class PlanArbitrary extends fc.Arbitrary<ProgramPlan> {
  private readonly simple = kindsOf(SIMPLE);
  private readonly compound: StepKind[];

  constructor(
    private readonly sizes: PlanSizes,
    hasSubroutines: boolean,
  ) {
    super();
    this.compound = kindsOf(COMPOUND).filter((kind) => hasSubroutines || kind !== 'subroutine');
  }

  generate(random: fc.Random): fc.Value<ProgramPlan> {
    const { maxMethods, maxSteps, maxDepth } = this.sizes;
    const seed = (): number => random.nextInt(0, 2 ** 30 - 1);
    const some = <T>(least: number, most: number, make: () => T): T[] =>
      Array.from({ length: random.nextInt(least, most) }, make);
    const block = (depth: number, most: number): Step[] =>
      some(0, most, () => {
        const isCompound = depth > 0 && random.nextInt(0, 4) === 0;
        const kinds = isCompound ? this.compound : this.simple;
        const blocks = isCompound
          ? some(1, 3, () => block(depth - 1, Math.ceil(most / 3) + 1))
          : [];
        return { kind: kinds[seed() % kinds.length], which: seed(), seed: seed(), blocks };
      });
    const methods = some(1, maxMethods, () => ({ steps: block(maxDepth, maxSteps), seed: seed() }));
    const runs = some(1, 3, seed);
    // Box's members then lie about where the null page ends, and null stops reading as zeros.
    const padding = random.nextInt(0, 7) === 0 ? Global.parallel - random.nextInt(0, 63) : 0;
    return new fc.Value({ methods, runs, padding }, undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is ProgramPlan {
    return false;
  }

  shrink(plan: ProgramPlan): fc.Stream<fc.Value<ProgramPlan>> {
    return fc.stream(simplerPlans(plan)).map((simpler) => new fc.Value(simpler, undefined));
  }
}

/** A stream of choices that a seed fixes. */
export function chooser(seed: number): <T>(choices: readonly T[]) => T {
  let state = seed;
  return (choices) => {
    // A bijection that keeps 0, so that the simplest seed makes the simplest choices.
    state = Math.imul(state ^ (state >>> 15), 0x2c1b_3c6d);
    state = Math.imul(state ^ (state >>> 12), 0x297a_2d39);
    return choices[(state >>> 8) % choices.length];
  };
}
