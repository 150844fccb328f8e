import { BasicType } from '@zerospot/arena/constants';
import type { ZeroStack } from '@zerospot/zero-stack';

/** A long is a bigint. Every other value is a number: a reference too, and a boolean is 0 or 1. */
export type JavaValue = number | bigint;

/** The type that a field descriptor, or `V`, stands for. */
export function basicTypeOf(descriptor: string): BasicType {
  switch (descriptor[0]) {
    case 'I':
      return BasicType.int;
    case 'Z':
      return BasicType.boolean;
    case 'V':
      return BasicType.void;
    case 'J':
      return BasicType.long;
    case 'B':
      return BasicType.byte;
    case 'C':
      return BasicType.char;
    case 'S':
      return BasicType.short;
    case 'F':
      return BasicType.float;
    case 'D':
      return BasicType.double;
    default:
      return BasicType.object;
  }
}

/** How many stack words a value takes. */
export function wordsOf(type: BasicType): number {
  if (type === BasicType.long || type === BasicType.double) return 2;
  return type === BasicType.void ? 0 : 1;
}

/** What ireturn makes of an int (JVMS §6.5). Other types stay as they are. */
export function narrow(type: BasicType, value: number): number {
  switch (type) {
    case BasicType.boolean:
      return value & 1;
    case BasicType.byte:
      return (value << 24) >> 24;
    case BasicType.char:
      return value & 0xffff;
    case BasicType.short:
      return (value << 16) >> 16;
    default:
      return value;
  }
}

/** Pushes a value of a Java type: two words for a long or a double, and otherwise one. */
export function pushValue(stack: ZeroStack, type: BasicType, value: JavaValue): void {
  if (type === BasicType.long) stack.pushLong(value as bigint);
  else if (type === BasicType.double) stack.pushDouble(value as number);
  else if (type === BasicType.float) stack.pushFloat(value as number);
  else stack.push(value as number);
}

const popInt = (stack: ZeroStack): number => stack.pop();

/** For each type, what takes a result of that type off the stack. */
export const resultHandlers: Readonly<
  Record<BasicType, (stack: ZeroStack) => JavaValue | undefined>
> = {
  [BasicType.boolean]: popInt,
  [BasicType.char]: popInt,
  [BasicType.byte]: popInt,
  [BasicType.short]: popInt,
  [BasicType.int]: popInt,
  [BasicType.object]: popInt,
  [BasicType.long]: (stack) => stack.popLong(),
  [BasicType.float]: (stack) => stack.popFloat(),
  [BasicType.double]: (stack) => stack.popDouble(),
  [BasicType.void]: () => undefined,
};

/** Takes a value, whose type is not void, off the stack. */
export function popValue(stack: ZeroStack, type: BasicType): JavaValue {
  return resultHandlers[type](stack)!;
}
