import { delimiter, resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import {
  archiveCandidates,
  type ArchiveStore,
  buildArchive,
  type ImageReader,
  type Vm,
} from '@zerospot/runtime';
import { userCache } from './cache.js';
import { digestOf } from './checked-classes.js';
import type { JdkVmOptions } from './jdk-vm.js';
import type { CachedSnapshot } from './snapshots.js';

/** An archive is made only if it would serve this many more classes, and this share of the run's. */
const WORTHWHILE_CLASSES = 48;
const WORTHWHILE_SHARE = 1 / 4;

/** More would leave too little of the metadata region to a later run that needs other classes. */
const MAXIMUM_CLASSES = 16_384;

/** About what a class takes of an archive. */
const CLASS_BYTES = 4096;

/** Tells programs apart: by the class path, and the main class or else Node's own script. */
function programOf(properties: JdkVmOptions['properties']): unknown[] {
  const main = properties?.get('sun.java.command')?.split(' ')[0] ?? process.argv[1];
  const classPath = properties?.get('java.class.path')?.split(delimiter).filter(Boolean) ?? [];
  try {
    return [main, ...classPath.map((each) => resolve(each))];
  } catch {
    // The working directory has been removed, which the boot will report.
    return [main];
  }
}

/** A program's archive in the user's cache. Its name is only a hint: each class is checked as it is loaded. */
export class CachedArchive implements ArchiveStore {
  readonly digest = digestOf;
  private readonly cache = userCache('archives');
  private readonly identity: string;
  private readonly key: string;
  private isSaved = false;

  constructor(
    { properties, flags }: JdkVmOptions,
    private readonly snapshot: CachedSnapshot,
  ) {
    this.identity = JSON.stringify([
      snapshot.state.fingerprint,
      flags?.verify,
      flags?.restrictContended,
      programOf(properties),
    ]);
    this.key = `archive-${crc32(this.identity).toString(16)}`;
  }

  readonly read: ImageReader = (place) => this.cache.get(this.key, this.identity, place);

  /** Saves the classes of a run that has ended, unless the archive that it had has served well enough. */
  save(vm: Vm): void {
    if (this.isSaved || vm.declinedKinds.size > 0) return;
    this.isSaved = true;
    const count = archiveCandidates(vm).length;
    const gain = count - (vm.archive?.settledCount ?? 0);
    const isWorthwhile = gain >= Math.max(WORTHWHILE_CLASSES, WORTHWHILE_SHARE * count);
    if (!isWorthwhile || count > MAXIMUM_CLASSES || !this.cache.hasRoomFor(count * CLASS_BYTES))
      return;
    try {
      const snapshot = this.snapshot.readAgain();
      if (snapshot) this.cache.set(this.key, buildArchive(vm, snapshot), this.identity);
    } catch {
      // Memory may be short, or the JDK gone. The program has ended, and must not fail for that.
    }
  }
}
