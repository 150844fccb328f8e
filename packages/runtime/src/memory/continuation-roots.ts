import type { Ref } from '@zerospot/arena';
import type { SuspendedStacks } from '@zerospot/gc';
import type { Runtime } from '../threads/java-thread.js';
import { forEachFrameOf, monitorsOf } from '../threads/stack-walk.js';
import { TENURE, visitFrames } from './frame-roots.js';

/** To a young collection, the stacks of the continuations that have run lately are roots. */
export function visitRecentContinuations(vm: Runtime, visit: (ref: Ref) => Ref): void {
  const { continuations } = vm;
  continuations.recent = continuations.recent.filter((continuation) => {
    const { collectionsSinceRun, carrier, block } = continuation;
    if (collectionsSinceRun < 0) return false;
    // One that is mounted is visited with its carrier.
    if (!carrier) visitFrames(vm, block.suspended, visit);
    continuation.collectionsSinceRun =
      collectionsSinceRun + 1 < TENURE ? collectionsSinceRun + 1 : -1;
    return continuation.collectionsSinceRun >= 0;
  });
}

/** A full collection traces a continuation's stack from its chunk, and frees it with that. */
export class ContinuationStacks implements SuspendedStacks {
  constructor(private readonly vm: Runtime) {}

  trace(chunk: Ref, visit: (ref: Ref) => Ref): void {
    const continuation = this.vm.continuations.of(chunk);
    if (!continuation || continuation.carrier || continuation.isReached) return;
    continuation.isReached = true;
    visitFrames(this.vm, continuation.block.suspended, visit);
  }

  sweep(): void {
    const { vm } = this;
    const { continuations } = vm;
    continuations.forEach((continuation) => {
      continuation.collectionsSinceRun = -1;
      if (continuation.isReached || continuation.carrier) return;
      forEachFrameOf(vm, continuation.block.suspended, (_method, _bcp, frame) => {
        for (const object of monitorsOf(vm, frame)) vm.monitors.orphan(object, continuation.id);
      });
      continuations.remove(continuation);
    });
    continuations.recent = [];
    continuations.resetThreshold();
  }

  adjust(forward: (ref: Ref) => Ref): void {
    this.vm.continuations.forEach((continuation) => {
      if (continuation.isReached) visitFrames(this.vm, continuation.block.suspended, forward);
      continuation.isReached = false;
    });
  }
}
