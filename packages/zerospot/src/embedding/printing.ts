import { type JavaThread, materialize, type Routine } from '@zerospot/runtime';
import type { Bridge } from './bridge.js';
import { textOf } from './exceptions.js';
import type { Root } from './roots.js';

/** How long JavaScript stands still for a `toString` that runs, and for one that has to wait. */
const RUNNING_MILLIS = 5000;
const BLOCKED_MILLIS = 100;

/**
 * Runs an object's `toString` before it returns, since JavaScript's printing cannot await. It takes
 * the scheduler's place meanwhile, so the VM must be between two slices.
 *
 * @returns Undefined if the method throws, or does not finish in time.
 */
export function textNow({ vm, callers, frame }: Bridge, root: Root): string | undefined {
  let printer: JavaThread | undefined;
  let text: string | undefined;
  let isDone = false;
  function* print(thread: JavaThread): Routine {
    callers.printing.add((printer = thread));
    const object = thread.handle(root.object);
    root.drop();
    try {
      text = yield* textOf(thread, object);
    } catch (error) {
      yield* materialize(thread, error);
    }
    callers.printing.delete(thread);
    isDone = true;
  }
  root.hold();
  callers.submit((thread) => frame.under(thread, print(thread)));

  const start = performance.now();
  try {
    for (let lastRan = start; !isDone && vm.scheduler.runNext();) {
      if (printer) callers.startCallback(printer);
      const now = performance.now();
      if (!printer?.isBlocked) lastRan = now;
      if (now - start > RUNNING_MILLIS || now - lastRan > BLOCKED_MILLIS) break;
    }
  } catch (error) {
    vm.scheduler.fail(error);
  }
  return text;
}
