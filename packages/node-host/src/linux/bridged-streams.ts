import { Readiness } from '@zerospot/runtime';
import { OutputStream, Stream } from '../host/streams.js';
import type { LinuxFiles } from './files.js';

const CHUNK_BYTES = 65536;

/**
 * A standard stream that leads to JavaScript, with a real pipe in front, so that a child can
 * inherit it. What Java writes stays behind what children have written.
 */
class BridgedOutput extends Stream {
  readonly childEnd: number;
  private readonly source: number;

  constructor(
    private readonly files: LinuxFiles,
    private readonly inner: Stream,
  ) {
    super();
    [this.source, this.childEnd] = files.openPipe();
    this.listen();
  }

  override write(bytes: Uint8Array): number | undefined {
    this.drain();
    return this.inner.write(bytes);
  }

  override close(): void {
    this.drain();
  }

  drain(): void {
    const bytes = new Uint8Array(this.files.available(this.source));
    if (bytes.length > 0) this.inner.write(bytes.subarray(0, this.files.read(this.source, bytes)));
  }

  private listen(): void {
    this.files.poller.once(this.source, Readiness.read, () => {
      this.drain();
      this.listen();
    });
  }
}

/** The same for input. Java reads from the pipe too, and so gets whatever children have left. */
class BridgedInput extends Stream {
  readonly childEnd: number;
  private sink: number | undefined;
  private unsent: Uint8Array = new Uint8Array(0);
  private failure: unknown;

  constructor(
    private readonly files: LinuxFiles,
    private readonly inner: Stream,
  ) {
    super();
    [this.childEnd, this.sink] = files.openPipe();
    inner.onReady = this.pump;
    this.pump();
  }

  override read(into: Uint8Array): number | undefined {
    const count = this.files.read(this.childEnd, into);
    if (count === undefined) this.files.poller.once(this.childEnd, Readiness.read, this.onReady);
    if (count === 0 && this.failure) throw this.failure;
    return count;
  }

  override available(): number {
    return this.files.available(this.childEnd);
  }

  override close(): void {
    const { sink } = this;
    this.sink = undefined;
    if (sink !== undefined) this.files.close(sink);
  }

  private readonly pump = (): void => {
    const { files } = this;
    while (this.sink !== undefined) {
      if (this.unsent.length > 0) {
        const count = files.write(this.sink, this.unsent);
        if (count === undefined) return files.poller.once(this.sink, Readiness.write, this.pump);
        this.unsent = this.unsent.subarray(count);
      } else if (!this.fetch()) {
        return;
      }
    }
  };

  /** False if there is nothing yet. */
  private fetch(): boolean {
    const bytes = new Uint8Array(CHUNK_BYTES);
    let count: number | undefined = 0;
    try {
      count = this.inner.read(bytes);
    } catch (error) {
      this.failure = error;
    }
    if (count === 0) this.close();
    this.unsent = bytes.subarray(0, count ?? 0);
    return count !== undefined;
  }
}

/** The kernel's descriptor by which a child gets one of the VM's. */
export function inheritable(files: LinuxFiles, descriptor: number): number {
  const stream = files.streamAt(descriptor);
  if (stream === undefined) return files.system(descriptor);
  if (stream instanceof BridgedInput || stream instanceof BridgedOutput) return stream.childEnd;
  const bridge = new (stream instanceof OutputStream ? BridgedOutput : BridgedInput)(files, stream);
  files.attach(descriptor, bridge);
  return bridge.childEnd;
}
