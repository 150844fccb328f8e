import type { ByteString } from './bytes.js';
import type { Job } from './job.js';

/** The flags and the mode of `open(2)`. */
export interface OpenOptions {
  readonly access: 'read' | 'write' | 'readWrite';
  readonly create?: boolean;
  readonly exclusive?: boolean;
  readonly truncate?: boolean;
  readonly append?: boolean;
  readonly noFollow?: boolean;
  readonly directory?: boolean;
  /** Bypasses the page cache. */
  readonly direct?: boolean;
  readonly sync?: boolean;
  readonly dataSync?: boolean;
  /** For a new file; 0o666 by default. */
  readonly mode?: number;
}

/** What a descriptor can be ready for, as `poll(2)` numbers it. */
export enum Readiness {
  read = 1,
  write = 4,
}

/** What an offset counts from. */
export type Whence = 'start' | 'current' | 'end';

/**
 * Open files, pipes and terminals. Descriptors 0, 1 and 2 are the standard streams. A call that would
 * block gives undefined, and `notifyWhenReady` tells when it is worth making again.
 */
export interface Files {
  /** A named pipe opens by a job, which waits for the other end. */
  open(path: ByteString, options: OpenOptions): number | Job<number>;
  /** The descriptor to read, and the one to write. */
  openPipe(): readonly [number, number];
  /** Another descriptor with the same file and position. */
  duplicate(descriptor: number): number;
  /** A standard stream stays open, on the null device. */
  close(descriptor: number): void;
  /** How many bytes it read: 0 at the end. With a position, the descriptor's own stays. */
  read(descriptor: number, into: Uint8Array, position?: bigint): number | undefined;
  /** How many bytes it took. It neither keeps nor changes them. */
  write(descriptor: number, bytes: Uint8Array, position?: bigint): number | undefined;
  /** Asks for one `ready` event, whose channel is the descriptor. Closing it brings that too. */
  notifyWhenReady(descriptor: number, readiness: Readiness): void;
  /** How many bytes can be read without blocking. */
  available(descriptor: number): number;
  /** Gives the new position. */
  seek(descriptor: number, offset: bigint, from: Whence): bigint;
  truncate(descriptor: number, size: bigint): void;
  sync(descriptor: number, withMetadata: boolean): Job<void>;
  isAppending(descriptor: number): boolean;
  isTerminal(descriptor: number): boolean;
  /** Turns the echo of standard input's terminal on or off, and tells whether it was on. */
  setEcho(isOn: boolean): boolean;
  /** How many descriptors the process may come to have. */
  limit(): number;
}

/** Locks on parts of files, which other processes and other VMs see. */
export interface Locks {
  /** False if another's lock is in the way. A length of 0 reaches past any end of the file. */
  set(
    descriptor: number,
    kind: 'shared' | 'exclusive' | 'none',
    start: bigint,
    length: bigint,
  ): boolean;
}

/** Extended attributes. A read into no bytes gives the count that it would need. */
export interface Attributes {
  read(descriptor: number, name: ByteString, into: Uint8Array): number;
  /** Each name ends with a NUL. */
  readNames(descriptor: number, into: Uint8Array): number;
  write(descriptor: number, name: ByteString, bytes: Uint8Array): void;
  remove(descriptor: number, name: ByteString): void;
}

/** Changes to directories, as `inotify(7)` reports them. */
export interface Watches {
  /** A descriptor from which the records are read. */
  open(): number;
  /** Gives the watch's number, which is the same each time for one directory. */
  add(descriptor: number, directory: ByteString, mask: number): number;
  remove(descriptor: number, watch: number): void;
}
