import type { EventQueue } from './event-queue.js';
import { InputQueue } from './input-queue.js';
import { OpenFile } from './open-file.js';
import { failure } from './system.js';

/** All of the input at once, or as it comes, as from a Readable. Text is encoded as UTF-8. */
export type InputSource = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Is given each piece of output, which it may keep. */
export type OutputSink = (bytes: Uint8Array) => void;

/** Standard input that the embedder supplies. */
export class SuppliedInput extends OpenFile {
  private readonly queue = new InputQueue();
  private readonly pieces: AsyncIterator<string | Uint8Array> | undefined;
  private isFetching = false;
  private hasFailed = false;

  constructor(events: EventQueue, source: InputSource) {
    super(events);
    if (typeof source === 'string' || source instanceof Uint8Array) {
      this.queue.add(Buffer.from(source));
      this.queue.hasEnded = true;
    } else {
      this.pieces = source[Symbol.asyncIterator]();
    }
  }

  override read(length: number): Uint8Array | undefined {
    if (this.hasFailed) throw failure('EIO');
    void this.fetch();
    return this.queue.take(length);
  }

  override available(): number {
    void this.fetch();
    return this.queue.size;
  }

  private async fetch(): Promise<void> {
    const { queue, pieces } = this;
    if (!pieces || this.isFetching || queue.size > 0 || queue.hasEnded) return;
    this.isFetching = true;
    try {
      const piece = await pieces.next();
      if (piece.done) queue.hasEnded = true;
      else queue.add(Buffer.from(piece.value));
    } catch {
      // It must not look like the end, or Java would take a part of the input for all of it.
      this.hasFailed = queue.hasEnded = true;
    }
    this.isFetching = false;
    this.reportReady();
  }
}

/** Standard output or error that goes to the embedder. */
export class SuppliedOutput extends OpenFile {
  constructor(
    events: EventQueue,
    readonly sink: OutputSink,
  ) {
    super(events);
  }

  override write(bytes: Uint8Array): number {
    this.sink(Buffer.from(bytes));
    return bytes.length;
  }
}
