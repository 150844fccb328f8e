/** What the bundle for a browser has in place of `node:zlib`. */
import { buf } from 'crc-32';

export function crc32(bytes: Uint8Array, checksum: number = 0): number {
  return buf(bytes, checksum) >>> 0;
}
