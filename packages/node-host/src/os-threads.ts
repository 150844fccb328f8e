import type { OSThreadFactory, OSThreadStart } from '@zerospot/runtime';
import type { Backend, BackendOptions } from './backends.js';
import { builtin } from './host/system.js';

/** What `os-thread-main.ts` is given. */
export interface WorkerData {
  readonly start: OSThreadStart;
  readonly backend: Backend | undefined;
  readonly options: BackendOptions;
}

/**
 * Makes OSThreads of Node's Workers, which load the backend that `loadBackend` gives for the same
 * arguments. There are none but on x86-64: only there do plain stores publish an object safely.
 */
export function workerThreads(
  backend: Backend | undefined,
  options: BackendOptions = {},
): OSThreadFactory | undefined {
  if (process.arch !== 'x64') return undefined;
  return (start, onExit) => {
    const worker = new (builtin('worker_threads').Worker)(
      new URL('./os-thread-main.cjs', import.meta.url),
      {
        workerData: { start, backend, options } satisfies WorkerData,
        execArgv: [],
        // Otherwise Node would open its own streams on the program's output, and change their mode.
        stdout: true,
        stderr: true,
      },
    );
    worker.on('error', (error) => onExit(String(error)));
    worker.on('exit', (status) => onExit(`it exited with status ${status}`));
    worker.unref();
  };
}
