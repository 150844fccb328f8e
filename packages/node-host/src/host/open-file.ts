import type { EventQueue } from './event-queue.js';
import { failure } from './system.js';

/** What descriptors refer to. Whatever a kind does not override fails as it does on a pipe. */
export abstract class OpenFile {
  /** The Host's descriptors for it. It is closed with the last of them. */
  readonly descriptors = new Set<number>();
  /** Whether a thread has found it not ready, and has not been told otherwise yet. */
  isAwaited = false;

  constructor(private readonly events: EventQueue) {}

  /** The operating system's descriptor. */
  get systemDescriptor(): number {
    throw failure('EINVAL');
  }

  read(_length: number, _position?: number): Uint8Array | undefined {
    throw failure('EBADF');
  }

  write(_bytes: Uint8Array, _position?: number): number | undefined {
    throw failure('EBADF');
  }

  available(): number {
    return 0;
  }

  position(): number {
    throw failure('ESPIPE');
  }

  seek(_position: number): void {
    throw failure('ESPIPE');
  }

  close(): void {}

  noteAwaited(): undefined {
    this.isAwaited = true;
  }

  /** Wakes the threads that found it not ready. */
  readonly reportReady = (): void => {
    this.isAwaited = false;
    for (const channel of this.descriptors) this.events.post({ kind: 'ready', channel });
  };
}
