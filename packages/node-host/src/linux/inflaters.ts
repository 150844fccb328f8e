import { Errno, HostError, type Inflated, type Inflaters } from '@zerospot/runtime';
import { addressOf, cFunction, cString, stringAt } from './libc.js';

const initialize = cFunction('int inflateInit2_(void *, int, void *, int)');
const inflate = cFunction('int inflate(void *, int)');
const setDictionary = cFunction('int inflateSetDictionary(void *, void *, unsigned int)');
const reset = cFunction('int inflateReset(void *)');
const end = cFunction('int inflateEnd(void *)');

/** `z_stream`, in bytes. */
const enum Stream {
  nextIn = 0,
  availableIn = 8,
  nextOut = 24,
  availableOut = 32,
  message = 48,
  adler = 96,
  size = 112,
}

const Z_OK = 0;
const Z_SYNC_FLUSH = 2;
const Z_DATA_ERROR = -3;
const SCRATCH_BYTES = 65_536;

/** The zlib that is part of Node, which exports it for addons. `node:zlib` hides too much of a stream's state. */
export class LinuxInflaters implements Inflaters {
  private readonly streams = new Map<number, DataView>();
  private last = 0;
  /** Node's zlib scribbles past the end of its output, where Java expects its array to be as it was. */
  private readonly scratch = new Uint8Array(SCRATCH_BYTES);
  private scratchAddress: bigint | undefined;

  open(windowBits: number): number {
    const stream = new DataView(new ArrayBuffer(Stream.size));
    // Only the first digit of the version counts.
    if (initialize(stream, windowBits, cString('1'), Stream.size) !== Z_OK)
      throw new HostError(Errno.ENOMEM);
    this.streams.set(++this.last, stream);
    return this.last;
  }

  read(number: number, into: Uint8Array, input: Uint8Array): Inflated {
    const { scratch } = this;
    const stream = this.streamAt(number);
    stream.setBigUint64(Stream.nextIn, addressOf(input), true);
    stream.setUint32(Stream.availableIn, input.length, true);
    for (let count = 0; ;) {
      const room = Math.min(into.length - count, SCRATCH_BYTES);
      stream.setBigUint64(Stream.nextOut, (this.scratchAddress ??= addressOf(scratch)), true);
      stream.setUint32(Stream.availableOut, room, true);
      const status = inflate(stream, Z_SYNC_FLUSH);
      const given = room - stream.getUint32(Stream.availableOut, true);
      into.set(scratch.subarray(0, given), count);
      count += given;
      if (status === Z_OK && given === room && count < into.length) continue;
      const used = input.length - stream.getUint32(Stream.availableIn, true);
      const message = status === Z_DATA_ERROR && stream.getBigUint64(Stream.message, true);
      return { count, used, status, message: message ? stringAt(message) : undefined };
    }
  }

  setDictionary(number: number, dictionary: Uint8Array): boolean {
    return setDictionary(this.streamAt(number), dictionary, dictionary.length) === Z_OK;
  }

  adler(number: number): number {
    return this.streamAt(number).getInt32(Stream.adler, true);
  }

  reset(number: number): void {
    reset(this.streamAt(number));
  }

  close(number: number): void {
    end(this.streamAt(number));
    this.streams.delete(number);
  }

  dispose(): void {
    for (const number of this.streams.keys()) this.close(number);
  }

  private streamAt(number: number): DataView {
    const stream = this.streams.get(number);
    if (stream === undefined) throw new HostError(Errno.EBADF);
    return stream;
  }
}
