import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  ClassFormatError,
  javaTypeName,
  parameterSlots,
  parseMethodDescriptor,
} from '../src/index.js';

const fieldType = fc
  .tuple(fc.nat(2), fc.constantFrom(...'BCDFIJSZ', 'Ljava/lang/String;', 'LJ;', 'La)b;'))
  .map(([dimensions, element]) => '['.repeat(dimensions) + element);

test('a method descriptor splits into its parts', () => {
  fc.assert(
    fc.property(
      fc.array(fieldType),
      fc.oneof(fieldType, fc.constant('V')),
      (parameters, returns) => {
        const descriptor = `(${parameters.join('')})${returns}`;
        expect(parseMethodDescriptor(descriptor)).toEqual({ parameters, returns });
        const wide = parameters.filter((type) => type === 'J' || type === 'D');
        expect(parameterSlots(descriptor)).toBe(parameters.length + wide.length);
      },
    ),
  );
});

test.each(['', 'I', '(', '(I', '()', '(V)V', '(L;)V', '(La)V', '([)V', '()[V', '()II'])(
  '"%s" is refused',
  (descriptor) => {
    expect(() => parseMethodDescriptor(descriptor)).toThrow(ClassFormatError);
  },
);

test('types are named as in source', () => {
  expect(['V', '[[I', '[La/B$C;'].map(javaTypeName)).toEqual(['void', 'int[][]', 'a.B$C[]']);
});
