import * as fs from 'node:fs';
import {
  type ByteString,
  Errno,
  type Files,
  HostError,
  type Job,
  type OpenOptions,
  type Readiness,
  rootedPath,
  type Whence,
} from '@zerospot/runtime';
import type { EventQueue } from './event-queue.js';
import type { Jobs } from './jobs.js';
import type { Stream } from './streams.js';
import { builtin, ignoreFailure, IS_WINDOWS } from './system.js';

/** What the capabilities of one Host share. */
export interface HostContext {
  readonly events: EventQueue;
  readonly jobs: Jobs;
  /** What relative paths start from, if that is not the process's own directory. */
  readonly directory: ByteString | undefined;
  /** Where programs are sought. */
  readonly searchPath: ByteString;
  /** Whether the process's standard streams and signals are the VM's alone. */
  readonly ownsProcess: boolean;
}

export function resolvePath({ directory }: HostContext, path: ByteString): ByteString {
  return directory === undefined ||
    path === '' ||
    (IS_WINDOWS ? rootedPath(path) : path).startsWith('/')
    ? path
    : `${directory}/${path}`;
}

export function openFlags(options: OpenOptions): number {
  const { constants } = fs;
  const access = {
    read: constants.O_RDONLY,
    write: constants.O_WRONLY,
    readWrite: constants.O_RDWR,
  };
  // Without O_NONBLOCK, opening a named pipe would stop the VM.
  return (
    access[options.access] |
    constants.O_NONBLOCK |
    (options.create ? constants.O_CREAT : 0) |
    (options.exclusive ? constants.O_EXCL : 0) |
    (options.truncate ? constants.O_TRUNC : 0) |
    (options.append ? constants.O_APPEND : 0) |
    (options.noFollow ? constants.O_NOFOLLOW : 0) |
    (options.directory ? constants.O_DIRECTORY : 0) |
    (options.direct ? constants.O_DIRECT : 0) |
    (options.sync ? constants.O_SYNC : 0) |
    (options.dataSync ? constants.O_DSYNC : 0)
  );
}

/**
 * A VM's descriptors. They are the kernel's own numbers, but for the standard streams, which may lead
 * elsewhere, and for those that lead to JavaScript. A subclass makes the system calls.
 */
export abstract class Descriptors implements Files {
  /** Whether C code may have given Java descriptors of its own. */
  closesAny = false;
  /** The kernel's descriptors that the VM has opened, and gives back at its end. */
  protected readonly owned = new Set<number>();
  protected readonly streams = new Map<number, Stream>();
  /** The kernel's descriptor for each standard stream. */
  protected readonly standard = [0, 1, 2];

  constructor(protected readonly context: HostContext) {}

  abstract open(path: ByteString, options: OpenOptions): number | Job<number>;
  abstract openPipe(): readonly [number, number];
  abstract duplicate(descriptor: number): number;
  abstract seek(descriptor: number, offset: bigint, from: Whence): bigint;
  abstract truncate(descriptor: number, size: bigint): void;
  abstract isAppending(descriptor: number): boolean;
  abstract setEcho(isOn: boolean): boolean;
  abstract limit(): number;
  protected abstract readSystem(
    system: number,
    into: Uint8Array,
    position?: bigint,
  ): number | undefined;
  protected abstract writeSystem(
    system: number,
    bytes: Uint8Array,
    position?: bigint,
  ): number | undefined;
  protected abstract availableInSystem(system: number): number;
  protected abstract watchSystem(system: number, readiness: Readiness, onReady: () => void): void;
  protected abstract closeSystem(system: number): void;

  /** The kernel's number for a descriptor. */
  system(descriptor: number): number {
    if (this.streams.has(descriptor)) throw new HostError(Errno.ESPIPE);
    if (descriptor < 0) throw new HostError(Errno.EBADF);
    return descriptor < this.standard.length ? this.standard[descriptor] : descriptor;
  }

  /** Makes a descriptor lead to JavaScript. */
  attach(descriptor: number, stream: Stream): number {
    stream.onReady = () => this.context.events.postReady(descriptor);
    this.streams.set(descriptor, stream);
    return descriptor;
  }

  streamAt(descriptor: number): Stream | undefined {
    return this.streams.get(descriptor);
  }

  read(descriptor: number, into: Uint8Array, position?: bigint): number | undefined {
    const stream = position === undefined && this.streams.get(descriptor);
    return stream ? stream.read(into) : this.readSystem(this.system(descriptor), into, position);
  }

  write(descriptor: number, bytes: Uint8Array, position?: bigint): number | undefined {
    const stream = position === undefined && this.streams.get(descriptor);
    return stream
      ? stream.write(bytes)
      : this.writeSystem(this.system(descriptor), bytes, position);
  }

  available(descriptor: number): number {
    return (
      this.streams.get(descriptor)?.available() ?? this.availableInSystem(this.system(descriptor))
    );
  }

  notifyWhenReady(descriptor: number, readiness: Readiness): void {
    // A stream reports whenever it has news.
    if (this.streams.has(descriptor)) return;
    this.watchSystem(this.system(descriptor), readiness, () =>
      this.context.events.postReady(descriptor),
    );
  }

  sync(descriptor: number, withMetadata: boolean): Job<void> {
    const flush = withMetadata ? fs.fsync : fs.fdatasync;
    const system = this.system(descriptor);
    return this.context.jobs.start((settle) => flush(system, settle));
  }

  isTerminal(descriptor: number): boolean {
    return !this.streams.has(descriptor) && builtin('tty').isatty(this.system(descriptor));
  }

  close(descriptor: number): void {
    const stream = this.streams.get(descriptor);
    this.streams.delete(descriptor);
    stream?.close();
    if (descriptor >= 0 && descriptor < this.standard.length) {
      this.closeStandard(descriptor);
      this.context.events.postReady(descriptor);
    } else if (stream) {
      stream.onReady();
    } else if (this.owned.delete(descriptor) || this.closesAny) {
      this.closeSystem(descriptor);
    } else {
      // It may be one of Node's own.
      throw new HostError(Errno.EBADF);
    }
  }

  dispose(): void {
    for (const stream of this.streams.values()) stream.close();
    for (const descriptor of this.owned) ignoreFailure(() => this.closeSystem(descriptor));
    this.owned.clear();
  }

  /** As in a JVM, the stream is then the null device. The process's own stays open. */
  protected closeStandard(descriptor: number): void {
    this.standard[descriptor] = this.open('/dev/null', { access: 'readWrite' }) as number;
  }
}
