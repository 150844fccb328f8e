// The values at which arithmetic and conversions change their behaviour.

export const intEdges: readonly number[] = [
  ...[0, 1, -1, 2, -2, 7, -7, 31, 32, 33, 63, 64, 127, 128, -129, 255, 256, 0x7fff, 0x8000],
  ...[0xffff, 0x10000, 0x100_0001, 0x1234_5678, -0x4000_0001, 2 ** 31 - 1, -(2 ** 31)],
];

export const longEdges: readonly bigint[] = [
  ...[0n, 1n, -1n, 2n, 7n, -7n, 2n ** 31n - 1n, 2n ** 31n, -(2n ** 31n), -(2n ** 31n) - 1n],
  ...[2n ** 32n - 1n, 2n ** 32n, -(2n ** 32n), 2n ** 53n + 1n, 0x1234_5678_9abc_def0n],
  // Rounded first to a double and then to a float, these two would come out wrong.
  ...[2n ** 60n + 2n ** 36n + 1n, -(2n ** 60n + 3n * 2n ** 36n - 1n), 2n ** 63n - 1n, -(2n ** 63n)],
];

export const doubleEdges: readonly number[] = [
  ...[0, -0, 1, -1, 2, 0.1, -0.5, 5.5, -7.25, NaN, Infinity, -Infinity],
  ...[2 ** 31 - 0.5, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1, 2 ** 32 + 1, -(2 ** 53) + 1],
  ...[2 ** 63 - 1024, 2 ** 63, -(2 ** 63), -1e19, 1.5e-45, 3.4e38],
  ...[Number.MIN_VALUE, Number.MAX_VALUE],
];

export const floatEdges: readonly number[] = doubleEdges.slice(0, -2).map(Math.fround);

export const edgesOf = (type: string): readonly (number | bigint)[] =>
  ({ J: longEdges, F: floatEdges, D: doubleEdges })[type] ?? intEdges;
