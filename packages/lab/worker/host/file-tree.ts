import type { ByteSource } from '@zerospot/classpath';
import { Errno, type FileStatus, HostError } from '@zerospot/runtime';

export const HOME = '/home/lab';
/** What a program may write, in all its files together. */
export const DISK_BYTES = 64 << 20;
export const USER_ID = 1000;

export const enum FileType {
  device = 0o020000,
  directory = 0o040000,
  regular = 0o100000,
}

export const nanosNow = (): bigint => BigInt(Date.now()) * 1_000_000n;

/** A file or a directory. */
export class Inode {
  modifiedNanos = nanosNow();
  accessedNanos = this.modifiedNanos;
  readonly createdNanos = this.modifiedNanos;
  readonly children = new Map<string, Inode>();
  /** The first `size` bytes are the file's, and the others are zeros. */
  bytes = new Uint8Array(0);
  size = 0;
  /** Stands in for `bytes` in a file that came with the lab, and cannot be written. */
  source: ByteSource | undefined;

  constructor(
    readonly number: number,
    readonly type: FileType,
    public permissions: number,
  ) {}

  get status(): FileStatus {
    return {
      mode: this.type | this.permissions,
      device: 1n,
      inode: BigInt(this.number),
      representedDevice: 0n,
      links: 1,
      user: USER_ID,
      group: USER_ID,
      size: BigInt(this.size),
      accessedNanos: this.accessedNanos,
      modifiedNanos: this.modifiedNanos,
      changedNanos: this.modifiedNanos,
      createdNanos: this.createdNanos,
    };
  }

  /** As `access(2)`, for the one user that there is. */
  checkAccess(mode: number): void {
    if (mode & 2 && this.source) throw new HostError(Errno.EROFS);
    if (((this.permissions >> 6) & mode) !== mode) throw new HostError(Errno.EACCES);
  }

  read(position: number, length: number): Uint8Array {
    const count = Math.max(0, Math.min(length, this.size - position));
    if (this.source && count > 0) return this.source.read(position, count);
    return this.bytes.subarray(position, position + count);
  }
}

/** Where a path leads, or would. */
export interface Entry {
  readonly path: string;
  readonly directory: Inode;
  readonly name: string;
  readonly inode: Inode | undefined;
}

/** A file system in memory, with no links. */
export class FileTree {
  usedBytes = 0;
  private inodes = 1;
  private readonly root = new Inode(1, FileType.directory, 0o755);

  /** @throws HostError unless all but the last of its names are directories. */
  find(path: string): Entry {
    if (path === '') throw new HostError(Errno.ENOENT);
    const chain: [string, Inode | undefined][] = [['', this.root]];
    for (const name of (path.startsWith('/') ? path : `${HOME}/${path}`).split('/')) {
      if (name === '') continue;
      const [, directory] = chain.at(-1)!;
      if (!directory) throw new HostError(Errno.ENOENT);
      if (directory.type !== FileType.directory) throw new HostError(Errno.ENOTDIR);
      if (name === '..') chain.length = Math.max(1, chain.length - 1);
      else if (name !== '.') chain.push([name, directory.children.get(name)]);
    }
    const [name, inode] = chain.at(-1)!;
    const whole = chain.map(([each]) => each).join('/') || '/';
    return { path: whole, directory: chain.at(-2)?.[1] ?? this.root, name, inode };
  }

  get(path: string): Inode {
    const { inode } = this.find(path);
    if (!inode) throw new HostError(Errno.ENOENT);
    return inode;
  }

  create(path: string, type: FileType, mode: number): Inode {
    const { directory, name, inode } = this.find(path);
    if (inode) throw new HostError(Errno.EEXIST);
    directory.checkAccess(2);
    const made = new Inode(++this.inodes, type, mode & 0o755);
    directory.children.set(name, made);
    return made;
  }

  /** Makes a directory and those above it, as far as they are missing. */
  makeDirectories(path: string): void {
    for (const { index } of `${path}/`.matchAll(/(?<=.)\//g)) {
      const part = path.slice(0, index);
      if (!this.find(part).inode) this.create(part, FileType.directory, 0o755);
    }
  }

  /** Adds a file that can only be read, in place of any other. */
  provide(path: string, source: ByteSource): void {
    this.makeDirectories(path.slice(0, path.lastIndexOf('/')));
    const inode = this.find(path).inode ?? this.create(path, FileType.regular, 0o444);
    Object.assign(inode, { source, size: source.size });
  }

  remove({ directory, name, inode }: Entry): void {
    if (inode!.children.size > 0) throw new HostError(Errno.ENOTEMPTY);
    directory.checkAccess(2);
    directory.children.delete(name);
    if (!inode!.source) this.usedBytes -= inode!.size;
  }

  resize(inode: Inode, size: number): void {
    if (this.usedBytes + size - inode.size > DISK_BYTES || size > DISK_BYTES)
      throw new HostError(Errno.ENOSPC);
    if (size > inode.bytes.length) {
      const grown = new Uint8Array(Math.max(size, 2 * inode.bytes.length));
      grown.set(inode.bytes);
      inode.bytes = grown;
    }
    inode.bytes.fill(0, size, inode.size);
    this.usedBytes += size - inode.size;
    inode.size = size;
  }
}
