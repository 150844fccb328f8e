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

/** An archive is made, or made again, only if it would serve this many more classes. */
const WORTHWHILE_CLASSES = 48;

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
    const classPath = properties?.get('java.class.path')?.split(delimiter).filter(Boolean) ?? [];
    const main = properties?.get('sun.java.command')?.split(' ')[0];
    const program = [classPath.map((each) => resolve(each)), main];
    this.identity = JSON.stringify([
      snapshot.state.fingerprint,
      flags?.verify,
      flags?.restrictContended,
      program,
    ]);
    this.key = `archive-${crc32(this.identity).toString(16)}`;
  }

  readonly read: ImageReader = (place) => this.cache.get(this.key, this.identity, place);

  /**
   * Saves the classes of a run that has ended, if many have changed or there are many more. A run that
   * only needs others leaves the archive be, so two uses of one program do not remake it in turn.
   */
  save(vm: Vm): void {
    if (this.isSaved || vm.declinedKinds.size > 0) return;
    this.isSaved = true;
    const { candidateCount = 0, staleCount = 0 } = vm.archive ?? {};
    const gain = Math.max(archiveCandidates(vm).length - 1.125 * candidateCount, staleCount);
    if (gain < WORTHWHILE_CLASSES) return;
    try {
      const snapshot = this.snapshot.readAgain();
      if (snapshot) this.cache.set(this.key, buildArchive(vm, snapshot), this.identity);
    } catch {
      // Memory may be short, or the JDK gone. The program has ended, and must not fail for that.
    }
  }
}
