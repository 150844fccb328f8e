import type { InterpreterFactory } from '@zerospot/interpreter';
import { VmError } from '@zerospot/runtime';
import { userCache } from './cache.js';

export type Backend = 'zero' | 'template';

export interface BackendOptions {
  readonly useTosCaching?: boolean;
}

async function loadTemplateBackend(options: BackendOptions): Promise<InterpreterFactory | string> {
  const { TemplateInterpreter, whyUnavailable } = await import('@zerospot/template-interpreter');
  const imageCache = userCache();
  return (
    whyUnavailable() ?? ((arena) => new TemplateInterpreter(arena, { ...options, imageCache }))
  );
}

/**
 * Imports one backend. With no choice it is the template interpreter, where that can run.
 *
 * @throws VmError if the chosen one cannot run here.
 */
export async function loadBackend(
  backend: Backend | undefined,
  options: BackendOptions = {},
): Promise<InterpreterFactory> {
  if (backend !== 'zero') {
    const outcome = await loadTemplateBackend(options);
    if (typeof outcome !== 'string') return outcome;
    if (backend) throw new VmError(`The template interpreter cannot run here: ${outcome}`);
  }
  const { CppInterpreter } = await import('@zerospot/cpp-interpreter');
  return (arena) => new CppInterpreter(arena);
}
