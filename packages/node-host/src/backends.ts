import { closeSync, constants, openSync, writeSync } from 'node:fs';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { VmError } from '@zerospot/runtime';
import { userCache } from './cache.js';

/**
 * `'template'` or `'zero'`; the path, URL or package name of a module whose default export is an
 * InterpreterFactory; or such a factory. Undefined is `'template'` where the CPU runs that, else `'zero'`.
 */
export type Backend = BuiltInBackend | (string & {}) | URL | InterpreterFactory;

/** One of zerospot's own interpreters. */
export type BuiltInBackend = 'template' | 'zero' | undefined;

/** For the template interpreter. */
export interface BackendOptions {
  readonly useTosCaching?: boolean;
  /** By default the simulator serves only where `'template'` is asked for, and the CPU cannot run it. */
  readonly useSimulator?: boolean;
  readonly writePerfMap?: boolean;
}

/** Whether a backend is one of zerospot's own. */
export function isBuiltIn(backend: Backend): backend is BuiltInBackend {
  return backend === undefined || backend === 'template' || backend === 'zero';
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

/**
 * Imports one of zerospot's own interpreters.
 *
 * @throws VmError if it cannot run here.
 */
export async function loadBuiltInBackend(
  backend: BuiltInBackend,
  options: BackendOptions = {},
): Promise<InterpreterFactory> {
  if (backend !== 'zero') {
    const { TemplateInterpreter, whyUnavailable } = await import('@zerospot/template-interpreter');
    const { useSimulator, writePerfMap } = options;
    const obstacle = useSimulator ? undefined : whyUnavailable();
    if (backend && obstacle && useSimulator === false) {
      throw new VmError(`The template interpreter needs the simulator here: ${obstacle}`);
    }
    // The switch is faster than simulated templates.
    if (backend || !obstacle) {
      const imageCache = userCache();
      return (arena) => {
        const interpreter = new TemplateInterpreter(arena, { ...options, imageCache });
        if (writePerfMap && !interpreter.isSimulated) appendToPerfMap(interpreter.perfMap());
        return interpreter;
      };
    }
  }
  const { CppInterpreter } = await import('@zerospot/cpp-interpreter');
  return (arena) => new CppInterpreter(arena);
}
