import { appendOutput, type News, type Output } from '../../common/protocol.js';

/** A program's standard streams, as the page's console sees them. */
export class Terminal {
  /** What output is stamped with, so that going back can take it off the console. */
  step = 0;
  /** Called when a descriptor that a reader waits on is ready. */
  onReady: (descriptor: number) => void = () => {};
  private readonly decoders = { out: new TextDecoder(), err: new TextDecoder() };
  private outputs: Output[] = [];
  /** As at a terminal, a read gets no more than what was sent at once. */
  private readonly input: Uint8Array[] = [];
  private isInputOver = false;
  private reader: number | undefined;

  constructor(private readonly tell: (news: News) => void) {}

  get available(): number {
    return this.input.reduce((count, { length }) => count + length, 0);
  }

  write(stream: 'out' | 'err', bytes: Uint8Array): void {
    this.print(stream, this.decoders[stream].decode(bytes.slice(), { stream: true }));
  }

  print(stream: Output['stream'], text: string): void {
    this.outputs.push({ stream, text, step: this.step });
  }

  /** Sends what has been written since the last time, or as much of its end as the console keeps. */
  flush(): void {
    const outputs: Output[] = [];
    appendOutput(outputs, this.outputs.splice(0));
    if (outputs.length > 0) this.tell({ kind: 'output', outputs });
  }

  /** Adds to the input, or with nothing ends it. */
  type(text: string | undefined): void {
    if (this.isInputOver || text === '') return;
    if (text === undefined) this.isInputOver = true;
    else this.input.push(new TextEncoder().encode(text));
    this.print('input', text ?? '');
    this.flush();
    if (this.reader !== undefined) this.onReady(this.reader);
    this.reader = undefined;
  }

  read(into: Uint8Array): number | undefined {
    const bytes = this.input.shift();
    if (!bytes) return this.isInputOver ? 0 : undefined;
    into.set(bytes.subarray(0, into.length));
    if (bytes.length > into.length) this.input.unshift(bytes.subarray(into.length));
    return Math.min(bytes.length, into.length);
  }

  notifyWhenReady(descriptor: number): void {
    if (this.input.length > 0 || this.isInputOver) return this.onReady(descriptor);
    this.reader = descriptor;
  }

  /** The VM has nothing to do, so if anyone is reading, it is time to ask. */
  prompt(): void {
    if (this.reader !== undefined) this.tell({ kind: 'input' });
  }
}
