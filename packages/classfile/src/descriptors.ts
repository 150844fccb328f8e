import { ClassFormatError } from './errors.js';

/** A method descriptor, split into field descriptors. `returns` may also be `V`. */
export interface MethodDescriptor {
  parameters: string[];
  returns: string;
}

/** The index just past the field descriptor that starts at `start`. */
function endOfType(descriptor: string, start: number): number {
  let at = start;
  while (descriptor[at] === '[') at++;
  if (descriptor[at] === 'L') {
    const semicolon = descriptor.indexOf(';', at);
    if (semicolon > at + 1) return semicolon + 1;
  } else if (at < descriptor.length && 'IZJBCDFS'.includes(descriptor[at])) {
    return at + 1;
  }
  throw illegal(descriptor, at);
}

function illegal(descriptor: string, at: number): ClassFormatError {
  return new ClassFormatError(`Illegal descriptor "${descriptor}"`, at);
}

/**
 * Splits a method descriptor (JVMS §4.3.3). The class names in it are not checked.
 * @throws ClassFormatError, with an offset into the descriptor, if it is malformed.
 */
export function parseMethodDescriptor(descriptor: string): MethodDescriptor {
  if (descriptor[0] !== '(') throw illegal(descriptor, 0);
  const parameters: string[] = [];
  let at = 1;
  while (descriptor[at] !== ')') {
    const end = endOfType(descriptor, at);
    parameters.push(descriptor.slice(at, end));
    at = end;
  }
  const returns = descriptor.slice(at + 1);
  if (returns !== 'V' && endOfType(descriptor, at + 1) !== descriptor.length) {
    throw illegal(descriptor, at + 1);
  }
  return { parameters, returns };
}

/** The slots that a method's parameters take, without the receiver. */
export function parameterSlots(descriptor: string): number {
  if (descriptor[0] !== '(') throw illegal(descriptor, 0);
  let slots = 0;
  for (let at = 1; descriptor[at] !== ')'; at = endOfType(descriptor, at)) {
    slots += slotsOf(descriptor[at]);
  }
  return slots;
}

/** The slots that a method's result takes. It reads from the end, as a class name may contain `)`. */
export function resultSlots(descriptor: string): number {
  const last = descriptor.length - 1;
  return descriptor[last - 1] === ')' ? slotsOf(descriptor[last]) : 1;
}

/** The slots that a value takes: 2 for `J` and `D`, 0 for `V`, otherwise 1. */
export function slotsOf(fieldDescriptor: string): number {
  if (fieldDescriptor === 'J' || fieldDescriptor === 'D') return 2;
  return fieldDescriptor === 'V' ? 0 : 1;
}

const primitiveNames: Partial<Record<string, string>> = {
  B: 'byte',
  C: 'char',
  D: 'double',
  F: 'float',
  I: 'int',
  J: 'long',
  S: 'short',
  V: 'void',
  Z: 'boolean',
};

/** A field descriptor as Java source spells it: `[Ljava/lang/String;` is `java.lang.String[]`. */
export function javaTypeName(fieldDescriptor: string): string {
  if (fieldDescriptor !== 'V' && endOfType(fieldDescriptor, 0) !== fieldDescriptor.length) {
    throw illegal(fieldDescriptor, 0);
  }
  let dimensions = 0;
  while (fieldDescriptor[dimensions] === '[') dimensions++;
  const element =
    primitiveNames[fieldDescriptor[dimensions]] ??
    fieldDescriptor.slice(dimensions + 1, -1).replaceAll('/', '.');
  return element + '[]'.repeat(dimensions);
}
