import { createRequire } from 'node:module';
import type * as Fflate from 'fflate';
import type { CheckedSource } from './byte-source.js';

/** Input goes in by pieces, so that a stream which outgrows its declared size is stopped early. */
const PIECE_SIZE = 16 * 1024;

/** Inflates to exactly `size` bytes. Jars hold raw deflate streams, and JDK images zlib streams. */
export function inflate(
  archive: CheckedSource,
  what: string,
  format: 'raw' | 'zlib',
  input: Uint8Array,
  size: number,
): Uint8Array {
  archive.checkSize(size, what);
  // Loaded here because it builds tables when imported, and a stock JDK image is not compressed.
  const { Inflate, Unzlib } = createRequire(import.meta.url)('fflate') as typeof Fflate;

  const output = new Uint8Array(size);
  let filled = 0;
  const stream = new (format === 'raw' ? Inflate : Unzlib)((piece) => {
    if (filled + piece.length > size) throw new Error(`more than the declared ${size} bytes`);
    output.set(piece, filled);
    filled += piece.length;
  });
  try {
    for (let start = 0; start < input.length; start += PIECE_SIZE) {
      stream.push(input.subarray(start, start + PIECE_SIZE), start + PIECE_SIZE >= input.length);
    }
  } catch (error) {
    throw archive.error(`${what} does not inflate: ${(error as Error).message}`, error);
  }
  if (filled < size) throw archive.error(`${what} inflates to ${filled} bytes, not ${size}`);
  return output;
}
