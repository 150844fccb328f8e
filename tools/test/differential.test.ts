import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resultsOnHarness, resultsOnJava } from '../scripts/differential/on-java.js';
import { javaPath } from './support/jdk.js';
import { bundleBackends, faults } from './support/planted-faults.js';

// `tools/scripts/differential.js` is the long form of the first two tests.

const sound = await bundleBackends();
const { DifferentialRunner, Harness, hasTemplate, plainTemplate, programs, template, zero } = sound;

test('generated programs give the same results as on java', () => {
  const sample = fc.sample(programs(), 100);
  const harness = new Harness(zero);
  const expected = resultsOnJava(javaPath, sample);
  sample.forEach((program, index) =>
    expect(resultsOnHarness(harness, program), String(program)).toBe(expected[index]),
  );
  expect(new Set(expected).size).toBeGreaterThan(80);
});

test('the switch interpreter, as built, agrees with its source run as it stands', () => {
  const runner = new DifferentialRunner(zero, (arena) => new CppInterpreter(arena));
  fc.assert(
    fc.property(programs(), (program) => void runner.run(program)),
    { numRuns: 5 },
  );
});

describe.runIf(hasTemplate)('two backends', () => {
  test.each([
    ['the template interpreter', template, 100],
    ['the template interpreter with no cached top of stack', plainTemplate, 20],
  ])('the switch interpreter agrees with %s', (_, other, numRuns) => {
    const runner = new DifferentialRunner(zero, other);
    fc.assert(
      fc.property(programs(), (program) => {
        expect(runner.run(program).map((outcome) => typeof outcome?.value)).toEqual(
          program.calls.map(() => 'bigint'),
        );
      }),
      { numRuns },
    );
  });

  describe.each(['zero', 'template'])('a fault planted in -%s', (backend) => {
    test.each(faults)('%s is named by the property test and by the contract', async (bytecode) => {
      const faulty = (await bundleBackends({ backend, bytecode }))[backend];
      const runner = new DifferentialRunner(faulty, backend === 'zero' ? template : zero);
      const property = fc.property(
        programs({ maxDepth: 1 }),
        (program) => void runner.run(program),
      );
      const { counterexample, errorInstance } = fc.check(property, { numRuns: 1000 });
      expect(errorInstance).toMatchObject({ name: 'DivergenceError', bytecode, isExact: true });
      expect(errorInstance.message).toContain(`@${errorInstance.bci}: ${bytecode}`);
      expect(String(counterexample[0])).toContain(`${errorInstance.bci}: ${bytecode}`);
      expect(String(counterexample[0]).split('\n').length).toBeLessThan(80);

      const name = bytecode === 'putfield' ? 'the field Box.plainJ' : bytecode;
      const { run } = sound.backendContract(faulty).cases.find((each) => each.name === name);
      expect(run).toThrow(`${name} (normal)`);
    });
  });
});

describe('DifferentialRunner', () => {
  const builder = new ClassBuilder('Test');
  builder.method(Access.static, 'forever', '()V', (code) => code.jump(Op.goto, code.here()));
  builder.method(Access.static, 'divide', '(II)I', (code) =>
    code.load('I', 0).load('I', 1).op(Op.idiv).return('I'),
  );

  test('gives each outcome, and none for a call that passes the limit', () => {
    const runner = new DifferentialRunner(zero, zero, { limit: 50 });
    const calls = [['Test.divide', 7, 2], ['Test.forever'], ['Test.divide', 7, 0]];
    expect(runner.run({ classes: [builder], calls })).toEqual([
      { value: 3 },
      undefined,
      { thrown: 'java/lang/ArithmeticException' },
    ]);
    runner.dispose();
  });

  test('says so where only normal dispatch goes wrong', () => {
    const wasteful = (arena) => {
      const interpreter = zero(arena);
      const run = interpreter.run.bind(interpreter);
      return Object.assign(interpreter, {
        run: (thread, budget) => run(thread, interpreter.noticing ? budget : budget - 1),
      });
    };
    const runner = new DifferentialRunner(zero, wasteful);
    expect(() => runner.run({ classes: [builder], calls: [['Test.divide', 7, 2]] })).toThrow(
      /in normal dispatch, .* Test.divide\(II\)I at its entry\nthe budget is 7 against 6/,
    );
  });
});
