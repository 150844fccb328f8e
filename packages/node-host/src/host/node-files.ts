import * as fs from 'node:fs';
import type {
  ByteString,
  FileStatus,
  FileSystemStatus,
  FileTarget,
  OpenOptions,
} from '@zerospot/runtime';
import { runUtility } from './children.js';
import { EventQueue } from './event-queue.js';
import type { OpenFile } from './open-file.js';
import { SystemFile } from './system-file.js';
import { attempt, failure, ignoreFailure, toPath } from './system.js';
import { Watcher } from './watcher.js';

function openFlags(options: OpenOptions): number {
  const { constants } = fs;
  const access = {
    read: constants.O_RDONLY,
    write: constants.O_WRONLY,
    readWrite: constants.O_RDWR,
  };
  return (
    access[options.access] |
    constants.O_NONBLOCK |
    (options.create ? constants.O_CREAT : 0) |
    (options.exclusive ? constants.O_EXCL : 0) |
    (options.truncate ? constants.O_TRUNC : 0) |
    (options.append ? constants.O_APPEND : 0) |
    (options.noFollow ? constants.O_NOFOLLOW : 0) |
    (options.sync ? constants.O_SYNC : 0) |
    (options.dataSync ? constants.O_DSYNC : 0)
  );
}

/**
 * Node takes seconds as a double and cuts them to microseconds, so this aims at the middle of one.
 * It takes a negative number to mean now, but not a negative numeral.
 */
function toSeconds(nanos: bigint): string {
  if (nanos % 1_000_000_000n === 0n) return toDecimalSeconds(nanos);
  return String((Number(nanos / 1000n) + (nanos < 0n ? -0.5 : 0.5)) / 1e6);
}

/** Exact to the microsecond. */
function toDecimalSeconds(nanos: bigint): string {
  const digits = String((nanos < 0n ? -nanos : nanos) / 1000n).padStart(7, '0');
  return `${nanos < 0n ? '-' : ''}${digits.slice(0, -6)}.${digits.slice(-6)}`;
}

/** The half of the Node Host that deals in descriptors and paths. */
export class NodeFiles {
  protected readonly events = new EventQueue();
  protected readonly files = new Map<number, OpenFile>();
  /** Numbers are not used twice, so a thread that wakes late cannot reach another's file. */
  private nextDescriptor = 0;

  /** @param directory What relative paths start from, if that is not the process's own. */
  constructor(private readonly directory: ByteString | undefined) {}

  open(path: ByteString, options: OpenOptions): number {
    const descriptor = attempt(() => {
      try {
        return fs.openSync(this.path(path), openFlags(options), options.mode);
      } catch (error) {
        const hasNoReader =
          (error as NodeJS.ErrnoException).code === 'ENXIO' &&
          fs.statSync(this.path(path)).isFIFO();
        throw hasNoReader ? failure('EAGAIN') : error;
      }
    });
    return this.add(new SystemFile(this.events, descriptor, options.append));
  }

  duplicate(descriptor: number): number {
    return this.add(this.file(descriptor));
  }

  close(descriptor: number): void {
    const file = this.file(descriptor);
    this.files.delete(descriptor);
    file.descriptors.delete(descriptor);
    if (file.isAwaited) this.events.post({ kind: 'ready', channel: descriptor });
    if (file.descriptors.size === 0) file.close();
  }

  read(descriptor: number, length: number, position?: number): Uint8Array | undefined {
    const file = this.file(descriptor);
    return file.read(length, position) ?? file.noteAwaited();
  }

  write(descriptor: number, bytes: Uint8Array, position?: number): number | undefined {
    const file = this.file(descriptor);
    return file.write(bytes, position) ?? file.noteAwaited();
  }

  available(descriptor: number): number {
    return this.file(descriptor).available();
  }

  position(descriptor: number): number {
    return this.file(descriptor).position();
  }

  seek(descriptor: number, position: number): void {
    this.file(descriptor).seek(position);
  }

  truncate(descriptor: number, size: number): void {
    // Node would take a negative size for 0.
    if (size < 0) throw failure('EINVAL');
    attempt(() => fs.ftruncateSync(this.file(descriptor).systemDescriptor, size));
  }

  sync(descriptor: number, withMetadata: boolean): void {
    const flush = withMetadata ? fs.fsyncSync : fs.fdatasyncSync;
    attempt(() => flush(this.file(descriptor).systemDescriptor));
  }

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
      size: Number(status.size),
      accessedNanos: status.atimeNs,
      modifiedNanos: status.mtimeNs,
      changedNanos: status.ctimeNs,
      createdNanos: status.birthtimeNs,
    };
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
        ? fs.fchmodSync(this.file(target).systemDescriptor, mode)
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
    // Newer versions of Node do not cut, and so leave the double's error in the file's time.
    if (this.status(target).modifiedNanos % 1000n === 0n) return;
    const touch = ['-c', '-m', '-d', `@${toDecimalSeconds(modifiedNanos)}`];
    // Where there is no touch, the time stays less than a microsecond off.
    ignoreFailure(() =>
      this.apply(
        target,
        (descriptor) => runUtility('touch', [...touch, '/dev/stdin'], descriptor),
        (path) => runUtility('touch', [...touch, '--', String(path)], 'ignore'),
        (path) => runUtility('touch', [...touch, '-h', '--', String(path)], 'ignore'),
      ),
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

  descriptorPath(descriptor: number): ByteString {
    return `/proc/self/fd/${this.file(descriptor).systemDescriptor}`;
  }

  openWatcher(): number {
    return this.add(new Watcher(this.events));
  }

  addWatch(watcher: number, directory: ByteString, inotifyMask: number): number {
    return attempt(() => this.watcher(watcher).add(this.realPath(directory), inotifyMask));
  }

  removeWatch(watcher: number, watch: number): void {
    this.watcher(watcher).remove(watch);
  }

  protected add(file: OpenFile): number {
    const descriptor = this.nextDescriptor++;
    this.files.set(descriptor, file);
    file.descriptors.add(descriptor);
    return descriptor;
  }

  protected file(descriptor: number): OpenFile {
    const file = this.files.get(descriptor);
    if (file === undefined) throw failure('EBADF');
    return file;
  }

  private watcher(descriptor: number): Watcher {
    const file = this.file(descriptor);
    if (file instanceof Watcher) return file;
    throw failure('EINVAL');
  }

  private path(path: ByteString): string | Buffer {
    const isResolved = this.directory === undefined || path === '' || path.startsWith('/');
    return toPath(isResolved ? path : `${this.directory}/${path}`);
  }

  private apply<Result>(
    target: FileTarget,
    toDescriptor: (descriptor: number) => Result,
    toFile: (path: string | Buffer) => Result,
    toLink: (path: string | Buffer) => Result,
  ): Result {
    return attempt(() => {
      if (typeof target === 'number') return toDescriptor(this.file(target).systemDescriptor);
      return typeof target === 'string'
        ? toFile(this.path(target))
        : toLink(this.path(target.link));
    });
  }
}
