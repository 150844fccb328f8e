import { crc32 } from 'node:zlib';
import type { Ref } from '@zerospot/arena';
import { type NativeFunction, natives } from '@zerospot/runtime';

const ADLER_MODULUS = 65521;

const oneByte = new Uint8Array(new ArrayBuffer(1));

/** RFC 1950 §8.2. Neither Node nor pako exports one. */
function adler32(bytes: Uint8Array, checksum: number): number {
  let sum = checksum & 0xffff;
  let sumOfSums = checksum >>> 16;
  for (let index = 0; index < bytes.length; index++) {
    sum = (sum + bytes[index]) % ADLER_MODULUS;
    sumOfSums = (sumOfSums + sum) % ADLER_MODULUS;
  }
  return (sumOfSums << 16) | sum;
}

function checksumNatives(update: typeof adler32, suffix: string): Record<string, NativeFunction> {
  return {
    'update(II)I': (_thread, checksum: number, byte: number) => {
      oneByte[0] = byte;
      return update(oneByte, checksum >>> 0);
    },
    [`updateBytes${suffix}(I[BII)I`]: (
      { vm },
      checksum: number,
      array: Ref,
      offset: number,
      length: number,
    ) => update(vm.objects.bytes(array, offset, length), checksum >>> 0),
    [`updateByteBuffer${suffix}(IJII)I`]: (
      { vm },
      checksum: number,
      address: bigint,
      offset: number,
      length: number,
    ) => update(vm.nativeMemory.read(Number(address) + offset, length), checksum >>> 0),
  };
}

export const crc32Natives = natives('java/util/zip/CRC32', checksumNatives(crc32, '0'));
export const adler32Natives = natives('java/util/zip/Adler32', checksumNatives(adler32, ''));
