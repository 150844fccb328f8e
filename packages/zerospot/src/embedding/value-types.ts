import { BasicType } from '@zerospot/arena/constants';
import type { PrimitiveArray } from './api.js';

/** The class that boxes each primitive type. */
export const BOXES: Partial<Record<BasicType, string>> = {
  [BasicType.boolean]: 'java/lang/Boolean',
  [BasicType.char]: 'java/lang/Character',
  [BasicType.byte]: 'java/lang/Byte',
  [BasicType.short]: 'java/lang/Short',
  [BasicType.int]: 'java/lang/Integer',
  [BasicType.long]: 'java/lang/Long',
  [BasicType.float]: 'java/lang/Float',
  [BasicType.double]: 'java/lang/Double',
};

/** The typed array that has the same bytes as a Java array, by the type of the elements. */
export const TYPED_ARRAYS: Partial<Record<BasicType, new (length: number) => PrimitiveArray>> = {
  [BasicType.char]: Uint16Array,
  [BasicType.byte]: Int8Array,
  [BasicType.short]: Int16Array,
  [BasicType.int]: Int32Array,
  [BasicType.long]: BigInt64Array,
  [BasicType.float]: Float32Array,
  [BasicType.double]: Float64Array,
};

/** The element type of the Java array that a typed array stands for. */
export function elementTypeOf(value: unknown): BasicType | undefined {
  if (!ArrayBuffer.isView(value)) return undefined;
  // Unlike instanceof, the tag also knows the arrays of another realm, such as a test runner's.
  const tag = (value as PrimitiveArray | Uint8Array)[Symbol.toStringTag];
  if (tag === 'Uint8Array') return BasicType.byte;
  const entry = Object.entries(TYPED_ARRAYS).find(([, { name }]) => name === tag);
  return entry && Number(entry[0]);
}

/** The primitive types that can hold a value, the most natural first. Only a float may round. */
export function typesOf(value: unknown): BasicType[] {
  if (typeof value === 'boolean') return [BasicType.boolean];
  if (typeof value === 'string') return value.length === 1 ? [BasicType.char] : [];
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? [BasicType.long] : [];
  if (typeof value !== 'number') return [];

  const fitsIn = (bits: number): boolean => (value << (32 - bits)) >> (32 - bits) === value;
  const whole = fitsIn(32) ? [BasicType.int] : [];
  if (Number.isSafeInteger(value)) whole.push(BasicType.long);
  const fractional = [BasicType.double, BasicType.float];
  const types = Object.is(value, -0) ? [...fractional, ...whole] : [...whole, ...fractional];
  if (fitsIn(16)) types.push(BasicType.short);
  if (fitsIn(8)) types.push(BasicType.byte);
  return types;
}

/** What a JavaScript value that holds others is captured as. */
export type Container = unknown[] | Set<unknown> | Map<unknown, unknown>;

export function isContainer(value: unknown): value is Container {
  return Array.isArray(value) || value instanceof Set || value instanceof Map;
}
