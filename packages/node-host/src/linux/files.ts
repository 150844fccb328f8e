import { constants, fstatSync, statSync } from 'node:fs';
import {
  type ByteString,
  Errno,
  HostError,
  type Job,
  type OpenOptions,
  Readiness,
  type Whence,
} from '@zerospot/runtime';
import { Descriptors, openFlags, resolvePath } from '../host/descriptors.js';
import { attempt, isErrno, toPath, unless } from '../host/system.js';
import {
  cFunction,
  close,
  cString,
  nonBlockingCall,
  O_CLOEXEC,
  O_NONBLOCK,
  systemCall,
} from './libc.js';
import { Poller } from './poller.js';

const open = systemCall('int open(void *, int, int)');
const pipe = systemCall('int pipe2(void *, int)');
const replace = systemCall('int dup3(int, int, int)');
const fcntl = systemCall('int fcntl(int, int, long)');
const ioctl = systemCall('int ioctl(int, unsigned long, void *)');
const read = nonBlockingCall('long read(int, void *, size_t)');
const readAt = nonBlockingCall('long pread(int, void *, size_t, int64_t)');
const write = nonBlockingCall('long write(int, void *, size_t)');
const writeAt = nonBlockingCall('long pwrite(int, void *, size_t, int64_t)');
const tee = nonBlockingCall('long tee(int, int, size_t, unsigned int)');
const poll = systemCall('int poll(void *, unsigned long, int)');
const seek = systemCall<number | bigint>('int64_t lseek(int, int64_t, int)');
const truncate = systemCall('int ftruncate(int, int64_t)');
const isTerminal = cFunction('int isatty(int)');
const getTerminal = systemCall('int tcgetattr(int, void *)');
const setTerminal = systemCall('int tcsetattr(int, int, void *)');
const getLimit = systemCall('int getrlimit(int, void *)');

const enum Command {
  getFlags = 3,
  setFlags = 4,
  duplicate = 1030,
}
const WHENCE = { start: 0, current: 1, end: 2 };
const FIONREAD = 0x541b;
const SPLICE_F_NONBLOCK = 2;
const RLIMIT_NOFILE = 7;
/** A pipe that polls as writable takes this much without blocking. */
const PIPE_BUF = 4096;
/** In `struct termios`, as ints. */
const LOCAL_MODES = 3;
const ECHO = 0o10;

/**
 * Descriptors by libc. A pipe or a terminal may be shared with other processes, so it is left
 * blocking, and is polled before each call.
 */
export class LinuxFiles extends Descriptors {
  readonly poller: Poller = new Poller(this.context.events);
  /** For the kernel's descriptors that have been looked at: whether a call could block. */
  private readonly mayBlock = new Map<number, boolean>();
  private readonly words = new Int32Array(new ArrayBuffer(8));

  /** Makes a new descriptor the VM's. It must close at `exec`. */
  adopt(descriptor: number, mayBlock: boolean = false): number {
    this.owned.add(descriptor);
    this.mayBlock.set(descriptor, mayBlock);
    return descriptor;
  }

  open(path: ByteString, options: OpenOptions): number | Job<number> {
    const { jobs } = this.context;
    const name = resolvePath(this.context, path);
    const tryOpen = (): number =>
      open(cString(name), openFlags(options) | O_CLOEXEC, options.mode ?? 0o666);
    let descriptor: number;
    try {
      descriptor = tryOpen();
    } catch (error) {
      if (!isErrno(error, Errno.ENXIO) || !attempt(() => statSync(toPath(name))).isFIFO())
        throw error;
      return jobs.retry(() => unless(Errno.ENXIO, () => this.adoptBlocking(tryOpen())));
    }
    const status = attempt(() => fstatSync(descriptor));
    if (status.isFile() || status.isDirectory()) return this.adopt(descriptor);
    this.adoptBlocking(descriptor);
    // An unnamed pipe, as `/dev/stdin` may be, does not wait for a writer.
    const waits = status.isFIFO() && options.access === 'read' && status.dev !== this.pipeDevice();
    return waits
      ? jobs.retry(() => (this.hasWriter(descriptor) ? descriptor : undefined))
      : descriptor;
  }

  openPipe(): readonly [number, number] {
    pipe(this.words, O_CLOEXEC);
    return [this.adopt(this.words[0], true), this.adopt(this.words[1], true)];
  }

  duplicate(descriptor: number): number {
    const system = this.system(descriptor);
    return this.adopt(
      fcntl(system, Command.duplicate, this.standard.length),
      this.canBlock(system),
    );
  }

  seek(descriptor: number, offset: bigint, from: Whence): bigint {
    return BigInt(seek(this.system(descriptor), offset, WHENCE[from]));
  }

  truncate(descriptor: number, size: bigint): void {
    truncate(this.system(descriptor), size);
  }

  isAppending(descriptor: number): boolean {
    if (this.streams.has(descriptor)) return false;
    return (fcntl(this.system(descriptor), Command.getFlags, 0) & constants.O_APPEND) !== 0;
  }

  override isTerminal(descriptor: number): boolean {
    return !this.streams.has(descriptor) && isTerminal(this.system(descriptor)) === 1;
  }

  setEcho(isOn: boolean): boolean {
    const settings = new Int32Array(16);
    getTerminal(this.system(0), settings);
    const wasOn = (settings[LOCAL_MODES] & ECHO) !== 0;
    settings[LOCAL_MODES] = (settings[LOCAL_MODES] & ~ECHO) | (isOn ? ECHO : 0);
    setTerminal(this.system(0), 0, settings);
    return wasOn;
  }

  limit(): number {
    const limits = new BigUint64Array(2);
    getLimit(RLIMIT_NOFILE, limits);
    return Number(limits[1]);
  }

  override dispose(): void {
    this.poller.dispose();
    super.dispose();
  }

  protected readSystem(system: number, into: Uint8Array, position?: bigint): number | undefined {
    if (position !== undefined) return readAt(system, into, into.length, position);
    if (this.canBlock(system) && !this.isReady(system, Readiness.read)) return undefined;
    return read(system, into, into.length);
  }

  protected writeSystem(system: number, bytes: Uint8Array, position?: bigint): number | undefined {
    if (position !== undefined) return writeAt(system, bytes, bytes.length, position);
    if (!this.canBlock(system)) return write(system, bytes, bytes.length);
    if (!this.isReady(system, Readiness.write)) return undefined;
    return write(system, bytes, Math.min(bytes.length, PIPE_BUF));
  }

  protected availableInSystem(system: number): number {
    const status = attempt(() => fstatSync(system, { bigint: true }));
    if (!status.isFile()) {
      // A device that cannot tell, such as `/dev/null`, has nothing.
      const answer = unless(Errno.ENOTTY, () =>
        unless(Errno.EINVAL, () => ioctl(system, FIONREAD, this.words)),
      );
      return answer === undefined ? 0 : this.words[0];
    }
    return Math.max(0, Number(status.size - BigInt(seek(system, 0, 1))));
  }

  protected watchSystem(system: number, readiness: Readiness, onReady: () => void): void {
    this.poller.once(system, readiness, onReady);
  }

  protected closeSystem(system: number): void {
    this.mayBlock.delete(system);
    try {
      close(system);
    } finally {
      this.poller.release(system);
    }
  }

  /** The process's own stream is really closed, so that its other end sees that. */
  protected override closeStandard(descriptor: number): void {
    super.closeStandard(descriptor);
    this.poller.release(descriptor);
    if (!this.context.ownsProcess) return;
    replace(this.standard[descriptor], descriptor, 0);
    this.close(this.standard[descriptor]);
    this.standard[descriptor] = descriptor;
    this.mayBlock.delete(descriptor);
  }

  private adoptBlocking(descriptor: number): number {
    fcntl(descriptor, Command.setFlags, fcntl(descriptor, Command.getFlags, 0) & ~O_NONBLOCK);
    return this.adopt(descriptor, true);
  }

  private canBlock(system: number): boolean {
    let mayBlock = this.mayBlock.get(system);
    if (mayBlock === undefined) {
      mayBlock = !attempt(() => fstatSync(system)).isFile();
      if (system < this.standard.length) this.mayBlock.set(system, mayBlock);
    }
    return mayBlock;
  }

  /** An error or the end counts too: the call itself will report it. */
  private isReady(system: number, readiness: Readiness): boolean {
    const { words } = this;
    words[0] = system;
    words[1] = readiness;
    if (poll(words, 1, 0) > 0) return true;
    // The wrong end of a pipe would never be ready.
    const access = fcntl(system, Command.getFlags, 0) & 3;
    if (access === (readiness === Readiness.read ? constants.O_WRONLY : constants.O_RDONLY))
      throw new HostError(Errno.EBADF);
    // Nor would a device such as `/dev/random`, which takes any write and polls only for reading.
    if (readiness === Readiness.read || isTerminal(system) === 1) return false;
    return attempt(() => fstatSync(system)).isCharacterDevice();
  }

  private withPipe<Result>(use: (source: number, sink: number) => Result): Result {
    const ends = this.openPipe();
    try {
      return use(...ends);
    } finally {
      for (const end of ends) this.close(end);
    }
  }

  private pipeDevice(): number {
    return this.withPipe((source) => fstatSync(source).dev);
  }

  /** `tee` looks into a pipe and takes nothing out. It finds the end only if there is no writer. */
  private hasWriter(descriptor: number): boolean {
    return (
      this.isReady(descriptor, Readiness.read) ||
      this.withPipe((_, sink) => tee(descriptor, sink, 1, SPLICE_F_NONBLOCK)) !== 0
    );
  }
}
