import { closeSync, fstatSync, readSync, writeSync } from 'node:fs';
import type { EventQueue } from './event-queue.js';
import { OpenFile } from './open-file.js';
import { PipeReader } from './pipe-reader.js';
import { attempt, attemptUnlessBlocked, builtin } from './system.js';

/** Node cannot be told when a full pipe has room, so the writer tries again after this long. */
const RETRY_MILLIS = 1;

/** A file, device or pipe that the operating system has open. */
export class SystemFile extends OpenFile {
  /** Node has no `lseek`. Until the first seek the kernel's position is used, and after it this. */
  private offset = 0;
  private hasSought = false;
  private knownKind: 'file' | 'pipe' | 'terminal' | undefined;
  private reader: PipeReader | undefined;

  constructor(
    events: EventQueue,
    private readonly descriptor: number,
    private readonly isAppending = false,
  ) {
    super(events);
  }

  override get systemDescriptor(): number {
    return this.descriptor;
  }

  get kind(): 'file' | 'pipe' | 'terminal' {
    return (this.knownKind ??= this.findKind());
  }

  override read(length: number, position?: number): Uint8Array | undefined {
    if (position === undefined && this.kind !== 'file') return this.readStream(length);
    const bytes = Buffer.allocUnsafe(length);
    const count = attempt(() => readSync(this.descriptor, bytes, 0, length, this.at(position)));
    if (position === undefined) this.offset += count;
    return bytes.subarray(0, count);
  }

  override write(bytes: Uint8Array, position?: number): number | undefined {
    const count = attemptUnlessBlocked(() =>
      writeSync(this.descriptor, bytes, 0, bytes.length, this.at(position)),
    );
    if (count === undefined) setTimeout(this.reportReady, RETRY_MILLIS).unref();
    else if (position === undefined) this.offset += count;
    return count;
  }

  override available(): number {
    if (this.kind !== 'file') return this.pipeReader().available();
    return Math.max(0, this.size() - this.offset);
  }

  override position(): number {
    if (this.kind !== 'file') return super.position();
    return this.isAppending ? this.size() : this.offset;
  }

  override seek(position: number): void {
    if (this.kind !== 'file') super.seek(position);
    this.offset = position;
    this.hasSought = true;
  }

  /** A child that is given a descriptor makes it blocking, for this process too. */
  noteInherited(): void {
    if (this.reader) this.reader.isDirect = false;
  }

  /** The process's standard streams stay open, since they are not the VM's alone. */
  override close(): void {
    this.reader?.close();
    const isClosed = this.reader !== undefined && this.kind === 'pipe';
    if (!isClosed && this.descriptor > 2) attempt(() => closeSync(this.descriptor));
  }

  private at(position: number | undefined): number | null {
    return position ?? (this.hasSought ? this.offset : null);
  }

  private size(): number {
    return attempt(() => fstatSync(this.descriptor)).size;
  }

  private readStream(length: number): Uint8Array | undefined {
    const reader = this.pipeReader();
    const bytes = reader.read(length);
    // More may be typed after Ctrl-D, but a Socket ends only once.
    if (bytes?.length === 0 && this.kind === 'terminal') {
      reader.close();
      this.reader = undefined;
    }
    return bytes;
  }

  private pipeReader(): PipeReader {
    const isTerminal = this.kind === 'terminal';
    return (this.reader ??= attempt(
      () => new PipeReader(this.descriptor, isTerminal, this.reportReady),
    ));
  }

  private findKind(): 'file' | 'pipe' | 'terminal' {
    const status = attempt(() => fstatSync(this.descriptor));
    if (status.isFIFO() || status.isSocket()) return 'pipe';
    // Loading `node:tty` takes milliseconds. Linux's major number 1 is /dev/null and its kin.
    const mayBeTerminal = status.isCharacterDevice() && status.rdev >> 8 !== 1;
    return mayBeTerminal && builtin('tty').isatty(this.descriptor) ? 'terminal' : 'file';
  }
}
