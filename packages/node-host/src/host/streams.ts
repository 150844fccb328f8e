import { Errno, HostError } from '@zerospot/runtime';

/** All of the input at once, or as it comes, as from a Readable. Text is encoded as UTF-8. */
export type InputSource = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Is given each piece of output, which it may keep. */
export type OutputSink = (bytes: Uint8Array) => void;

/** What a descriptor leads to if that is JavaScript, and not the kernel. It behaves as a pipe does. */
export abstract class Stream {
  /** Is called when a read or write that would have blocked is worth making again. */
  onReady: () => void = () => {};

  read(_into: Uint8Array): number | undefined {
    throw new HostError(Errno.EBADF);
  }

  write(_bytes: Uint8Array): number | undefined {
    throw new HostError(Errno.EBADF);
  }

  available(): number {
    return 0;
  }

  close(): void {}
}

/** Input from JavaScript. A piece is fetched only once Java asks for it. */
export class InputStream extends Stream {
  /** What has been fetched and not yet read. */
  private piece: Uint8Array = new Uint8Array(0);
  private readonly pieces: AsyncIterator<string | Uint8Array> | undefined;
  private state: 'idle' | 'fetching' | 'ended' | 'failed' = 'idle';

  constructor(source: InputSource) {
    super();
    if (typeof source === 'string' || source instanceof Uint8Array) {
      this.piece = Buffer.from(source);
      this.state = 'ended';
    } else {
      this.pieces = source[Symbol.asyncIterator]();
    }
  }

  override read(into: Uint8Array): number | undefined {
    // It must not look like the end, or Java would take a part of the input for all of it.
    if (this.state === 'failed') throw new HostError(Errno.EIO);
    const count = Math.min(into.length, this.available());
    into.set(this.piece.subarray(0, count));
    this.piece = this.piece.subarray(count);
    return count > 0 || this.state === 'ended' ? count : undefined;
  }

  override available(): number {
    if (this.piece.length === 0 && this.state === 'idle') void this.fetch();
    return this.piece.length;
  }

  private async fetch(): Promise<void> {
    this.state = 'fetching';
    try {
      const { done, value } = await this.pieces!.next();
      if (!done) this.piece = Buffer.from(value);
      this.state = done ? 'ended' : 'idle';
    } catch {
      this.state = 'failed';
    }
    this.onReady();
  }
}

/** Output to JavaScript. */
export class OutputStream extends Stream {
  constructor(readonly sink: OutputSink) {
    super();
  }

  override write(bytes: Uint8Array): number {
    this.sink(Buffer.from(bytes));
    return bytes.length;
  }
}
