import { objectSize, type Ref } from '@zerospot/arena';
import { collect, javaField, type JavaThread, ThreadStatus, type Vm } from '@zerospot/runtime';
import { threadOf } from '../library/threads.js';

const SYNCHRONIZER = 'java/util/concurrent/locks/AbstractOwnableSynchronizer';
const parkBlockerField = javaField('java/lang/Thread', 'parkBlocker');
const ownerField = javaField(SYNCHRONIZER, 'exclusiveOwnerThread');

/** What a parked thread has said that it waits for, or 0. */
export function parkBlockerOf({ vm, currentObject, status }: JavaThread): Ref {
  const isParked = status === ThreadStatus.parked || status === ThreadStatus.timedParked;
  return isParked ? parkBlockerField.get(vm, currentObject) : 0;
}

/** The object whose monitor a thread is waiting to enter, or on which it is parked, or 0. */
export function awaitedLock(thread: JavaThread): Ref {
  if (thread.status !== ThreadStatus.blockedOnMonitor) return parkBlockerOf(thread);
  return thread.awaitedMonitor?.ref ?? 0;
}

/** The thread that holds the monitor, or the `java.util.concurrent` lock, that this one waits for. */
export function lockOwner(thread: JavaThread): JavaThread | undefined {
  const { vm } = thread;
  const lock = awaitedLock(thread);
  if (lock === 0) return undefined;
  if (thread.status === ThreadStatus.blockedOnMonitor) {
    // A lock may have been handed to a thread that has yet to wake.
    const owner = vm.monitors.ownerOf(lock);
    return owner === thread.ownerId ? undefined : vm.threads.withOwnerId(owner);
  }
  if (!vm.objects.isInstance(lock, vm.dictionary.bootClass(SYNCHRONIZER))) return undefined;
  const owner = ownerField.get(vm, lock);
  return owner === 0 ? undefined : threadOf(vm, owner);
}

/** The cycles of threads in which each waits for a lock that the next one holds. As in HotSpot, none has a virtual thread. */
export function findDeadlocks(vm: Vm): JavaThread[][] {
  vm.scheduler.safepoint();
  const seen = new Set<JavaThread>();
  const cycles: JavaThread[][] = [];
  for (const first of vm.threads.list.values()) {
    const path: JavaThread[] = [];
    let thread: JavaThread | undefined = first;
    for (; thread && !thread.isCarrying && !seen.has(thread); thread = lockOwner(thread)) {
      seen.add(thread);
      path.push(thread);
    }
    if (thread && path.includes(thread)) cycles.push(path.slice(path.indexOf(thread)));
  }
  return cycles;
}

/**
 * The `java.util.concurrent` locks that are held, by their owners' `java.lang.Thread`. Only a search
 * of the heap can tell, so this collects first, which leaves the objects end to end.
 */
export function ownedSynchronizers(vm: Vm): Map<Ref, Ref[]> {
  const synchronizer = vm.dictionary.bootClass(SYNCHRONIZER);
  collect(vm, { cause: 'Heap Inspection Initiated GC', full: true });
  const owned = new Map<Ref, Ref[]>();
  for (const { start, end } of vm.heap.usedRegions()) {
    for (let object = start; object < end; object += objectSize(vm.arena, object)) {
      const owner = vm.objects.isInstance(object, synchronizer) ? ownerField.get(vm, object) : 0;
      if (owner !== 0) owned.set(owner, [...(owned.get(owner) ?? []), object]);
    }
  }
  return owned;
}
