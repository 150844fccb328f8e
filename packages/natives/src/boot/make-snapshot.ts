import { type Snapshot, takeSnapshot, type Vm } from '@zerospot/runtime';
import { initialize, initializeLibrary } from './boot-sequence.js';
import { preloadedClasses } from './preloaded-classes.js';
import { warmUpCallSites } from './warm-up.js';

/** What every program initialises, and which learns nothing of its environment by that. */
const INITIALIZED = ['java/util/Locale', 'jdk/internal/ref/CleanerFactory'];

/**
 * Boots a new Vm, whose Host should show it nothing of the user's, and takes its snapshot. The
 * result is undefined if the boot fails, as it will again, visibly, without a snapshot.
 */
export function makeSnapshot(vm: Vm): Snapshot | undefined {
  let snapshot: Snapshot | undefined;
  const main = vm.threads.startBare(false, function* (thread) {
    try {
      yield* initializeLibrary(thread);
      yield* initialize(thread, ...INITIALIZED);
      yield* warmUpCallSites(thread);
    } catch {
      return yield* thread.block();
    }
    snapshot = takeSnapshot(thread, preloadedClasses());
    yield* thread.block();
  });
  while (vm.scheduler.runNext()) {
    // A snapshot holds no stack, so the library's own threads must stay at their start.
    for (const thread of vm.threads.list.values()) {
      if (thread !== main) vm.scheduler.setSuspended(thread, true);
    }
  }
  return snapshot;
}
