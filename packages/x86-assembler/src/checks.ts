// JavaScript can pass anything, and most wrong operands would encode as some other instruction.

/** Throws a TypeError that says what was given in place of what was `expected`. */
export function refuse(expected: string, given: unknown): never {
  throw new TypeError(`expected ${expected}, not ${show(given)}`);
}

function show(value: unknown): string {
  if (typeof value === 'string') return `the string '${value}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return String(value);
  return 'encoding' in value && 'name' in value
    ? String(value.name)
    : `this ${value.constructor?.name ?? 'object'}`;
}

/** For what follows an instruction's last operand. */
export function none(surplus: unknown): void {
  if (surplus !== undefined) refuse('no more operands', surplus);
}

/** A whole number from 0 to `max`. */
export function upTo(max: number, value: number, what: string): number {
  if (typeof value !== 'number') refuse(`a number as the ${what}`, value);
  if (Number.isInteger(value) && value >= 0 && value <= max) return value;
  throw new RangeError(`${what} ${value} is not a whole number from 0 to ${max}`);
}

/** A number that fits in so many bytes, as signed or as unsigned. */
export function fitting(bytes: number, value: number): number {
  if (typeof value !== 'number') refuse('a number', value);
  const unused = 32 - bytes * 8;
  if ((value << unused) >> unused === value || (value << unused) >>> unused === value) return value;
  throw new RangeError(`immediate ${value} does not fit in ${bytes * 8} bits`);
}

/** A number that the CPU will sign-extend from 32 bits. */
export function signed32(value: number, what: string): number {
  if (typeof value !== 'number') refuse(`a number as the ${what}`, value);
  if ((value | 0) === value) return value;
  throw new RangeError(`${what} ${value} is not a signed 32-bit integer`);
}

/** A bigint that fits in 64 bits, as signed or as unsigned. */
export function fitting64(value: bigint): bigint {
  if (typeof value !== 'bigint') refuse('a bigint', value);
  if (BigInt.asIntN(64, value) === value || BigInt.asUintN(64, value) === value) return value;
  throw new RangeError(`immediate ${value} does not fit in 64 bits`);
}
