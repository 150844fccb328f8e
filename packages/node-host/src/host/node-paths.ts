import * as fs from 'node:fs';
import {
  type ByteString,
  type FileStatus,
  type FileSystemStatus,
  type FileTarget,
  type Paths,
  unsupported,
} from '@zerospot/runtime';
import { type Descriptors, type HostContext, resolvePath } from './descriptors.js';
import { attempt, toPath } from './system.js';

/**
 * Node takes seconds as a double and cuts them to microseconds, so this aims at the middle of one.
 * It takes a negative number to mean now, but not a negative numeral.
 */
function toSeconds(nanos: bigint): string {
  if (nanos % 1_000_000_000n === 0n) return String(nanos / 1_000_000_000n);
  return String((Number(nanos / 1000n) + (nanos < 0n ? -0.5 : 0.5)) / 1e6);
}

/** What Node's own calls can do with paths. It sets times to the microsecond. */
export class NodePaths implements Paths {
  constructor(
    protected readonly context: HostContext,
    protected readonly files: Descriptors,
  ) {}

  status(target: FileTarget): FileStatus {
    const options = { bigint: true } as const;
    const status = this.apply(
      target,
      (descriptor) => fs.fstatSync(descriptor, options),
      (path) => fs.statSync(path, options),
      (path) => fs.lstatSync(path, options),
    );
    return {
      mode: Number(status.mode),
      device: status.dev,
      inode: status.ino,
      representedDevice: status.rdev,
      links: Number(status.nlink),
      user: Number(status.uid),
      group: Number(status.gid),
      size: status.size,
      accessedNanos: status.atimeNs,
      modifiedNanos: status.mtimeNs,
      changedNanos: status.ctimeNs,
      createdNanos: status.birthtimeNs,
    };
  }

  modeOf(path: ByteString): number {
    try {
      return fs.statSync(this.path(path), { throwIfNoEntry: false })?.mode ?? 0;
    } catch {
      return 0;
    }
  }

  fileSystemStatus(path: ByteString): FileSystemStatus {
    const { bsize, blocks, bfree, bavail } = attempt(() => fs.statfsSync(this.path(path)));
    return { blockSize: bsize, blocks, freeBlocks: bfree, availableBlocks: bavail };
  }

  checkAccess(path: ByteString, mode: number): void {
    attempt(() => fs.accessSync(this.path(path), mode));
  }

  setMode(target: number | ByteString, mode: number): void {
    attempt(() =>
      typeof target === 'number'
        ? fs.fchmodSync(this.files.system(target), mode)
        : fs.chmodSync(this.path(target), mode),
    );
  }

  setOwner(target: FileTarget, user: number, group: number): void {
    this.apply(
      target,
      (descriptor) => fs.fchownSync(descriptor, user, group),
      (path) => fs.chownSync(path, user, group),
      (path) => fs.lchownSync(path, user, group),
    );
  }

  setTimes(target: FileTarget, accessedNanos: bigint, modifiedNanos: bigint): void {
    const [accessed, modified] = [toSeconds(accessedNanos), toSeconds(modifiedNanos)];
    this.apply(
      target,
      (descriptor) => fs.futimesSync(descriptor, accessed, modified),
      (path) => fs.utimesSync(path, accessed, modified),
      (path) => fs.lutimesSync(path, accessed, modified),
    );
  }

  list(directory: ByteString): readonly ByteString[] {
    return attempt(() => {
      // `readdirSync` would sort the names.
      const entries = fs.opendirSync(this.path(directory), { encoding: 'latin1' });
      try {
        const names: ByteString[] = [];
        for (let entry; (entry = entries.readSync());) names.push(entry.name);
        return names;
      } finally {
        entries.closeSync();
      }
    });
  }

  makeDirectory(path: ByteString, mode: number): void {
    attempt(() => fs.mkdirSync(this.path(path), mode));
  }

  removeDirectory(path: ByteString): void {
    attempt(() => fs.rmdirSync(this.path(path)));
  }

  unlink(path: ByteString): void {
    attempt(() => fs.unlinkSync(this.path(path)));
  }

  rename(from: ByteString, to: ByteString): void {
    attempt(() => fs.renameSync(this.path(from), this.path(to)));
  }

  link(existing: ByteString, path: ByteString): void {
    attempt(() => fs.linkSync(this.path(existing), this.path(path)));
  }

  symbolicLink(target: ByteString, path: ByteString): void {
    attempt(() => fs.symlinkSync(toPath(target), this.path(path)));
  }

  readLink(path: ByteString): ByteString {
    return attempt(() => fs.readlinkSync(this.path(path), 'latin1'));
  }

  realPath(path: ByteString): ByteString {
    return attempt(() => fs.realpathSync.native(this.path(path), 'latin1'));
  }

  makeNode(_path: ByteString, _mode: number, _device: bigint): void {
    throw unsupported('special files');
  }

  descriptorPath(descriptor: number): ByteString {
    return `/proc/self/fd/${this.files.system(descriptor)}`;
  }

  private path(path: ByteString): string | Buffer {
    return toPath(resolvePath(this.context, path));
  }

  private apply<Result>(
    target: FileTarget,
    toDescriptor: (descriptor: number) => Result,
    toFile: (path: string | Buffer) => Result,
    toLink: (path: string | Buffer) => Result,
  ): Result {
    return attempt(() => {
      if (typeof target === 'number') return toDescriptor(this.files.system(target));
      return typeof target === 'string'
        ? toFile(this.path(target))
        : toLink(this.path(target.link));
    });
  }
}
