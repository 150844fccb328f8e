/** A value, or an array of them, as a message spells it. */
export function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  if (typeof value === 'bigint') return `${value}L`;
  return Object.is(value, -0) ? '-0' : String(value);
}

function isIdentical(one: unknown, other: unknown): boolean {
  if (!Array.isArray(one) || !Array.isArray(other)) return Object.is(one, other);
  return one.length === other.length && one.every((each, index) => Object.is(each, other[index]));
}

/** Fails unless two values, or two arrays of them, are the same. NaN is NaN, and -0 is not 0. */
export function same(actual: unknown, expected: unknown, what: string): void {
  if (isIdentical(actual, expected) || show(actual) === show(expected)) return;
  throw new Error(`${what}: expected ${show(expected)}, but got ${show(actual)}`);
}
