import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  Access,
  ClassBuilder,
  ClassFormatError,
  ConstantTag,
  maxAnnotationDepth,
  parseClassFile,
  printClass,
  writeClassFile,
} from '../src/index.js';
import { decodeAttributes, everything, thrownBy } from './sample.js';

const { bytes, attributes } = everything();
const changed = (at, ...values) => {
  const copy = bytes.slice();
  copy.set(values, at);
  return copy;
};

describe('reading', () => {
  test('gives the outline, from a view into a larger buffer', () => {
    const file = parseClassFile(Uint8Array.of(0, ...bytes, 0).subarray(1, -1));
    expect([file.name, file.superName, file.interfaceNames, file.majorVersion]).toEqual([
      'p/Sample',
      'java/lang/Object',
      ['p/I'],
      69,
    ]);
    expect(file.method('m', '(I[[Lp/I;)V').accessFlags).toBe(Access.static);
    expect(file.method('m', '()V')).toBeUndefined();
    expect(file.pool.long(file.field('f').attribute('ConstantValue').constantValueIndex)).toBe(5n);
  });

  test('decodes each attribute to what was encoded', () => {
    const file = parseClassFile(bytes);
    const [method] = file.methods;
    const owners = [
      file.fields[0],
      file.attribute('Record')[0],
      method,
      method.attribute('Code'),
      file,
    ];
    owners.forEach((owner, at) => {
      for (const [name, value] of Object.entries(attributes[at]))
        expect(owner.attribute(name), name).toEqual(value);
    });
  });

  test('leaves unknown and misplaced attributes as bytes', () => {
    const file = parseClassFile(bytes);
    file.fields[0].addAttribute('Code', Uint8Array.of(9));
    const again = parseClassFile(writeClassFile(file));
    expect(again.fields[0].attribute('Code')).toBeUndefined();
    expect(again.rawAttribute('constructor').value).toBeUndefined();
    expect(again.rawAttribute('constructor').bytes).toEqual(Uint8Array.of(1, 2, 3));
  });
});

describe('errors', () => {
  test.each([
    ['Incompatible magic value 16693950', 0, changed(0, 0)],
    ['Illegal constant pool size 0', 8, changed(8, 0, 0)],
    ['Unknown constant tag 2', 10, changed(10, 2)],
    ['Invalid constant pool entry 1', 10, changed(8, 0, 2, ConstantTag.long)],
    ['Illegal UTF8 string in constant pool', 13, changed(13, 0xff)],
    ['Invalid constant pool index 2', 22, changed(22, 0, 2)],
    ['Extra bytes at the end of class file', bytes.length, Uint8Array.of(...bytes, 0)],
  ])('%s', (reason, offset, input) => {
    const error = thrownBy(() => parseClassFile(input).name);
    expect(error).toBeInstanceOf(ClassFormatError);
    expect(error).toMatchObject({ reason, offset, message: `${reason} at offset ${offset}` });
  });

  test('every prefix is truncated', () => {
    for (let length = 0; length < bytes.length; length++) {
      const error = thrownBy(() => parseClassFile(bytes.subarray(0, length)));
      expect(error.reason).toBe('Truncated class file');
      expect(error.offset).toBeLessThanOrEqual(length);
    }
  });

  test.each([1, 3])('a body of %i bytes where 2 belong is refused, when it is read', (length) => {
    const builder = new ClassBuilder('A');
    builder.file.addAttribute('SourceFile', new Uint8Array(length));
    const file = parseClassFile(builder.toBytes());
    expect(() => file.attribute('SourceFile')).toThrow('SourceFile attribute has wrong length');
  });

  test('annotations nest only to the limit', () => {
    const nested = (depth) => {
      const builder = new ClassBuilder('A');
      const body = Uint8Array.from([...Array(depth).fill([0x5b, 0, 1]).flat(), 0x73, 0, 1]);
      builder.method(Access.abstract, 'm', '()V').addAttribute('AnnotationDefault', body);
      return parseClassFile(builder.toBytes());
    };
    expect(printClass(nested(maxAnnotationDepth))).toContain(
      `${'{'.repeat(maxAnnotationDepth)}"A"`,
    );
    for (const depth of [maxAnnotationDepth + 1, 50_000]) {
      expect(() => printClass(nested(depth))).toThrow(/nested more than 256 deep/);
    }
  });

  test('a mutant throws only ClassFormatError, and is written back exactly if it parses', () => {
    const edit = fc.tuple(fc.noBias(fc.nat(bytes.length - 1)), fc.nat(255));
    let printed = 0;
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
        const mutant = bytes.slice();
        for (const [at, value] of edits) mutant[at] = value;
        let file;
        const errors = [
          thrownBy(() => (file = parseClassFile(mutant))),
          file && thrownBy(() => decodeAttributes(file)),
          file && thrownBy(() => (printed += Number(printClass(file) !== ''))),
        ];
        for (const error of errors) if (error && !(error instanceof ClassFormatError)) throw error;
        return file === undefined || Buffer.compare(writeClassFile(file), mutant) === 0;
      }),
      { numRuns: 5000 },
    );
    expect(printed).toBeGreaterThan(100);
  });
});

describe('writing', () => {
  test('is exact, before and after decoding', () => {
    const file = parseClassFile(bytes);
    expect(writeClassFile(file)).toEqual(bytes);
    decodeAttributes(file);
    for (const [index, constant] of file.pool.entries()) file.pool.set(index, constant);
    expect(writeClassFile(file)).toEqual(bytes);
  });

  test('keeps changes, and leaves the input alone', () => {
    const input = bytes.slice();
    const file = parseClassFile(input);
    const names = file.attributes.map(({ name }) => name);
    file.pool.set(file.pool.addUtf8('p/Sample'), { tag: ConstantTag.utf8, value: 'q/Renamed' });
    file.methods[0]
      .attribute('Code')
      .attribute('LineNumberTable')
      .push({ startPc: 2, lineNumber: 8 });
    file.setAttribute('SourceFile', { sourceFileIndex: file.pool.addUtf8('New.java') });
    file.removeAttribute('Module');
    new ClassBuilder(file).field(0, 'added', 'I');

    const again = parseClassFile(writeClassFile(file));
    expect([file.name, again.name]).toEqual(['q/Renamed', 'q/Renamed']);
    expect(again.methods[0].attribute('Code').attribute('LineNumberTable')).toHaveLength(2);
    expect(again.pool.utf8(again.attribute('SourceFile').sourceFileIndex)).toBe('New.java');
    expect(again.attributes.map(({ name }) => name)).toEqual(
      names.filter((name) => name !== 'Module'),
    );
    expect(again.fields.map(({ name }) => name)).toEqual(['f', 'added']);
    expect(input).toEqual(bytes);
  });

  test('refuses what the format cannot hold', () => {
    const file = parseClassFile(bytes);
    expect(() => file.addAttribute('Exceptions', [])).toThrow(
      'no Exceptions attribute for a class',
    );
    file.methods[0].attribute('Code').maxStack = 65536;
    expect(() => writeClassFile(file)).toThrow('maxStack must be an integer from 0 to 65535');
  });
});
