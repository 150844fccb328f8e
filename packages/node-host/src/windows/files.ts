import * as fs from 'node:fs';
import { type ByteString, Errno, HostError, type OpenOptions } from '@zerospot/runtime';
import { resolvePath } from '../host/descriptors.js';
import { OutputStream } from '../host/streams.js';
import { attempt, builtin, toPath } from '../host/system.js';
import { PortableFiles } from '../portable/files.js';

/** Without the last two, `SecureRandom` would gather its seed from the timing of threads. */
export const DEVICES: readonly ByteString[] = ['/dev/null', '/dev/random', '/dev/urandom'];

/** A console takes text, and would show the bytes of UTF-8 in its own code page. Node converts them. */
class ConsoleOutput extends OutputStream {}

/** Descriptors on Windows, where Node lacks some of the flags of `open`. */
export class WindowsFiles extends PortableFiles {
  /** Each is open on Windows' null device. */
  readonly devices = new Map<number, ByteString>();
  private readonly synchronous = new Set<number>();

  override attachStandardStreams(): void {
    super.attachStandardStreams();
    for (const [descriptor, name] of [
      [1, 'stdout'],
      [2, 'stderr'],
    ] as const) {
      if (!builtin('tty').isatty(descriptor)) continue;
      this.attach(descriptor, new ConsoleOutput((bytes) => process[name].write(bytes)));
    }
  }

  override isTerminal(descriptor: number): boolean {
    return this.streamAt(descriptor) instanceof ConsoleOutput || super.isTerminal(descriptor);
  }

  override open(path: ByteString, options: OpenOptions): number {
    if (DEVICES.includes(path)) {
      const descriptor = attempt(() => fs.openSync(builtin('os').devNull, 'r+'));
      this.owned.add(descriptor);
      this.devices.set(descriptor, path);
      return descriptor;
    }
    const isLink = (): boolean | undefined =>
      fs
        .lstatSync(toPath(resolvePath(this.context, path)), { throwIfNoEntry: false })
        ?.isSymbolicLink();
    if (options.noFollow && attempt(isLink)) throw new HostError(Errno.ELOOP);
    const descriptor = super.open(path, options);
    if (options.sync || options.dataSync) this.synchronous.add(descriptor);
    return descriptor;
  }

  protected override readSystem(
    system: number,
    into: Uint8Array,
    position?: bigint,
  ): number | undefined {
    return this.devices.get(system)?.endsWith('random')
      ? builtin('crypto').randomFillSync(into).length
      : super.readSystem(system, into, position);
  }

  protected override writeSystem(
    system: number,
    bytes: Uint8Array,
    position?: bigint,
  ): number | undefined {
    const count = super.writeSystem(system, bytes, position);
    if (this.synchronous.has(system)) attempt(() => fs.fsyncSync(system));
    return count;
  }

  protected override closeSystem(system: number): void {
    this.devices.delete(system);
    this.synchronous.delete(system);
    super.closeSystem(system);
  }
}
