import { ArrayType, type Loadable, Op } from '@zerospot/classfile';
import type { JavaValue } from '@zerospot/interpreter';

// A type is a field descriptor.

export const OBJECT = 'Ljava/lang/Object;';
export const BOX = 'LBox;';
export const PRIMITIVES = ['I', 'J', 'F', 'D', 'Z', 'B', 'C', 'S'] as const;

/** The types of array elements. */
export const ELEMENTS: readonly string[] = [...PRIMITIVES, BOX, '[I', '[D'];

export const isReference = (type: string): boolean => type.length > 1;

/** What a value of this type is on the operand stack. */
export const stackTypeOf = (type: string): string => ('ZBCS'.includes(type) ? 'I' : type);

/** The name under which a reference type stands in the constant pool. */
export const classNameOf = (type: string): string => type.replace(/^L(.*);$/, '$1');

/** A value of a primitive type, as the assembler takes it. */
export function loadableOf(type: string, value: JavaValue): Loadable {
  if (type === 'F') return { float: value as number };
  return type === 'D' ? { double: value as number } : value;
}

/** The operand of newarray. */
export const arrayTypeOf = (type: string): ArrayType =>
  ArrayType.boolean + 'ZCFDBSIJ'.indexOf(type);

/** The array instructions come in the order of these letters. */
const elementOffset = (type: string): number =>
  'IJFDLBCS'.indexOf(type === 'Z' ? 'B' : isReference(type) ? 'L' : type);
export const arrayLoadOf = (type: string): Op => Op.iaload + elementOffset(type);
export const arrayStoreOf = (type: string): Op => Op.iastore + elementOffset(type);
