import { Z_BUF_ERROR, Z_FINISH, Z_STREAM_END, zlibInflate, zlibInflateInit2, ZStream } from 'pako';
import type { CheckedSource } from './byte-source.js';

/** zlib's largest window. A negative one means that the stream has no header. */
const WINDOW_BITS = { zlib: 15, raw: -15 };

/** Inflates to exactly `size` bytes. Jars hold raw deflate streams, and JDK images zlib streams. */
export function inflate(
  archive: CheckedSource,
  what: string,
  format: 'raw' | 'zlib',
  input: Uint8Array,
  size: number,
): Uint8Array {
  archive.checkSize(size, what);
  const stream = new ZStream();
  zlibInflateInit2(stream, WINDOW_BITS[format]);
  stream.input = input;
  stream.avail_in = input.length;
  const output = (stream.output = new Uint8Array(size));
  stream.avail_out = output.length;
  const status = zlibInflate(stream, Z_FINISH);
  const filled = stream.next_out;
  // zlib stops when the output is full, so a stream cannot outgrow its declared size.
  if (status === Z_BUF_ERROR && filled === size) {
    throw archive.error(`${what} does not inflate: more than the declared ${size} bytes`);
  }
  if (status !== Z_STREAM_END) {
    throw archive.error(`${what} does not inflate: ${stream.msg || 'unexpected EOF'}`);
  }
  if (filled < size) throw archive.error(`${what} inflates to ${filled} bytes, not ${size}`);
  return output;
}
