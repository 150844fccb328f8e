import type { Routine } from '../utilities/routine.js';
import type { JavaThread } from './java-thread.js';

/** Threads that wait inside the VM: for a class to initialise, for the Host, or for one another. */
export class WaitQueues {
  private readonly waiters = new Map<unknown, Set<JavaThread>>();

  /** Blocks until `wakeAll(key)` or any other wake-up, so callers check their condition again. */
  *wait(thread: JavaThread, key: unknown, timeoutMillis: number = Infinity): Routine {
    const queue = this.waiters.get(key) ?? new Set();
    this.waiters.set(key, queue.add(thread));
    yield* thread.block(thread.deadlineIn(timeoutMillis));
    queue.delete(thread);
    if (queue.size === 0 && this.waiters.get(key) === queue) this.waiters.delete(key);
  }

  wakeAll(key: unknown): void {
    const queue = this.waiters.get(key);
    if (queue) for (const thread of queue) thread.wake();
  }
}
