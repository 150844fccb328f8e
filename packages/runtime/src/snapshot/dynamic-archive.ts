import { KlassField } from '@zerospot/arena/constants';
import type { ArchivedClasses } from '../oops/archived-classes.js';
import type { ClassLoaderData } from '../oops/class-loader-data.js';
import type { ClassOrigin, Klass } from '../oops/klass.js';
import type { Universe } from '../oops/universe.js';
import { type Image, type ImageReader, readImage } from './image.js';
import { INITIALIZED, PendingSites } from './pending-sites.js';
import { SavedClass, type SavedClasses } from './saved-classes.js';

/** What an archived class was made from, and so what its loader must present again. */
export type Provenance = readonly [
  source: number,
  module: number,
  /** Empty for a boot class. */
  digest: string,
  isWellFormed: boolean,
];

export interface ArchiveState {
  /** By Klass id, from the first that the snapshot lacks. An array class has neither. */
  readonly names: readonly string[];
  readonly provenances: readonly (Provenance | null)[];
  /** The jars, folders and modules. Code from each has a protection domain of its own. */
  readonly sources: readonly string[];
  /** How many of the run's candidates could not be archived. */
  readonly refusedCount: number;
}

export const ARCHIVE_BLOCKS = [
  /** What follows the snapshot's part of each. */
  'immortal',
  'classes',
  /** These replace the snapshot's. */
  'immortalReferences',
  'selectors',
  /** The array classes whose components are the snapshot's. */
  'arrays',
  /** See PendingSites. */
  'chains',
] as const;

type ArchiveImage = Image<ArchiveState, (typeof ARCHIVE_BLOCKS)[number]>;

/** The boot loader's code has no protection domain, so all of it counts as one source. */
export const BOOT_SOURCE = -2;

/** Where a VM's archive comes from. */
export interface ArchiveStore {
  /** Reads what `buildArchive` gave for this very snapshot. If it fails, it leaves `place` zero. */
  readonly read: ImageReader;
  /** A cryptographic digest. */
  digest(bytes: Uint8Array): string;
}

/** A program's classes as an earlier run left them: HotSpot's dynamic archive, on top of the snapshot. */
export class DynamicArchive implements ArchivedClasses {
  /** For how many of this run's classes a new archive would be no better. */
  settledCount: number;
  private readonly sites: PendingSites;
  private readonly idsByName = new Map<string, number>();
  private readonly state: ArchiveState;

  /** Reads an archive into a VM that has just been restored from its snapshot. */
  static open(vm: Universe, saved: SavedClasses, store: ArchiveStore): DynamicArchive | undefined {
    const image = readImage<ArchiveState, keyof ArchiveImage['blocks']>(
      vm.arena,
      ARCHIVE_BLOCKS,
      store.read,
    );
    if (!image) return undefined;
    const archive = new DynamicArchive(vm, saved, store, image);
    vm.arena.i32.fill(0, vm.arena.metadata.top, image.end);
    return archive;
  }

  private constructor(
    private readonly vm: Universe,
    private readonly saved: SavedClasses,
    private readonly store: ArchiveStore,
    { state, blocks }: ArchiveImage,
  ) {
    const { i32, immortal } = vm.arena;
    this.state = state;
    this.settledCount = state.refusedCount;
    this.sites = new PendingSites(vm, blocks.chains.slice());
    i32.set(blocks.immortal, immortal.allocate(blocks.immortal.length));
    vm.heap.immortalReferences.set(blocks.immortalReferences);
    vm.selectors.restore(blocks.selectors.slice());
    for (const array of blocks.arrays) {
      i32[i32[array + KlassField.elementKlass] + KlassField.arrayKlass] = array;
    }
    saved.add(blocks.classes, state.names);
    vm.klasses.dormantCount = state.names.length;
    state.names.forEach((name, index) => name && this.idsByName.set(name, index));
  }

  find(loader: ClassLoaderData, name: string, origin?: ClassOrigin): Klass | undefined {
    const index = this.idsByName.get(name);
    if (index === undefined) return undefined;
    const { vm, saved, state } = this;
    const { i32 } = vm.arena;
    const record = saved.records[saved.firstArchived + index];
    if (i32[record + SavedClass.loader] !== loader.id) return undefined;
    const klass = vm.klasses.at(i32[record + SavedClass.klass]);
    const provenance = state.provenances[index]!;
    const isSame =
      klass.module.id === provenance[1] &&
      (origin
        ? origin.source === state.sources[provenance[0]] &&
          this.store.digest(origin.bytes!) === provenance[2]
        : loader.isBoot);
    return isSame ? klass : undefined;
  }

  adopt(klass: Klass, supertypes: readonly Klass[], origin?: ClassOrigin): boolean {
    const { loader, name } = klass;
    if (loader.classes.has(name)) return false;
    if (klass.supertypes.some((each, index) => each !== supertypes[index])) return false;
    this.vm.dictionary.record(loader, klass);
    const provenance = this.provenanceOf(klass)!;
    klass.origin = origin ?? { source: this.state.sources[provenance[0]] };
    if (origin) klass.checks = { isWellFormed: provenance[3], transcript: '' };
    klass.isDormant = false;
    this.vm.klasses.dormantCount--;
    this.settledCount++;
    // Code from its own source needs neither a loader's answer nor a security manager's.
    this.noteResolved(klass, klass);
    return true;
  }

  noteResolved(owner: Klass, klass: Klass): void {
    const source = owner.loader.isBoot ? BOOT_SOURCE : this.provenanceOf(owner)?.[0];
    if (source !== undefined) this.sites.release(klass.address, source);
  }

  noteFailure({ address, metaspace }: Klass): void {
    if (!metaspace.isCollectible) this.sites.excluded.add(address);
  }

  noteInitialized({ address }: Klass): void {
    this.sites.release(address, INITIALIZED);
  }

  close(): void {
    this.idsByName.clear();
  }

  private provenanceOf({ address }: Klass): Provenance | null | undefined {
    const index = this.vm.arena.i32[address + KlassField.id] - this.saved.firstArchived;
    return index >= 0 && index < this.state.provenances.length
      ? this.state.provenances[index]
      : undefined;
  }
}
