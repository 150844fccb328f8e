import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fusedMultiplyAdd } from '../src/math.js';

test.each([
  [0.1, 10, -1, 2 ** -54],
  [Number.MAX_VALUE, 2, -Number.MAX_VALUE, Number.MAX_VALUE],
  [Number.MAX_VALUE, 2, -Infinity, -Infinity],
  [Number.MIN_VALUE, 0.5, Number.MIN_VALUE, 2 * Number.MIN_VALUE],
  [Number.MIN_VALUE, -0.25, 0, -0],
  [-0, 1, 0, 0],
  [-0, 1, -0, -0],
  [Infinity, 0, 1, NaN],
])('fma(%d, %d, %d) is %d', (a, b, c, expected) => {
  expect(fusedMultiplyAdd(a, b, c)).toBe(expected);
});

test('fma of integers is the exact result, rounded once', () => {
  const integer = fc.maxSafeInteger();
  fc.assert(
    fc.property(integer, integer, integer, (a, b, c) => {
      expect(fusedMultiplyAdd(a, b, c) + 0).toBe(Number(BigInt(a) * BigInt(b) + BigInt(c)));
    }),
  );
});
