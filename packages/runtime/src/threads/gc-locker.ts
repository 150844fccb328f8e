import type { Routine } from '../utilities/routine.js';
import type { JavaThread, Runtime } from './java-thread.js';

/**
 * Puts collections off while C holds the address of an array. Once one is needed, the other threads
 * wait until it can run.
 */
export class GcLocker {
  /** How many arrays each thread holds. */
  private readonly holders = new Map<JavaThread, number>();

  constructor(private readonly vm: Pick<Runtime, 'heap' | 'waitQueues'>) {}

  get isLocked(): boolean {
    return this.holders.size > 0;
  }

  isHeldBy(thread: JavaThread): boolean {
    return this.holders.has(thread);
  }

  lock(thread: JavaThread): void {
    this.holders.set(thread, (this.holders.get(thread) ?? 0) + 1);
  }

  unlock(thread: JavaThread): void {
    const count = this.holders.get(thread) ?? 0;
    if (count > 1) this.holders.set(thread, count - 1);
    else this.holders.delete(thread);
    if (!this.isLocked) this.vm.waitQueues.wakeAll(this);
  }

  /** Whether other threads keep a collection from running, which has been asked for. */
  mustStall(thread: JavaThread): boolean {
    return this.isLocked && this.vm.heap.collectionRequested && !this.isHeldBy(thread);
  }

  *stall(thread: JavaThread): Routine {
    while (this.mustStall(thread)) yield* this.vm.waitQueues.wait(thread, this);
  }
}
