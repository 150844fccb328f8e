import type { ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { same } from '../same.js';
import { command, expectRefusal, move } from './commands.js';

/** A value on a stack. A long or a double takes two words. */
export type StackValue =
  | { readonly type: 'int' | 'float' | 'double'; readonly value: number }
  | { readonly type: 'long'; readonly value: bigint };

/** What `stackCommands` expect of a ZeroStack. Start with its size in words, and no values. */
export interface StackModel {
  capacity: number;
  /** The top is last. */
  readonly values: StackValue[];
}

const wordsOf = (values: readonly StackValue[]): number =>
  values.reduce((words, { type }) => words + (type === 'long' || type === 'double' ? 2 : 1), 0);

function push(stack: ZeroStack, { type, value }: StackValue): void {
  if (type === 'long') stack.pushLong(value);
  else stack[({ int: 'push', float: 'pushFloat', double: 'pushDouble' } as const)[type]](value);
}

const POPS = { int: 'pop', float: 'popFloat', long: 'popLong', double: 'popDouble' } as const;

function checked(
  text: string,
  run: (model: StackModel, stack: ZeroStack) => void,
): fc.Command<StackModel, ZeroStack> {
  return command<StackModel>(text, (model, stack) => {
    run(model, stack);
    const used = wordsOf(model.values);
    same(
      [stack.usedWords, stack.availableWords],
      [used, model.capacity - used],
      'the words used and available',
    );
  });
}

/** Ints, floats, longs and doubles, with all their special values. */
export function stackValues(): fc.Arbitrary<StackValue> {
  return fc.oneof(
    fc.record({ type: fc.constant('int' as const), value: fc.integer() }),
    fc.record({ type: fc.constant('float' as const), value: fc.float() }),
    fc.record({
      type: fc.constant('long' as const),
      value: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    }),
    fc.record({ type: fc.constant('double' as const), value: fc.double() }),
  );
}

/** For `fc.commands`: pushes, pops, peeks and moves, which also run into both ends of the stack. */
export function stackCommands(): fc.Arbitrary<fc.Command<StackModel, ZeroStack>>[] {
  const pushes = stackValues().map((value) =>
    checked(`push ${value.type} ${fc.stringify(value.value)}`, ({ capacity, values }, stack) => {
      if (wordsOf([...values, value]) > capacity)
        return expectRefusal(stack, 'overflow', () => push(stack, value));
      push(stack, value);
      values.push(value);
    }),
  );
  const pop = checked('pop', ({ values }, stack) => {
    const top = values.pop();
    if (top === undefined) expectRefusal(stack, 'underflow', () => stack.pop());
    else same(stack[POPS[top.type]](), top.value, `the ${top.type} on top`);
  });
  const peeks = fc.nat(4).map((depth) =>
    checked(`peek under ${depth} values`, ({ values }, stack) => {
      const words = wordsOf(values.slice(Math.max(0, values.length - depth)));
      const found = values.at(-1 - depth);
      if (found === undefined) expectRefusal(stack, 'underflow', () => stack.peek(words));
      else if (found.type === 'int') same(stack.peek(words), found.value, 'the int');
    }),
  );
  const moves = fc
    .integer({ min: 1, max: 24 })
    .map((capacity) =>
      checked(`move to ${capacity} words`, (model, stack) =>
        move(model, stack, wordsOf(model.values), capacity),
      ),
    );
  // A second entry for pushes makes the stack tend to fill.
  return [pushes, pushes, fc.constant(pop), peeks, moves];
}
