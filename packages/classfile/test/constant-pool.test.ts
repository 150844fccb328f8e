import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  ClassBuilder,
  ClassFormatError,
  ConstantTag,
  decodeModifiedUtf8,
  encodeModifiedUtf8,
  parseClassFile,
  ReferenceKind,
} from '../src/index.js';

const anyText = fc.array(fc.nat(0xffff)).map((units) => String.fromCharCode(...units));
const anyLong = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);

test('values come back exactly', () => {
  fc.assert(
    fc.property(
      anyText,
      fc.integer(),
      anyLong,
      fc.float(),
      fc.double(),
      (text, int, long, float, double) => {
        const builder = new ClassBuilder('A');
        const indices = [text, int, long, { float }, { double }].map((each) =>
          builder.constant(each),
        );
        const { pool } = parseClassFile(builder.toBytes());
        const read = ['string', 'integer', 'long', 'float', 'double'].map((kind, at) =>
          pool[kind](indices[at]),
        );
        expect(read).toEqual([text, int, long, float, double]);
      },
    ),
  );
});

test('signalling NaNs keep their bits through get and set', () => {
  const builder = new ClassBuilder('A');
  const float = builder.constant({ floatBits: 0x7f800001 });
  const double = builder.constant({ doubleBits: 0x7ff0000000000001n });
  const { pool } = parseClassFile(builder.toBytes());
  for (const index of [float, double]) pool.set(index, pool.get(index));
  expect([pool.floatBits(float), pool.doubleBits(double)]).toEqual([
    0x7f800001,
    0x7ff0000000000001n,
  ]);
  pool.set(float, { ...pool.get(float), value: 2 });
  expect(pool.float(float)).toBe(2);
});

test('references are spelled out, and follow an edit', () => {
  const builder = new ClassBuilder('A');
  const { pool } = builder;
  const methodHandle = {
    referenceKind: ReferenceKind.getField,
    className: 'B',
    name: 'f',
    descriptor: 'I',
  };
  const index = builder.constant({ methodHandle });
  expect(pool.methodHandle(index)).toMatchObject({ ...methodHandle, tag: ConstantTag.fieldref });
  pool.set(pool.addUtf8('f'), { tag: ConstantTag.utf8, value: 'g' });
  expect(pool.methodHandle(index).name).toBe('g');
});

test('equal constants share an entry, but 0 and -0 do not', () => {
  const builder = new ClassBuilder('A');
  expect(builder.constant({ class: 'A' })).toBe(builder.file.thisClass);
  expect(builder.constant({ double: 0 })).not.toBe(builder.constant({ double: -0 }));
});

test('an index with no entry, or one of another kind, is a ClassFormatError', () => {
  const builder = new ClassBuilder('A');
  const long = builder.constant(1n);
  const { pool } = parseClassFile(builder.toBytes());
  for (const index of [0, -1, 0.5, NaN, long + 1, pool.count]) {
    expect(pool.tag(index)).toBe(ConstantTag.invalid);
    expect(() => pool.get(index)).toThrow(ClassFormatError);
  }
  for (const kind of ['utf8', 'className', 'double', 'memberReference', 'dynamic']) {
    expect(() => pool[kind](long)).toThrow(`Invalid constant pool index ${long}`);
  }
});

test('what does not fit is refused', () => {
  const builder = new ClassBuilder('A');
  for (const value of [2 ** 31, 0.5, 2n ** 63n, -(2n ** 63n) - 1n, 'é'.repeat(32768)]) {
    expect(() => builder.constant(value)).toThrow(RangeError);
  }
  expect(() => builder.pool.set(1, { tag: ConstantTag.long, value: 1n })).toThrow(RangeError);
  for (let value = 0; builder.pool.count < 0xffff; value++) builder.constant(value);
  expect(() => builder.constant(-1)).toThrow("The pool's size");
  expect(parseClassFile(builder.toBytes()).pool.count).toBe(0xffff);
});

test('modified UTF-8 has a two-byte NUL and three-byte surrogates', () => {
  expect(Buffer.from(encodeModifiedUtf8('a\0é😀')).toString('hex')).toBe('61c080c3a9eda0bdedb880');
  for (const text of ['a'.repeat(200_000), '€'.repeat(200_000)]) {
    expect(decodeModifiedUtf8(encodeModifiedUtf8(text))).toBe(text);
  }
});

test.each(['00', '80', 'c3', 'c341', 'e282', 'f09f9880', 'c181', 'e08080'])(
  '%s is not modified UTF-8',
  (hex) => {
    expect(() => decodeModifiedUtf8(Buffer.from(hex, 'hex'))).toThrow(ClassFormatError);
  },
);

test('overlong characters are read only before version 48', () => {
  const nameIn = (version) => {
    const bytes = new ClassBuilder('xx', { version }).toBytes();
    bytes.set([0xc1, 0x81], 13);
    return parseClassFile(bytes).name;
  };
  expect(nameIn(47)).toBe('A');
  expect(() => nameIn(48)).toThrow(ClassFormatError);
});
