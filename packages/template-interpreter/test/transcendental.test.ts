import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { MethodField } from '@zerospot/arena/constants';
import { Harness } from '@zerospot/harness';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TemplateInterpreter, whyUnavailable } from '../src/index.js';

/** Makes `map`, which replaces each of the first array's elements with the entry's result. */
function mapperOf(kind, useSimulator) {
  const descriptor = kind === MethodKind.java_lang_math_pow ? '(DD)D' : '(D)D';
  const test = new ClassBuilder('Test');
  test.method(Access.static | Access.native, 'entry', descriptor);
  test.method(Access.static, 'map', '([D[DI)V', (code) => {
    const loop = code.here();
    code.iinc(2, -1).load('[D', 0).load('I', 2).op(Op.dup2, Op.daload);
    if (descriptor === '(DD)D') code.load('[D', 1).load('I', 2).op(Op.daload);
    code.invoke(Op.invokestatic, 'Test', 'entry', descriptor).op(Op.dastore);
    code.load('I', 2).jump(Op.ifgt, loop).return();
  });
  const harness = new Harness((arena) => new TemplateInterpreter(arena, { useSimulator }), [test]);
  harness.arena.i32[harness.classes.method('Test.entry').address + MethodField.kind] = kind;
  return harness;
}

describe.each([
  { where: 'the simulator', useSimulator: true, count: 2000 },
  ...(whyUnavailable() ? [] : [{ where: 'the CPU', useSimulator: false, count: 40_000 }]),
])('a transcendental entry on $where', ({ useSimulator, count }) => {
  let [state] = fc.sample(fc.noBias(fc.integer({ min: 1 })), 1);
  const next = () => (state = (state * 48_271) % 0x7fff_ffff);
  const fraction = () => (next() + next() / 2 ** 31) / 2 ** 31;
  const shapes = [
    () => fraction() * 8,
    () => (fraction() - 0.5) * 2 ** ((next() % 60) - 32),
    () => 2 ** (fraction() * 2100 - 1075),
    () => 1 + (fraction() - 0.5) * 2 ** -(next() % 50),
    () => (next() % 4000) * (Math.PI / 2) + fraction() * 2 ** -(next() % 40),
    () => ((next() % 400) - 100) / 4,
  ];
  const sample = () => Float64Array.from({ length: count }, () => shapes[next() % shapes.length]());

  it.each(['sin', 'cos', 'log', 'log10', 'exp', 'pow'])('gives the shared bits of %s', (name) => {
    const kind = MethodKind[`java_lang_math_${name}`];
    const harness = mapperOf(kind, useSimulator);
    const [xs, ys] = [sample(), sample()];
    const arrays = [xs, ys].map((values) => harness.heap.newArray('[D', values));
    harness.call('Test.map', ...arrays, count);
    const compute = methodKindTraits[kind].compute;
    const wrong = [...harness.heap.elements(arrays[0])].flatMap((result, index) =>
      Object.is(result, compute(xs[index], ys[index], 0)) ? [] : [[xs[index], ys[index]]],
    );
    expect(wrong.slice(0, 5)).toEqual([]);
    harness.dispose();
  });
});
