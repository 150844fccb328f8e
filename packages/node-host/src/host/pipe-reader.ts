import { readSync } from 'node:fs';
import type { Socket } from 'node:net';
import { InputQueue } from './input-queue.js';
import { attemptUnlessBlocked, builtin } from './system.js';

/** The capacity of a Linux pipe. */
const CHUNK_BYTES = 65536;

/**
 * Reads a pipe, socket or terminal without blocking. Node cannot poll a descriptor, so a Socket
 * reads it, but only while Java waits: input that nobody asked for stays for other processes.
 */
export class PipeReader {
  /** Whether the descriptor is known not to block, so that it can be read at once. */
  isDirect: boolean;
  private readonly queue = new InputQueue();
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  private readonly socket: Socket;

  constructor(
    private readonly descriptor: number,
    isTerminal: boolean,
    onReady: () => void,
  ) {
    const callback = (count: number): boolean => {
      this.keep(count);
      onReady();
      return false;
    };
    // Half open, or else the Socket would close the descriptor at the end of the input.
    const options = { allowHalfOpen: true, onread: { buffer: this.buffer, callback } };
    this.socket = isTerminal
      ? new (builtin('tty').ReadStream)(descriptor, options)
      : new (builtin('net').Socket)({ ...options, fd: descriptor });
    const end = (): void => {
      this.queue.hasEnded = true;
      onReady();
    };
    this.socket.on('end', end).on('error', end).pause().unref();
    this.isDirect = !isTerminal;
  }

  read(length: number): Uint8Array | undefined {
    this.fill(length);
    const bytes = this.queue.take(length);
    if (bytes === undefined) this.socket.resume();
    return bytes;
  }

  available(): number {
    this.fill(CHUNK_BYTES);
    if (!this.isDirect && this.queue.size === 0) this.socket.resume();
    return this.queue.size;
  }

  /** Closes the descriptor too, unless it is a standard stream. */
  close(): void {
    this.socket.destroy();
  }

  private fill(length: number): void {
    const { queue, buffer } = this;
    if (!this.isDirect || queue.size > 0 || queue.hasEnded) return;
    const limit = Math.min(length, CHUNK_BYTES);
    const count = attemptUnlessBlocked(() => readSync(this.descriptor, buffer, 0, limit, null));
    // The end is for the Socket to find: a named pipe also reads as empty until it has a writer.
    if (!count) return;
    this.socket.pause();
    this.keep(count);
  }

  private keep(count: number): void {
    this.queue.add(Buffer.from(this.buffer.subarray(0, count)));
  }
}
