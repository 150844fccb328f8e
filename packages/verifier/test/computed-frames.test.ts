// The frames come from @zerospot/classfile. These tests are here so that the type checker can judge them.
import {
  Access,
  ClassBuilder,
  FrameComputer,
  InstructionList,
  Op,
  parseClassFile,
  StackMapError,
  VerificationTag,
  writeClassFile,
} from '@zerospot/classfile';
import { describe, expect, test } from 'vitest';
import { Verifier } from '../src/index.js';
import { classWith, emit, miniatureLibrary } from './support/assemble.js';
import { codeCases } from './support/code-cases.js';

const library = miniatureLibrary();
const find = (name) => library.get(name);
const verify = (file) => new Verifier(find).verify(writeClassFile(file));
const codeOf = (file) => file.methods[0].attribute('Code');

function computed(header, text, { version = 61, frames = new FrameComputer(find) } = {}) {
  const file = parseClassFile(classWith(header, text, { version }).toBytes());
  frames.compute(file);
  verify(file);
  return file;
}

/** The class of the operand where the two parameters of `f` join. */
function join(first, second, frames?) {
  const text = 'aload_0, aload_0, ifnull out, pop, aload_1, out:, areturn';
  const file = computed(`static f(${first}${second})LObject;`, text, { frames });
  return file.pool.className(codeOf(file).attribute('StackMapTable')[0].stack[0].classIndex);
}

describe('FrameComputer', () => {
  test.each([
    ['LInteger;', 'LLong;', 'java/lang/Number'],
    ['LNumber;', 'LLong;', 'java/lang/Number'],
    ['LRunnable;', 'LLong;', 'java/lang/Object'],
    ['[[LInteger;', '[[LLong;', '[[Ljava/lang/Number;'],
    ['[[I', '[[J', '[Ljava/lang/Object;'],
    ['[I', '[J', 'java/lang/Object'],
    ['[I', 'LCloneable;', 'java/lang/Cloneable'],
    ['LMissing;', 'LObject;', 'java/lang/Object'],
  ])('joins %s and %s as %s', (first, second, expected) => {
    expect(join(first, second)).toBe(expected);
  });

  test('names a missing class that matters, and passes over one that does not', () => {
    for (const array of ['', '[']) {
      expect(() => join(`${array}LMissing;`, `${array}LLong;`)).toThrow(
        expect.objectContaining({ name: 'StackMapError', missingClass: 'Missing' }),
      );
    }
    const stores = 'aload_0, ifnull out, aload_1, astore_0, out:';
    const file = computed('static f(LMissing;LLong;)V', `${stores}, return`);
    expect(codeOf(file).attribute('StackMapTable')[0].locals[0].tag).toBe(VerificationTag.top);
    expect(() => computed('static f(LMissing;LLong;)V', `${stores}, aload_0, pop, return`)).toThrow(
      'Cannot find the class Missing',
    );
  });

  test('refuses a circle of superclasses', () => {
    const under = (name) =>
      new ClassBuilder(name, { superName: name === 'A' ? 'B' : 'A' }).toBytes();
    expect(() => join('LA;', 'LC;', new FrameComputer(under))).toThrow('its own superclass');
  });

  test('blanks dead code, splits its handler, and leaves the input be', () => {
    const text = 'a:, nop, goto b, ladd, ladd, b:, return, c:, athrow, catch a c c Error';
    const bytes = classWith('static f()V', text, { version: 61 }).toBytes();
    const copy = bytes.slice();
    const file = parseClassFile(bytes);
    new FrameComputer().compute(file);
    verify(file);
    const { code, exceptionTable } = codeOf(file);
    expect([...code.subarray(4, 6)]).toEqual([Op.nop, Op.athrow]);
    expect(exceptionTable.map(({ startPc, endPc }) => [startPc, endPc])).toEqual([
      [0, 4],
      [6, 7],
    ]);
    expect(bytes).toEqual(copy);
  });

  const construct = 'invokespecial Object <init> ()V';
  test.each([
    [
      'a new object across a branch',
      'static f(I)V',
      `new Object, dup, iload_0, ifeq a, a:, ${construct}, pop, return`,
    ],
    ['a new object in a loop', 'static f()V', 'a:, new Object, astore_0, goto a'],
    [
      'a branch before super()',
      '<init>(I)V',
      `aload_0, iload_1, ifeq a, a:, ${construct}, iload_1, ifeq b, b:, return`,
    ],
    [
      'a handler around a constructor',
      'static f()V',
      `new Object, astore_0, a:, aload_0, ${construct}, b:, return, c:, athrow, catch a b c`,
    ],
    [
      'half of a long overwritten',
      'static f(JJ)V',
      'iconst_0, istore_1, iconst_0, istore_2, goto a, a:, return',
    ],
    [
      'a handler that sees two types',
      'static f(I)V',
      'a:, fconst_0, fstore_0, nop, b:, return, c:, athrow, catch a b c',
    ],
  ])('gives frames that verify for %s', (_, header, text) => {
    expect(codeOf(computed(header, text)).attribute('StackMapTable')).not.toEqual([]);
  });

  test('gives sizes and no frames to old code, and refuses new subroutines', () => {
    const text = 'limits 0 0, jsr a, return, a:, astore_2, lconst_0, pop2, ret 2';
    for (const version of [45, 49, 50]) {
      const code = codeOf(computed('static f()V', text, { version }));
      expect([code.maxStack, code.maxLocals, code.attributes]).toEqual([2, 3, []]);
    }
    expect(() => computed('static f()V', text, { version: 51 })).toThrow(StackMapError);
  });

  test.each([
    ['Inconsistent stack height', 'static f(I)V', 'iload_0, ifeq a, iconst_0, a:, return'],
    ['Falling off the end', 'static f()V', 'nop'],
    ['Illegal target', 'static f()V', 'raw 167 0 1'],
    [
      "'this' may or may not",
      '<init>()V',
      `a:, aload_0, ${construct}, b:, return, c:, athrow, catch a b c`,
    ],
  ])('names a fault: %s', (reason, header, text) => {
    const { file } = classWith(header, text, { version: 61 });
    expect(() => new FrameComputer().compute(file)).toThrow(reason);
  });

  test("recomputes each of the verifier's sound cases", () => {
    const files = codeCases
      .filter(({ outcome }) => outcome === 'ok')
      .map(({ bytes }) => parseClassFile(bytes));
    for (const file of files) {
      new FrameComputer(find).compute(file);
      verify(file);
    }
    expect(files.length).toBeGreaterThan(20);
  });

  test('serves the assembler', () => {
    const builder = new ClassBuilder('T', { version: 61, frames: new FrameComputer(find) });
    builder.method(
      Access.static,
      'f',
      '(Ljava/lang/Long;Ljava/lang/Integer;)Ljava/lang/Number;',
      (code) => emit(code, 'aload_0, dup, ifnull out, pop, aload_1, out:, areturn'),
    );
    verify(builder.file);
    expect(codeOf(builder.file).attribute('StackMapTable')).toHaveLength(1);
  });
});

describe('saving an InstructionList', () => {
  const header = 'static f(LInteger;LLong;)LNumber;';
  const text = 'aload_0, astore_2, aload_0, ifnull out, aload_1, astore_2, out:, aload_2, areturn';
  const open = (file = computed(header, text)) => ({
    file,
    list: new InstructionList(file, file.methods[0]),
  });

  test('needs no class for new branches and locals', () => {
    const { file, list } = open();
    const count = list.newLocal('J');
    list.prepend((code) => code.push(0n).store('J', count));
    list.insertBefore(list.instructions.at(-1), (code) => {
      const skip = code.label();
      code.load('J', count).op(Op.l2i).jump(Op.ifeq, skip).op(Op.nop).bind(skip);
    });
    list.save();
    verify(file);
    expect(codeOf(file).attribute('StackMapTable')).toHaveLength(2);
  });

  test('does not keep a frame that an edit has made untrue', () => {
    const { file, list } = open(computed('static f(LInteger;LLong;)LObject;', text));
    list.replace(list.instructions[4], (code) => code.push('a string'));
    const before = writeClassFile(file).length;
    expect(() => list.save()).toThrow('Cannot find the class java/lang/');
    expect(codeOf(file).code).toHaveLength(10);
    list.save(new FrameComputer(find));
    verify(file);
    expect(writeClassFile(file).length).not.toBe(before);
  });

  test('follows a new object whose `new` has moved away from its label', () => {
    const made =
      'a:, new Object, dup, iload_0, ifeq b, b:, invokespecial Object <init> ()V, pop, goto a';
    const { file, list } = open(computed('static f(I)V', made));
    list.insertBefore(list.instructions[0], (code) => code.op(Op.nop)).save();
    verify(file);
    expect(codeOf(file).attribute('StackMapTable')[1].stack[0].offset).toBe(1);
  });

  test('gives a far conditional jump the frame that it needs', () => {
    const { file, list } = open();
    list.insertAfter(list.instructions[3], (code) => code.raw(...new Uint8Array(33000))).save();
    verify(file);
    expect([...codeOf(file).code.subarray(3, 7)]).toEqual([Op.ifnonnull, 0, 8, Op.goto_w]);
  });

  test('names an edit that breaks the stack', () => {
    const { list } = open();
    list.prepend((code) => code.op(Op.pop));
    expect(() => list.save()).toThrow('Operand stack underflow in T.f');
  });
});
