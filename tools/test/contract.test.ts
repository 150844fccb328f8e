import { methodKindTraits } from '@zerospot/interpreter';
import { Bytecode, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { describe, expect, test } from 'vitest';
import { bundleBackends } from './support/planted-faults.js';

const {
  backendContract,
  hasTemplate,
  namesIn,
  plainTemplate,
  simulatedTemplate,
  StagedBackend,
  template,
  zero,
} = await bundleBackends();

describe.each([
  { name: 'CppInterpreter', factory: zero, swapWith: hasTemplate ? template : zero },
  { name: 'TemplateInterpreter on the simulator', factory: simulatedTemplate, swapWith: zero },
  ...(hasTemplate
    ? [
        { name: 'TemplateInterpreter', factory: template, swapWith: zero },
        {
          name: 'TemplateInterpreter with no cached top of stack, BMI2 or FMA',
          factory: plainTemplate,
          swapWith: template,
        },
      ]
    : []),
])('$name', ({ factory, swapWith }) => {
  const contract = backendContract(factory, { swapWith });
  for (const { name, run } of contract.cases) test(name, run);

  test('those cases leave no opcode, Bytecode, MethodKind or Trap uncovered', () => {
    expect(contract.uncovered()).toEqual([]);
  });
});

describe('the stages', () => {
  const { stages } = backendContract(zero);
  const steps = stages.findIndex(({ name }) => name === 'steps');
  const contractUpTo = (count, used = new Set()) =>
    backendContract((arena) => new StagedBackend(arena, zero, stages.slice(0, count), used));

  test('list each Bytecode, MethodKind and Trap once', () => {
    const [bytecodes, kinds, traps] = [Bytecode, MethodKind, Trap].map((names) =>
      Object.values(names).filter((value) => typeof value === 'number'),
    );
    expect(stages.flatMap(namesIn).sort()).toEqual(namesIn({ bytecodes, kinds, traps }).sort());
  });

  test.each(stages.slice(0, steps).map(({ name }, index) => [name, index]))(
    '%s uses all that it lists, and nothing that a later one does',
    (_, index) => {
      const used = new Set();
      for (const { run } of contractUpTo(index + 1, used).stages[index].cases) run();
      expect(namesIn(stages[index]).filter((name) => !used.has(name))).toEqual([]);
    },
  );

  test('a case that comes too soon says what is lacking', () => {
    const { run } = contractUpTo(1).cases.find(({ name }) => name === 'isub');
    expect(run).toThrow('isub (normal): Bytecode.isub is not implemented');
  });

  test('the last two are passed with every intrinsic declined', () => {
    const contract = backendContract((arena) => {
      const interpreter = template(arena);
      methodKindTraits.forEach(({ fallback }, kind) => {
        if (fallback !== undefined) interpreter.setEntryForKind(kind, undefined);
      });
      return interpreter;
    });
    for (const { run } of contract.stages.slice(steps).flatMap(({ cases }) => cases)) run();
  });
});
