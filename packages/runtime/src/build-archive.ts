import type { Address, Arena } from '@zerospot/arena';
import { InitState, KlassField } from '@zerospot/arena/constants';
import { AbstractInterpreter } from '@zerospot/interpreter';
import type { Klass } from './oops/klass.js';
import type { Universe } from './oops/universe.js';
import {
  ARCHIVE_BLOCKS,
  type ArchiveState,
  BOOT_SOURCE,
  type Provenance,
} from './snapshot/dynamic-archive.js';
import { encodeImage } from './snapshot/image.js';
import { saveClass, SavedClass } from './snapshot/saved-classes.js';
import { SiteArchiver } from './snapshot/site-archiver.js';
import type { Snapshot } from './snapshot/snapshot.js';
import { Twins } from './snapshot/twins.js';
import { JavaThread } from './threads/java-thread.js';
import { growingStack } from './threads/stack-block.js';
import { Vm } from './vm.js';

/** For a VM that only links. It declines nothing. */
class IdleInterpreter extends AbstractInterpreter {
  readonly name = 'idle';

  override declines(): boolean {
    return false;
  }

  protected execute(): never {
    throw new Error('an archive is made without running Java');
  }
}

/** The classes that the built-in loaders have defined from files since the snapshot. */
export function archiveCandidates(vm: Universe): Klass[] {
  return vm.klasses.byId.filter(
    (klass): klass is Klass => !!klass?.origin && klass.loader.isBuiltIn,
  );
}

function methodRecords({ arena: { i32 } }: Universe, klass: Address, count: number): Int32Array {
  const table = i32[klass + KlassField.methods];
  return i32.subarray(table, table + count);
}

/**
 * Makes the archive of a run that has ended. That is done in another VM, which runs no Java and so
 * never sees the program's data, and is good for nothing afterwards.
 *
 * @param snapshot The one that the run began with, read afresh.
 */
export function buildArchive(run: Vm, snapshot: Snapshot): Uint8Array {
  // Restoring wipes the blocks.
  const snapshotClasses = Array.from(snapshot.blocks.classes);
  const { archiveStore, ...options } = run.options;
  const interpreter = (arena: Arena): AbstractInterpreter => new IdleInterpreter(arena);
  // Its arena may be small, and it allocates next to nothing.
  const flags = { ...run.flags, youngBytes: 1 << 20 };
  const vm = new Vm({ ...options, interpreter, flags }, snapshot);
  const thread = new JavaThread(vm, 1, growingStack(vm.flags.stackBytes));
  const { arena, klasses } = vm;
  const { i32, metadata, immortal } = arena;
  const [metadataStart, immortalStart] = [metadata.top, immortal.top];
  const sources: string[] = [];
  const numberOf = ({ origin }: Klass): number =>
    sources.includes(origin!.source)
      ? sources.indexOf(origin!.source)
      : sources.push(origin!.source) - 1;
  const sites = new SiteArchiver(run, thread, (klass) =>
    klass.loader.isBoot ? BOOT_SOURCE : numberOf(klass),
  );
  const archiveSites = (original: Address, twin: Address, count: number): void => {
    const originals = methodRecords(run, original, count);
    methodRecords(vm, twin, count).forEach((each, index) => sites.archive(originals[index], each));
  };

  const twins = new Twins(run, vm);
  const candidates = archiveCandidates(run);
  const pairs = candidates.flatMap((klass) => {
    const twin = twins.of(klass);
    return twin ? [[klass, twin]] : [];
  });
  twins.copyLoaders();
  // All methods are linked before any constant is resolved, or they would take it as known.
  for (const [klass, twin] of pairs) twins.link(klass, twin);
  for (const [klass, twin] of pairs) archiveSites(klass.address, twin.address, twin.methodCount);
  // The snapshot's classes have instructions that wait for others too.
  for (const saved of snapshotClasses.filter((each) => each !== 0)) {
    const klass = i32[saved + SavedClass.klass];
    if (run.arena.i32[klass + KlassField.initState] === InitState.loaded) continue;
    archiveSites(klass, klass, i32[saved + SavedClass.methodCount]);
  }

  const added = klasses.byId.slice(snapshotClasses.length) as Klass[];
  const provenanceOf = (klass: Klass): Provenance => [
    numberOf(klass),
    klass.module.id,
    klass.origin!.bytes ? archiveStore!.digest(klass.origin!.bytes) : '',
    klass.checks?.isWellFormed ?? false,
  ];
  const state: ArchiveState = {
    names: added.map((klass) => (klass.isInstanceKlass ? klass.name : '')),
    provenances: added.map((klass) => (klass.isInstanceKlass ? provenanceOf(klass) : null)),
    sources,
    refusedCount: candidates.length - pairs.length,
  };
  const arrays = added.filter(({ component }) => component && component.address < metadataStart);
  const blocks = {
    immortal: i32.subarray(immortalStart, immortal.top),
    classes: Int32Array.from(added, (klass) => (klass.isInstanceKlass ? saveClass(klass) : 0)),
    immortalReferences: vm.heap.immortalReferences,
    selectors: Int32Array.from(vm.selectors.meanings),
    arrays: Int32Array.from(arrays, ({ address }) => address),
    chains: sites.pending.save(vm),
  };
  return encodeImage(arena, metadataStart, ARCHIVE_BLOCKS, { state, blocks });
}
