import fc from 'fast-check';
import { doubleEdges, floatEdges, intEdges, longEdges } from '../edges.js';
import { same } from '../same.js';
import type { ValueStack } from './subjects.js';
import { weighted } from './trial.js';

/** A value on a stack. A long or a double takes two words. */
export type StackValue =
  | { readonly type: 'int' | 'float' | 'double'; readonly value: number }
  | { readonly type: 'long'; readonly value: bigint };

const SUFFIXES = { int: '', float: 'Float', long: 'Long', double: 'Double' } as const;

export const wordsOf = ({ type }: StackValue): number =>
  type === 'long' || type === 'double' ? 2 : 1;

export const textOf = ({ type, value }: StackValue): string => `${type} ${fc.stringify(value)}`;

/** Whether the stack has a push for values of this type. */
export function takes(stack: ValueStack, { type }: StackValue): boolean {
  return stack[`push${SUFFIXES[type]}`] !== undefined;
}

export function pushValue(stack: ValueStack, { type, value }: StackValue): void {
  stack[`push${SUFFIXES[type]}`]!(value as never);
}

export function popValue(stack: ValueStack, { type }: StackValue): number | bigint {
  return stack[`pop${SUFFIXES[type]}`]!();
}

export function expectPop(stack: ValueStack, top: StackValue): void {
  same(popValue(stack, top), top.value, `the ${top.type} on top`);
}

/** Within `fc.commands` fast-check does not favour the edges of a range by itself. */
function withEdges<T>(values: fc.Arbitrary<T>, edges: readonly T[]): fc.Arbitrary<T> {
  return weighted([2, values], [1, fc.constantFrom(...edges)]);
}

export const ints = (): fc.Arbitrary<number> => withEdges(fc.integer(), intEdges);

export const longs = (): fc.Arbitrary<bigint> =>
  withEdges(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), longEdges);

/** Ints, floats, longs and doubles, with all their special values. */
export function stackValues(): fc.Arbitrary<StackValue> {
  return weighted<StackValue>(
    [1, ints().map((value) => ({ type: 'int', value }))],
    [1, withEdges(fc.float(), floatEdges).map((value) => ({ type: 'float', value }))],
    [1, longs().map((value) => ({ type: 'long', value }))],
    [1, withEdges(fc.double(), doubleEdges).map((value) => ({ type: 'double', value }))],
  );
}
