import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  Access,
  branchTargets,
  ClassBuilder,
  ClassFormatError,
  decodeInstruction,
  decodeInstructions,
  instructionLength,
  Op,
  printInstruction,
} from '../src/index.js';

const assemble = (body, descriptor = '()V', flags = Access.static) =>
  new ClassBuilder('A').method(flags, 'm', descriptor, body).attribute('Code');
const listing = (body) =>
  decodeInstructions(assemble(body).code).map((each) =>
    printInstruction(each)
      .replace(/ +(#.*)?/g, ' ')
      .trim(),
  );

describe('forms', () => {
  test.each([
    [null, 'aconst_null'],
    [-1, 'iconst_m1'],
    [5, 'iconst_5'],
    [-128, 'bipush -128'],
    [128, 'sipush 128'],
    [32768, 'ldc'],
    [1n, 'lconst_1'],
    [2n, 'ldc2_w'],
    [{ float: 2 }, 'fconst_2'],
    [{ float: -0 }, 'ldc'],
    [{ double: 1 }, 'dconst_1'],
    [{ double: -0 }, 'ldc2_w'],
  ])('push(%o) is %s', (value, expected) => {
    expect(listing((code) => code.push(value))).toEqual([expected]);
  });

  test('the shortest are chosen', () => {
    expect(
      listing((code) => code.load('Z', 3).store('[I', 4).load('D', 256).iinc(1, 128).return('J')),
    ).toEqual(['iload_3', 'astore 4', 'wide dload 256', 'wide iinc 1, 128', 'lreturn']);
    const loads = listing((code) => Array.from({ length: 300 }, (_, value) => code.ldc(value)));
    expect([loads[0], loads[299]]).toEqual(['ldc', 'ldc_w']);
  });

  test('any can be forced', () => {
    const body = (code) =>
      code
        .local(Op.iload, 0)
        .local(Op.iload, 0, { wide: true })
        .ldc(1, Op.ldc_w)
        .jump(Op.goto_w, code.here());
    expect(listing(body)).toEqual(['iload 0', 'wide iload 0', 'ldc_w', 'goto_w 9']);
  });

  test.each([
    [Op.ifeq, 'ifne'],
    [Op.ifle, 'ifgt'],
    [Op.if_icmplt, 'if_icmpge'],
    [Op.if_acmpne, 'if_acmpeq'],
    [Op.ifnull, 'ifnonnull'],
    [Op.ifnonnull, 'ifnull'],
  ])('a far branch on opcode %i uses %s', (op, opposite) => {
    expect(listing((code) => code.farJump(op, code.here()))).toEqual([`${opposite} 8`, 'goto_w 0']);
  });

  test('switches decode to their labels at any alignment', () => {
    const keys = fc.uniqueArray(fc.integer(), { minLength: 1 });
    fc.assert(
      fc.property(fc.nat(4), keys, fc.boolean(), (padding, keys, dense) => {
        const { code } = assemble((code) => {
          const [start, end] = [code.here(), code.label()];
          code.op(...Array(padding).fill(Op.nop));
          if (dense)
            code.tableswitch(
              -3,
              keys.map(() => start),
              end,
            );
          else
            code.lookupswitch(
              keys.map((key) => [key, start]),
              end,
            );
          code.bind(end).return();
        });
        const instruction = decodeInstruction(code, padding);
        expect(instruction.cases.map(({ key }) => key)).toEqual(
          dense ? keys.map((_, at) => at - 3) : keys.toSorted((a, b) => a - b),
        );
        expect(branchTargets(instruction)).toEqual([...keys.map(() => 0), code.length - 1]);
        expect(padding + instruction.length).toBe(code.length - 1);
      }),
    );
  });
});

describe('sizes', () => {
  const sizes = (...args) => {
    const { maxStack, maxLocals } = assemble(...args);
    return [maxStack, maxLocals];
  };

  test('count the receiver, and longs twice', () => {
    expect(sizes((code) => code.return(), '(JI)V', Access.public)).toEqual([0, 4]);
    expect(sizes((code) => code.push(0n).op(Op.dup2).store('J', 5).return('J'))).toEqual([4, 7]);
  });

  test('follow handlers, subroutines and frames, but not dead code', () => {
    const guarded = (code) => {
      const start = code.here();
      code.return().handler(start, code.here(), code.here()).op(Op.dup, Op.athrow);
    };
    const subroutine = (code) => {
      const target = code.label();
      code.jump(Op.jsr, target).push(1).return().bind(target).store('A', 0).local(Op.ret, 0);
    };
    expect(sizes(guarded)).toEqual([2, 0]);
    expect(sizes(subroutine)).toEqual([1, 1]);
    expect(sizes((code) => code.return().push(0n))).toEqual([0, 0]);
    expect(sizes((code) => code.return().frame(['long'], ['int']).push(0n))).toEqual([3, 2]);
  });

  test('can be given, for code that cannot be analysed', () => {
    expect(sizes((code) => Object.assign(code.raw(0xff), { maxStack: 7, maxLocals: 0 }))).toEqual([
      7, 0,
    ]);
  });
});

test.each([
  ['The label end is used but not bound', (code) => code.jump(Op.goto, code.label('end'))],
  ['bound twice', (code) => code.bind(code.here())],
  ['bipush has operands', (code) => code.op(Op.bipush)],
  ['The operand of bipush', (code) => code.bipush(128)],
  ["A local's index", (code) => code.load('I', 65536)],
  ['not a field descriptor', (code) => code.load('', 0)],
  ["The code's length", (code) => code.raw(...new Uint8Array(65536))],
  [
    'use farJump',
    (code) => {
      const start = code.here();
      code.raw(...new Uint8Array(32769)).jump(Op.goto, start);
    },
  ],
])('a mistake is named: %s', (message, body) => {
  expect(() => assemble(body)).toThrow(message);
});

test.each([
  ['an unknown opcode', 'ca'],
  ['a missing operand', '1100'],
  ['wide before iadd', 'c4600000'],
  ['a tableswitch with high below low', 'aa000000000000000000000100000000'],
  ['a tableswitch over every int', 'aa00000000000000800000007fffffff'],
  ['a lookupswitch with a negative count', 'ab00000000000000ffffffff'],
])('%s has no length', (_, hex) => {
  expect(() => instructionLength(Buffer.from(hex, 'hex'), 0)).toThrow(ClassFormatError);
});
