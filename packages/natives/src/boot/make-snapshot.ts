import { inJavaTerms, takeSnapshot, type Vm, VmError } from '@zerospot/runtime';
import { jdkOf } from '../library/release.js';
import { markTerminated, startThread } from '../library/threads.js';
import { recordReads } from './boot-reads.js';
import { initialize, initializeLibrary } from './boot-sequence.js';
import { dependenciesOf } from './environment.js';
import preloaded from './preloaded-classes.json';
import { warmUpCallSites } from './warm-up.js';
import { warmUpReflection } from './warm-up-reflection.js';

/** What every program initialises, and which learns nothing of its environment by that. */
const INITIALIZED = ['java/util/Locale', 'jdk/internal/ref/CleanerFactory'];

/**
 * The classes that many programs need. `tools/scripts/class-list.js` lists them by package, under the
 * first release in which they are needed.
 */
function preloadedClasses(vm: Vm): string[] {
  return Object.entries(preloaded)
    .filter(([since]) => Number(since) <= jdkOf(vm).release)
    .flatMap(([, packages]) => Object.entries<string>(packages))
    .flatMap(([packageName, names]) => names.split(' ').map((name) => `${packageName}/${name}`));
}

/**
 * Boots a new Vm, whose Host should show it nothing of the user's, and takes its snapshot. The
 * result is undefined if the boot fails, as it will again, visibly, without a snapshot. So it is if
 * the library keeps something that differs from run to run; the Host's log then says what.
 */
export function makeSnapshot(vm: Vm): Uint8Array | undefined {
  let snapshot: Uint8Array | undefined;
  vm.flags.classUnloading = false;
  const main = startThread(vm, false, function* (thread) {
    const stopRecording = recordReads(thread);
    try {
      yield* initializeLibrary(thread);
      yield* initialize(thread, ...INITIALIZED);
      yield* warmUpCallSites(thread);
      yield* warmUpReflection(thread);
    } catch (error) {
      // A fault of the VM itself is thrown on.
      if (!(error instanceof VmError)) inJavaTerms(error);
      return yield* thread.block();
    }
    const { properties, stale } = dependenciesOf(stopRecording());
    if (stale) {
      vm.host.log(`No snapshot: ${stale.reader} has read ${stale.name}, which may change.\n`);
      return yield* thread.block();
    }
    for (const other of vm.threads.list.values()) if (other !== thread) markTerminated(other);
    snapshot = takeSnapshot(thread, preloadedClasses(vm), properties);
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
