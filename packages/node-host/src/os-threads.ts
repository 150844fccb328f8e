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
  /** Whether it is to run compiled code too. */
  readonly hasShark: boolean;
  readonly gate: Int32Array;
}

/**
 * Node aborts if the process exits while a Worker loads a native addon, such as koffi. So a Worker
 * is counted while it loads its backend, an exit awaits those that are, and no other then begins.
 */
export const enum GateField {
  loading,
  isExiting,
  size,
}

/** A backend from outside may never finish loading. */
const LONGEST_LOAD_MILLIS = 5000;

let processGate: Int32Array | undefined;

function newGate(): Int32Array {
  const gate = new Int32Array(new SharedArrayBuffer(GateField.size * 4));
  process.once('exit', () => {
    Atomics.store(gate, GateField.isExiting, 1);
    for (let count; (count = Atomics.load(gate, GateField.loading)) > 0;) {
      if (Atomics.wait(gate, GateField.loading, count, LONGEST_LOAD_MILLIS) === 'timed-out') return;
    }
  });
  return gate;
}

/**
 * Makes OSThreads of Node's Workers, each of which loads the backend. There are none but on x86-64:
 * only there do plain stores publish an object safely.
 */
export function workerThreads(
  backend: WorkerBackend,
  hasShark: boolean = false,
): OSThreadFactory | undefined {
  if (process.arch !== 'x64') return undefined;
  return (start, onExit) => {
    const worker = new (builtin('worker_threads').Worker)(
      new URL('./os-thread-main.cjs', import.meta.url),
      {
        workerData: {
          start,
          backend,
          hasShark,
          gate: (processGate ??= newGate()),
        } satisfies WorkerData,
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
