import { Arena } from '@zerospot/arena';
import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bundleBackends } from './support/planted-faults.js';

const { backendContract, CppInterpreter, DifferentialRunner, Harness, programs, zero } =
  await bundleBackends();

const withHandlers = (handlers) => (arena) => new CppInterpreter(arena, { handlers });
const bytecodes = Object.values(Bytecode).filter((each) => typeof each === 'number');

const types = { i: 'Int', l: 'Long', f: 'Float', d: 'Double' };
const byType = Object.entries(types).flatMap(([letter, type]) => {
  const [pop, push] = [`pop${type}`, `push${type}`];
  return Object.entries({
    load: (state) => state[push](state[`local${type}`](state.index)),
    store: (state) => state[`setLocal${type}`](state.index, state[pop]()),
    add: (state) => state[push](state[pop]() + state[pop]()),
    return(state) {
      const result = state[pop]();
      state.popFrame();
      state[push](result);
    },
  }).map(([name, handler]) => [letter + name, handler]);
});
const sound = {
  ...Object.fromEntries(
    bytecodes.map((bytecode) => [Bytecode[bytecode], (state) => state.runBuiltIn()]),
  ),
  ...Object.fromEntries(byType),
  iinc: (state) => state.setLocalInt(state.index, state.localInt(state.index) + state.a),
  dup: (state) => state.pushInt(state.peekInt()),
  ifeq: (state) => state.popInt() === 0 && state.branch(),
  goto: (state) => state.branch(),
  ret: (state) => state.branch(state.localInt(state.index)),
  return: (state) => state.popFrame(),
  fast_invokestatic: (state) => state.invoke(state.b),
  idiv(state) {
    const divisor = state.popInt();
    if (divisor === 0) state.trap(Trap.divideByZero);
    else state.pushInt(state.popInt() / divisor);
  },
};

test('with a handler for every Bytecode, generated programs run as they do without', () => {
  const runner = new DifferentialRunner(withHandlers(sound), zero);
  fc.assert(
    fc.property(programs(), (program) => void runner.run(program)),
    { numRuns: 6 },
  );
});

test('and so do the contract’s cases on calls, subroutines and ticks, in every mode', () => {
  const { cases } = backendContract(withHandlers(sound), { swapWith: zero });
  const chosen = cases.filter(({ name }) => /jsr|tick|invoke|idiv|guard|(?<!, in )step/.test(name));
  expect(chosen.length).toBeGreaterThan(10);
  for (const { run } of chosen) run();
});

test('DifferentialRunner names a handler that is wrong', () => {
  const faulty = withHandlers({
    [Bytecode.isub]: (state) => state.pushInt(state.popInt() - state.popInt()),
  });
  const runner = new DifferentialRunner(faulty, zero);
  const property = fc.property(programs({ maxDepth: 1 }), (program) => void runner.run(program));
  const { errorInstance } = fc.check(property, { numRuns: 1000, endOnFailure: true });
  expect(errorInstance).toMatchObject({ name: 'DivergenceError', bytecode: 'isub', isExact: true });
});

describe('a handler of isub', () => {
  const subject = new ClassBuilder('Test');
  subject.method(Access.static, 'f', '(I)I', (code) =>
    code.load('I', 0).push(1).op(Op.isub).return('I'),
  );

  test('runs in code that another CppInterpreter has fused, and not for that one', () => {
    const harness = new Harness(zero, [subject]);
    const plain = harness.interpreter;
    const mine = withHandlers({ isub: (state) => state.pushInt(state.popInt() + state.popInt()) })(
      harness.arena,
    );
    const values = [plain, mine, plain].map((interpreter) => {
      harness.interpreter = interpreter;
      return harness.call('Test.f', 5).value;
    });
    expect(values).toEqual([4, 6, 4]);
  });

  test.each([
    [(state) => state.popint(), 'TypeError: state.popint is not a function'],
    [(state) => state.popLong() + state.popLong(), 'the operand stack has too few words'],
    [(state) => state.pushInt(), 'expected a number, but got undefined'],
    [(state) => state.pushLong(1), 'expected a bigint, but got number'],
    [(state) => state.localLong(0), 'the method has no local 0'],
    [(state) => state.setLocalInt(1, 0), 'the method has no local 1'],
    [(state) => state.branch(), '0 is not the address of an instruction'],
    [(state) => state.invoke(0), '0 is not the address of a Method'],
    [(state) => state.trap(Trap.divideByZer0), 'undefined is not a Trap'],
    [(state) => [state.popFrame(), state.runBuiltIn()], 'can end in only one way'],
    [
      (state) => {
        for (;;) state.pushInt(0);
      },
      'the operand stack has overflowed',
    ],
    [async () => {}, 'a handler cannot be async'],
  ])('that misbehaves is named: %#', (isub, message) => {
    const call = () => new Harness(withHandlers({ isub }), [subject]).call('Test.f', 5);
    expect(call).toThrow(new RegExp(`^The handler of isub threw .*${message}`));
  });
});

test.each([
  [{ [Bytecode.iload_1]() {} }, 'the key undefined, which is no Bytecode'],
  [{ getfield() {} }, 'the key getfield, which is no Bytecode'],
  [{ 255() {} }, 'the key 255, which is no Bytecode'],
  [{ isub: 1 }, 'The handler of isub is not a function'],
  [{ isub() {}, [Bytecode.isub]() {} }, 'isub has two handlers'],
  [new Map(), 'handlers must be an object'],
])('wrong handlers are refused: %#', (handlers, message) => {
  expect(() => withHandlers(handlers)(new Arena())).toThrow(message);
});
