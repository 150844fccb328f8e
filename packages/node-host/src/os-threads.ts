import type { OSThreadFactory, OSThreadStart } from '@zerospot/runtime';
import type { BackendOptions, BuiltInBackend } from './backends.js';
import { builtin } from './host/system.js';

/** A backend in a form that can be sent to a Worker. */
export type WorkerBackend =
  | { readonly name: BuiltInBackend; readonly options: BackendOptions | undefined }
  | { readonly href: string; readonly label: string };

/** What `os-thread-main.ts` is given. */
export interface WorkerData {
  readonly start: OSThreadStart;
  readonly backend: WorkerBackend;
}

/**
 * Makes OSThreads of Node's Workers, each of which loads the backend. There are none but on x86-64:
 * only there do plain stores publish an object safely.
 */
export function workerThreads(backend: WorkerBackend): OSThreadFactory | undefined {
  if (process.arch !== 'x64') return undefined;
  return (start, onExit) => {
    const worker = new (builtin('worker_threads').Worker)(
      new URL('./os-thread-main.cjs', import.meta.url),
      {
        workerData: { start, backend } satisfies WorkerData,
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
