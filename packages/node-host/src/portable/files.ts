import * as fs from 'node:fs';
import {
  type ByteString,
  Errno,
  HostError,
  type OpenOptions,
  type Readiness,
  unsupported,
  type Whence,
} from '@zerospot/runtime';
import { Descriptors, openFlags, resolvePath } from '../host/descriptors.js';
import { InputStream } from '../host/streams.js';
import { attempt, builtin, ignoreFailure, toPath, unless } from '../host/system.js';

/** Node cannot be told when a full pipe has room, so the writer tries again after this long. */
const RETRY_MILLIS = 1;

/** Node would quietly take a position that is no safe integer for none. */
function toNumber(position: bigint): number {
  if (position < 0n) throw new HostError(Errno.EINVAL);
  if (position > Number.MAX_SAFE_INTEGER) throw new HostError(Errno.EFBIG);
  return Number(position);
}

/** The process's standard input. Node reads it ahead, from the first time that Java asks. */
export class ProcessInput extends InputStream {
  isUntouched = true;

  constructor() {
    const touch = (): void => void (this.isUntouched = false);
    super({
      async *[Symbol.asyncIterator]() {
        touch();
        process.stdin.unref?.();
        yield* process.stdin as AsyncIterable<Uint8Array>;
      },
    });
  }
}

/** Descriptors by Node's own calls, which cannot seek, poll, or make a pipe. */
export class PortableFiles extends Descriptors {
  /** Of the files that the VM has opened. Every read and write of one names its position. */
  private readonly positions = new Map<number, bigint>();
  private readonly appending = new Set<number>();

  /** Standard input that could block is read by Node's event loop. */
  attachStandardStreams(): void {
    if (!ignoreFailure(() => attempt(() => fs.fstatSync(0)))?.isFile())
      this.attach(0, new ProcessInput());
  }

  open(path: ByteString, options: OpenOptions): number {
    if (options.direct) throw unsupported('direct I/O');
    const name = toPath(resolvePath(this.context, path));
    if (attempt(() => fs.statSync(name, { throwIfNoEntry: false }))?.isFIFO())
      throw unsupported('opening a pipe by its name');
    const descriptor = attempt(() => fs.openSync(name, openFlags(options), options.mode));
    this.owned.add(descriptor);
    if (options.append) this.appending.add(descriptor);
    else if (attempt(() => fs.fstatSync(descriptor)).isFile()) this.positions.set(descriptor, 0n);
    return descriptor;
  }

  openPipe(): never {
    throw unsupported('pipes');
  }

  /** The library duplicates only directories, which have no position to share. */
  duplicate(descriptor: number): number {
    const system = this.system(descriptor);
    if (!attempt(() => fs.fstatSync(system)).isDirectory()) throw new HostError(Errno.ENOTDIR);
    return this.open(`/proc/self/fd/${system}`, { access: 'read' });
  }

  seek(descriptor: number, offset: bigint, from: Whence): bigint {
    const position = this.positions.get(this.system(descriptor));
    if (position === undefined || from === 'end') throw unsupported('a position in this stream');
    const target = BigInt(toNumber(from === 'start' ? offset : position + offset));
    this.positions.set(descriptor, target);
    return target;
  }

  truncate(descriptor: number, size: bigint): void {
    attempt(() => fs.ftruncateSync(this.system(descriptor), toNumber(size)));
  }

  isAppending(descriptor: number): boolean {
    return this.appending.has(descriptor);
  }

  override isTerminal(descriptor: number): boolean {
    return this.streamAt(descriptor) instanceof ProcessInput
      ? builtin('tty').isatty(0)
      : super.isTerminal(descriptor);
  }

  setEcho(): never {
    throw unsupported("turning a terminal's echo off");
  }

  limit(): number {
    return Infinity;
  }

  protected readSystem(system: number, into: Uint8Array, position?: bigint): number | undefined {
    return this.transfer(system, position, (at) => fs.readSync(system, into, 0, into.length, at));
  }

  protected writeSystem(system: number, bytes: Uint8Array, position?: bigint): number | undefined {
    return this.transfer(system, position, (at) =>
      fs.writeSync(system, bytes, 0, bytes.length, at),
    );
  }

  protected availableInSystem(system: number): number {
    const position = this.positions.get(system);
    return position === undefined
      ? 0
      : Math.max(0, attempt(() => fs.fstatSync(system)).size - Number(position));
  }

  protected watchSystem(_system: number, _readiness: Readiness, onReady: () => void): void {
    setTimeout(onReady, RETRY_MILLIS).unref();
  }

  protected closeSystem(system: number): void {
    this.positions.delete(system);
    this.appending.delete(system);
    attempt(() => fs.closeSync(system));
  }

  private transfer(
    system: number,
    position: bigint | undefined,
    call: (at: number | null) => number,
  ): number | undefined {
    const own = position === undefined ? this.positions.get(system) : undefined;
    const at = position ?? own;
    const count = unless(Errno.EAGAIN, () =>
      attempt(() => call(at === undefined ? null : toNumber(at))),
    );
    if (own !== undefined) this.positions.set(system, own + BigInt(count ?? 0));
    return count;
  }
}
