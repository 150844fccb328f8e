import type { Routine } from '../utilities/routine.js';
import type { JavaThread } from './java-thread.js';

/** Threads that wait inside the VM: for a class to initialise, for the Host, or for one another. */
export class WaitQueues {
  private readonly waiters = new Map<unknown, Set<JavaThread>>();

  /** Blocks until `wakeAll(key)` or any other wake-up, so callers check their condition again. */
  wait(thread: JavaThread, key: unknown, timeoutMillis: number = Infinity): Routine {
    return this.waitForAny(thread, [key], timeoutMillis);
  }

  /** The same for several keys. */
  *waitForAny(thread: JavaThread, keys: readonly unknown[], timeoutMillis: number): Routine {
    const { waiters } = this;
    for (const key of keys) waiters.set(key, (waiters.get(key) ?? new Set()).add(thread));
    yield* thread.block(thread.deadlineIn(timeoutMillis));
    for (const key of keys) {
      const queue = waiters.get(key);
      if (queue?.delete(thread) && queue.size === 0) waiters.delete(key);
    }
  }

  wakeAll(key: unknown): void {
    const queue = this.waiters.get(key);
    if (queue) for (const thread of queue) thread.wake();
  }
}
