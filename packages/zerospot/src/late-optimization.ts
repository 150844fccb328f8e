import type { Vm } from '@zerospot/runtime';

/** By release of Node: V8's flag for how much a function runs before it is optimised, and its default. */
const THRESHOLDS: Readonly<Record<number, [flag: string, usual: number]>> = {
  20: ['--interrupt-budget', 67_584],
  22: ['--invocation-count-for-turbofan', 3000],
};
const DELAY_FACTOR = 8;

/** A program that ends sooner is spared the loading of `node:v8`. */
const SHORT_RUN_MILLISECONDS = 75;

/**
 * Has V8 optimise later. Most of the runtime is busy only while classes load, and to optimise it takes
 * longer than it runs, which counts where no core is idle. From Node 24 on, V8 has a quick compiler
 * for such code. A flag belongs to the process, so this is for the command alone.
 *
 * Gives a function that restores the default, without which V8 would refuse the bytecode that is cached.
 */
export function optimizeLate(scheduler: Vm['scheduler']): () => void {
  const threshold = THRESHOLDS[parseInt(process.versions.node)];
  let v8: typeof import('node:v8') | undefined;
  const scale = (factor: number): void =>
    v8?.setFlagsFromString(`${threshold[0]}=${factor * threshold[1]}`);
  // A timer would come too late: while classes load, the event loop seldom turns.
  scheduler.onSlice = ({ vm }) => {
    if (!threshold || vm.uptimeMillis < SHORT_RUN_MILLISECONDS) return;
    scheduler.onSlice = undefined;
    v8 = process.getBuiltinModule('node:v8');
    scale(DELAY_FACTOR);
  };
  return () => scale(1);
}
