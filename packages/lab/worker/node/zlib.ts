/** What the bundle for a browser has in place of `node:zlib`, and of `node:module`, which only loads that. */
import { buf } from 'crc-32';

export function crc32(bytes: Uint8Array, checksum: number = 0): number {
  return buf(bytes, checksum) >>> 0;
}

export const createRequire = () => (): { crc32: typeof crc32 } => ({ crc32 });
