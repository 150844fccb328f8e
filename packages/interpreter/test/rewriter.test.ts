import { Arena } from '@zerospot/arena';
import { BasicType, Global, MethodField } from '@zerospot/arena/constants';
import { ClassBuilder, decodeInstructions, Op } from '@zerospot/classfile';
import { newMethodRecord } from '@zerospot/zero-stack';
import { describe, expect, test } from 'vitest';
import { Bytecode, Instruction, MethodKind } from '../src/constants.js';
import { bciOf, bcpOf, fieldResolution, Rewriter } from '../src/index.js';

const arena = new Arena();
const { i32, u8 } = arena;

function link(body, { options = {}, resultType = BasicType.int, ...source } = {}) {
  const code = new ClassBuilder('Test').method(0, 'f', '()V', body).attribute('Code');
  const method = newMethodRecord(arena, { parameterWords: 1 });
  i32[method + MethodField.resultType] = resultType;
  const rewriter = new Rewriter(arena, options);
  rewriter.link(method, {
    code,
    isSynchronized: false,
    isTrusted: false,
    knownResolution: () => undefined,
    ...source,
  });
  const bcis = decodeInstructions(code.code).map(({ bci }) => bci);
  const bcps = bcis.map((bci) => bcpOf(arena, method, bci));
  return {
    bcis,
    bcps,
    method,
    resolve: (index, resolution, guard) => rewriter.resolve(method, bcps[index], resolution, guard),
    kind: () => MethodKind[i32[method + MethodField.kind]],
    plain: () => bcps.map((bcp) => Bytecode[u8[bcp * 4 + 1]]),
    b: () => bcps.map((bcp) => i32[bcp + Instruction.b]),
  };
}

const getter = (code) => code.load('A', 0).field(Op.getfield, 'Test', 'x', 'I').return('I');
const intField = fieldResolution(Op.getfield, BasicType.int, 5, false);

describe('Rewriter', () => {
  test('folds short, long and wide forms into one Bytecode, and keeps every bci', () => {
    const linked = link((code) => {
      code.load('I', 1).local(Op.iload, 1).local(Op.iload, 1, { wide: true });
      code.push(3).push(-100).push(1000).push(100_000).return('I');
    });
    expect(linked.plain()).toEqual([
      ...Array(3).fill('iload'),
      ...Array(4).fill('iconst'),
      'ireturn',
    ]);
    expect(linked.b()).toEqual([-2, -2, -2, 3, -100, 1000, 100_000, 0]);
    expect(linked.bcps.map((bcp) => bciOf(arena, linked.method, bcp))).toEqual(linked.bcis);
  });

  test('a branch holds its target, and whether that lies backward', () => {
    const { bcps, b } = link((code) => {
      const [start, end] = [code.here(), code.label()];
      code.jump(Op.goto, end).bind(end).jump(Op.goto_w, start);
    });
    expect(b()).toEqual([bcps[1], bcps[0]]);
    expect(bcps.map((bcp) => i32[bcp] >>> Instruction.aShift)).toEqual([0, 1]);
  });

  test('a resolved instruction is rewritten, and can make its method an accessor', () => {
    const linked = link(getter);
    expect([linked.kind(), ...linked.plain()]).toEqual([
      'zerolocals',
      'aload',
      'resolve',
      'ireturn',
    ]);
    linked.resolve(1, intField);
    expect([linked.kind(), ...linked.plain()]).toEqual([
      'accessor',
      'aload',
      'fast_igetfield',
      'ireturn',
    ]);
    expect(i32[linked.method + MethodField.operand]).toBe(5);
  });

  test.each([
    ['under a guard', {}, 1234, 'resolve', 0],
    ['with rewriteBytecodes off', { rewriteBytecodes: false }, 0, 'resolve', 1],
    ['with rewriteFrequentPairs off', { rewriteFrequentPairs: false }, 0, 'fast_igetfield', 1],
  ])('%s there is nothing to fuse, or no leave to', (_, options, guard, second, unfused) => {
    const linked = link(getter, { options });
    linked.resolve(1, intField, guard);
    expect(linked.plain()).toEqual(['aload', second, 'ireturn']);
    expect([linked.b()[1], i32[Global.unfused]]).toEqual([5, unfused]);
  });

  test.each([
    [{ resultType: BasicType.byte }, 'ireturn_narrow', 'zerolocals'],
    [{ resultType: BasicType.byte, isTrusted: true }, 'ireturn', 'zerolocals'],
    [{ isSynchronized: true }, 'return_unlocking', 'zerolocals_synchronized'],
  ])('a method with %o ends with %s', (source, last, kind) => {
    const linked = link((code) => code.push(1).return('I'), source);
    expect([linked.plain()[1], linked.kind()]).toEqual([last, kind]);
  });
});
