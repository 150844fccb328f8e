import { closeSync, constants, openSync, writeSync } from 'node:fs';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { VmError } from '@zerospot/runtime';
import { userCache } from './cache.js';

export type Backend = 'zero' | 'template';

export interface BackendOptions {
  readonly useTosCaching?: boolean;
  readonly writePerfMap?: boolean;
}

/** Linux `perf` looks only here. Anyone may write to /tmp, so a link is not followed. */
function appendToPerfMap(lines: string): void {
  const { O_WRONLY, O_CREAT, O_APPEND, O_NOFOLLOW } = constants;
  const path = `/tmp/perf-${process.pid}.map`;
  try {
    const descriptor = openSync(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0o600);
    writeSync(descriptor, lines);
    closeSync(descriptor);
  } catch (error) {
    throw new VmError(`Cannot write the perf map: ${(error as Error).message}`);
  }
}

async function loadTemplateBackend(options: BackendOptions): Promise<InterpreterFactory | string> {
  const { TemplateInterpreter, whyUnavailable } = await import('@zerospot/template-interpreter');
  const imageCache = userCache();
  const factory: InterpreterFactory = (arena) => {
    const interpreter = new TemplateInterpreter(arena, { ...options, imageCache });
    if (options.writePerfMap) appendToPerfMap(interpreter.perfMap());
    return interpreter;
  };
  return whyUnavailable() ?? factory;
}

/**
 * Imports one backend. With no choice it is the template interpreter, where that can run.
 *
 * @throws VmError if the chosen one cannot run here.
 */
export async function loadBackend(
  backend: Backend | undefined,
  options: BackendOptions = {},
  pacing?: { holdBack(): void; release(): void },
): Promise<InterpreterFactory> {
  if (backend !== 'zero') {
    const outcome = await loadTemplateBackend(options);
    if (typeof outcome !== 'string') return outcome;
    if (backend) throw new VmError(`The template interpreter cannot run here: ${outcome}`);
  }
  const { CppInterpreter } = await import('@zerospot/cpp-interpreter');
  return (arena) => {
    pacing?.holdBack();
    return new CppInterpreter(arena, { onHot: pacing && (() => pacing.release()) });
  };
}
