import { CppInterpreter } from '@zerospot/cpp-interpreter';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { TemplateInterpreter, whyUnavailable } from '@zerospot/template-interpreter';

// The entry of the bundle that `bundleBackends` makes.

export * from '@zerospot/arbitraries';
export { CppInterpreter };
export { Harness } from '@zerospot/harness';

export const zero: InterpreterFactory = (arena) => new CppInterpreter(arena);
export const template: InterpreterFactory = (arena) => new TemplateInterpreter(arena);
export const plainTemplate: InterpreterFactory = (arena) =>
  new TemplateInterpreter(arena, {
    useTosCaching: false,
    cpuFeatures: { bmi2: false, fma: false },
  });
export const simulatedTemplate: InterpreterFactory = (arena) =>
  new TemplateInterpreter(arena, { useSimulator: true });
export const hasTemplate = whyUnavailable() === undefined;
export { namesIn, StagedBackend } from './staged-backend.js';
