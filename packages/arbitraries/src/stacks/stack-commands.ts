import type { ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { same } from '../same.js';
import type { ValueStack } from './subjects.js';
import { commandOf, moves, type Step, Trial, upTo, weighted } from './trial.js';
import {
  expectPop,
  popValue,
  pushValue,
  type StackValue,
  stackValues,
  takes,
  textOf,
  wordsOf,
} from './values.js';

/** What `stackCommands` expect of a stack. Start with its size in words, and no values. */
export interface StackModel {
  capacity: number;
  /** The top is last. */
  readonly values: StackValue[];
}

const sizeOf = (values: readonly StackValue[]): number =>
  values.reduce((words, value) => words + wordsOf(value), 0);

class ValueTrial extends Trial<StackModel> {
  get usedWords(): number {
    return sizeOf(this.model.values);
  }

  /** Only an int can be read where it lies. Any other value is compared when it is popped. */
  protected compare(): void {
    if (!this.stack.peek) return;
    let depth = this.usedWords;
    for (const each of this.model.values) {
      depth -= wordsOf(each);
      if (each.type === 'int') same(this.stack.peek(depth), each.value, `peek(${depth})`);
    }
  }

  shed(): void {
    const top = this.model.values.pop();
    if (top) expectPop(this.stack, top);
    else this.attempt('underflow', () => this.stack.pop());
  }
}

const push = (value: StackValue): Step<ValueTrial> => ({
  text: `push ${textOf(value)}`,
  run(trial) {
    const { stack, model } = trial;
    if (!takes(stack, value)) return;
    if (trial.usedWords < wordsOf(value)) trial.attempt('underflow', () => popValue(stack, value));
    const refusal = trial.lacksRoom(wordsOf(value));
    if (trial.attempt(refusal, () => pushValue(stack, value))) model.values.push(value);
  },
});

const pop: Step<ValueTrial> = { text: 'pop', run: (trial) => trial.shed() };

const drop = (count: number): Step<ValueTrial> => ({
  text: `drop ${count} values`,
  run({ stack, model: { values } }) {
    stack.drop?.(sizeOf(values.splice(Math.max(0, values.length - count))));
  },
});

const dropAll: Step<ValueTrial> = {
  text: 'drop all',
  run({ stack, model }) {
    if (!stack.dropOperands) return;
    stack.dropOperands();
    model.values.length = 0;
  },
};

const reachTooFar: Step<ValueTrial> = {
  text: 'reach past the bottom',
  run(trial) {
    const { stack, usedWords } = trial;
    if (stack.peek) trial.attempt('underflow', () => stack.peek!(usedWords));
    if (stack.drop) trial.attempt('underflow', () => stack.drop!(usedWords + 1));
  },
};

/**
 * For `fc.commands`: series of pushes, pops, peeks and moves, which run into both ends of a stack
 * that has no frames.
 */
export function stackCommands(): fc.Arbitrary<fc.Command<StackModel, ZeroStack | ValueStack>>[] {
  const steps = (pushWeight: number, popWeight: number) =>
    weighted<Step<ValueTrial>>(
      [pushWeight, stackValues().map(push)],
      [popWeight, fc.constant(pop)],
      [3, moves()],
      [1, fc.nat(3).map(drop)],
      [1, fc.constantFrom(reachTooFar, dropAll)],
    );
  const newTrial = (model: StackModel, stack: ValueStack) => new ValueTrial(model, stack);
  return [steps(20, 5), steps(10, 15)].map((step) =>
    upTo(30, step).map((series) => commandOf(series, newTrial)),
  );
}
