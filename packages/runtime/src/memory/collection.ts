import type { Ref } from '@zerospot/arena';
import type { Runtime } from '../threads/java-thread.js';
import { HeapExhausted } from '../utilities/java-error.js';
import { ClassUnloading } from './class-unloading.js';
import { ContinuationStacks, visitRecentContinuations } from './continuation-roots.js';
import { TENURE, visitStack } from './frame-roots.js';

/** The key in `vm.waitQueues` on which the Reference Handler waits. */
export const PENDING_REFERENCES = Symbol('pending references');

export interface CollectionRequest {
  /** As `-verbose:gc` shows it. */
  readonly cause: string;
  readonly full?: boolean;
  readonly clearSoftReferences?: boolean;
  readonly neededUnits?: number;
}

/** Of the heap or of class metadata, in bytes. */
export interface MemoryUsage {
  readonly used: number;
  readonly committed: number;
  readonly maximum: number;
}

/** What `memoryUsages` gives for each kind of memory. */
export type MemoryUsages = Readonly<Record<'heap' | 'metaspace', MemoryUsage>>;

/** How full the VM's memory is now. */
export function memoryUsages({ heap, arena }: Runtime): MemoryUsages {
  const { start, top, end, room } = arena.metadata;
  return {
    heap: { used: heap.usedBytes, committed: heap.committedBytes, maximum: heap.maximumBytes },
    metaspace: {
      used: 4 * (end - start - room),
      committed: 4 * (top - start),
      maximum: 4 * (end - start),
    },
  };
}

/** One collection that has ended. Its times are the VM's uptime. */
export interface GcInfo {
  /** Counts those of its kind, from 1. */
  readonly id: number;
  readonly isFull: boolean;
  readonly cause: string;
  readonly startMillis: number;
  readonly endMillis: number;
  readonly before: MemoryUsages;
  readonly after: MemoryUsages;
}

/** What the management beans report. */
export class CollectionStatistics {
  readonly young: { count: number; millis: number; last?: GcInfo } = { count: 0, millis: 0 };
  readonly full: typeof this.young = { count: 0, millis: 0 };
  /** Called as each collection ends. It must not touch the heap. */
  onCollection: ((info: GcInfo) => void) | undefined = undefined;
  /** The most that was held before a collection, and what the heap held after the last. */
  readonly peakBytes = { heap: 0, metaspace: 0 };
  survivingBytes = 0;
}

/** Replaces each reference that a thread holds by what `visit` returns. */
export function visitRoots(vm: Runtime, visit: (ref: Ref) => Ref, isFull: boolean): void {
  for (const thread of vm.threads.list.values()) {
    thread.visitRoots(visit);
    if (isFull || !thread.isBlocked || thread.collectionsSinceRun++ < TENURE) {
      visitStack(thread, visit);
    }
  }
  if (!isFull) visitRecentContinuations(vm, visit);
}

/**
 * Collects garbage. Every raw reference that the caller holds is stale afterwards. While the
 * GcLocker is held, it does nothing.
 */
export function collect(vm: Runtime, request: CollectionRequest): void {
  if (vm.gcLocker.isLocked) return;
  const { heap, metaspaces, continuations } = vm;
  const start = vm.uptimeMillis;
  vm.scheduler.safepoint();
  const before = memoryUsages(vm);
  const result = heap.collect(
    {
      forEachRoot: (visit, isFull) => visitRoots(vm, visit, isFull),
      beforeFullCollection: () => vm.foreignHeap?.beforeFullCollection(request.full ?? false),
      sweepWeakRoots(forward, isFull) {
        vm.strings.sweep(forward, isFull);
        vm.foreignHeap?.sweepWeakRoots(forward);
        vm.jni?.sweepWeakRoots(forward);
      },
      classes: metaspaces.collectible.length > 0 ? new ClassUnloading(vm) : undefined,
      stacks: new ContinuationStacks(vm),
    },
    {
      ...request,
      full:
        request.full ||
        vm.flags.fullCollectionsOnly ||
        metaspaces.isOverThreshold ||
        continuations.isOverThreshold,
      nowMillis: Math.floor(start),
    },
  );
  if (heap.pendingReferences !== 0) vm.waitQueues.wakeAll(PENDING_REFERENCES);

  const statistics = vm.attachment(CollectionStatistics);
  for (const pool of ['heap', 'metaspace'] as const) {
    statistics.peakBytes[pool] = Math.max(statistics.peakBytes[pool], before[pool].used);
  }
  statistics.survivingBytes = result.usedAfter;
  const { young, full } = statistics;
  const millis = vm.uptimeMillis - start;
  if (vm.flags.verboseGc) {
    const [from, to, capacity] = [result.usedBefore, result.usedAfter, result.capacity].map(
      (bytes) => `${Math.floor(bytes / 2 ** 20)}M`,
    );
    const pause = `Pause ${result.full ? 'Full' : 'Young'} (${request.cause})`;
    const sizes = `${from}->${to}(${capacity})`;
    vm.log('gc', `GC(${young.count + full.count}) ${pause} ${sizes} ${millis.toFixed(3)}ms`);
  }
  const totals = result.full ? full : young;
  totals.count++;
  totals.millis += millis;
  totals.last = {
    id: totals.count,
    isFull: result.full,
    cause: request.cause,
    startMillis: start,
    endMillis: start + millis,
    before,
    after: memoryUsages(vm),
  };
  statistics.onCollection?.(totals.last);
}

/**
 * Repeats an attempt that ran out of heap after ever more thorough collections. The attempt must
 * fetch its references afresh each time.
 */
export function retryAfterCollection<Result>(
  vm: Runtime,
  failure: HeapExhausted,
  attempt: () => Result,
): Result {
  if (failure.units * 4 > vm.heap.maximumBytes) throw failure;
  for (let round = 0; ; round++) {
    const cause = 'Allocation Failure';
    collect(vm, {
      cause,
      neededUnits: failure.units,
      full: round > 0,
      clearSoftReferences: round > 1,
    });
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof HeapExhausted) || round === 2) throw error;
    }
  }
}

/** Allocates, and collects if it must. As at a yield, the caller may hold no raw reference. */
export function allocateOrCollect(vm: Runtime, allocate: () => Ref): Ref {
  try {
    return allocate();
  } catch (error) {
    if (!(error instanceof HeapExhausted)) throw error;
    return retryAfterCollection(vm, error, allocate);
  }
}
