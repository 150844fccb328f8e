import type { News, Reply, Request, Services } from '../common/protocol.js';

/** What a call ends with if its worker is stopped. */
export class Stopped extends Error {}

/** A worker, whose services are called as functions. */
export class Remote {
  private worker!: Worker;
  private readonly pending = new Map<
    number,
    { resolve(result: unknown): void; reject(error: Error): void }
  >();
  private calls = 0;
  private hasFailed = false;

  constructor(
    private readonly library: SharedArrayBuffer,
    private readonly onNews: (news: News) => void = () => {},
  ) {
    this.start();
  }

  call<Name extends keyof Services>(
    name: Name,
    ...values: Parameters<Services[Name]>
  ): Promise<Awaited<ReturnType<Services[Name]>>> {
    if (this.hasFailed) this.start();
    const id = this.calls++;
    this.worker.postMessage({ id, name, values } satisfies Request);
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  /** Ends whatever it is doing, even a loop in a handler. An idle one is left, since its code is warm. */
  interrupt(): void {
    if (this.pending.size === 0) return;
    this.worker.onmessage = null;
    this.worker.terminate();
    this.failAll(new Stopped());
    this.start();
  }

  private start(): void {
    const worker = (this.worker = new Worker(document.body.dataset.worker!));
    worker.onerror = ({ message = 'it did not load' }) => {
      this.hasFailed = true;
      worker.terminate();
      this.failAll(new Error(`The VM has failed: ${message}`));
    };
    this.hasFailed = false;
    worker.onmessage = ({ data }: MessageEvent<News | Reply>) => {
      if ('kind' in data) return this.onNews(data);
      const call = this.pending.get(data.id);
      this.pending.delete(data.id);
      if ('error' in data) call?.reject(new Error(data.error));
      else call?.resolve(data.result);
    };
    worker.postMessage({ id: -1, name: 'load', values: [this.library] } satisfies Request);
  }

  private failAll(error: Error): void {
    for (const { reject } of this.pending.values()) reject(error);
    this.pending.clear();
  }
}
