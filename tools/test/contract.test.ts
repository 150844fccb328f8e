import { describe, expect, test } from 'vitest';
import { bundleBackends } from './support/planted-faults.js';

const { backendContract, hasTemplate, plainTemplate, template, zero } = await bundleBackends();

describe.each([
  { name: 'CppInterpreter', factory: zero, swapWith: hasTemplate ? template : zero },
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
