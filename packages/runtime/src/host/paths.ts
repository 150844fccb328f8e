import type { ByteString } from './bytes.js';

/** A descriptor, a path, or a path whose last link is not to be followed. */
export type FileTarget = number | ByteString | { readonly link: ByteString };

/** `struct stat`, with times since the epoch. */
export interface FileStatus {
  readonly mode: number;
  readonly device: bigint;
  readonly inode: bigint;
  readonly representedDevice: bigint;
  readonly links: number;
  readonly user: number;
  readonly group: number;
  readonly size: bigint;
  readonly accessedNanos: bigint;
  readonly modifiedNanos: bigint;
  readonly changedNanos: bigint;
  readonly createdNanos: bigint;
}

/** `struct statvfs`. */
export interface FileSystemStatus {
  readonly blockSize: number;
  readonly blocks: number;
  readonly freeBlocks: number;
  readonly availableBlocks: number;
}

/** Directories, links, and what the file system knows of a file. */
export interface Paths {
  status(target: FileTarget): FileStatus;
  /** The `mode` of its status, or 0 where that would fail. A class path is mostly misses, and an Error is dear. */
  modeOf(path: ByteString): number;
  fileSystemStatus(path: ByteString): FileSystemStatus;
  /** As `access(2)`: 4 is read, 2 write and 1 execute. */
  checkAccess(path: ByteString, mode: number): void;
  setMode(target: number | ByteString, mode: number): void;
  /** -1 leaves either as it is. */
  setOwner(target: FileTarget, user: number, group: number): void;
  setTimes(target: FileTarget, accessedNanos: bigint, modifiedNanos: bigint): void;
  /** In the file system's order, without `.` and `..`. */
  list(directory: ByteString): readonly ByteString[];
  makeDirectory(path: ByteString, mode: number): void;
  /** As `mknod(2)`: a named pipe or a device. */
  makeNode(path: ByteString, mode: number, device: bigint): void;
  removeDirectory(path: ByteString): void;
  unlink(path: ByteString): void;
  rename(from: ByteString, to: ByteString): void;
  link(existing: ByteString, path: ByteString): void;
  symbolicLink(target: ByteString, path: ByteString): void;
  readLink(path: ByteString): ByteString;
  realPath(path: ByteString): ByteString;
  /** A path that leads to an open directory wherever that is moved. Only Linux has one. */
  descriptorPath(descriptor: number): ByteString;
}
