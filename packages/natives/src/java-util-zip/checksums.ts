import { createRequire } from 'node:module';
import type * as Zlib from 'node:zlib';
import type { Ref } from '@zerospot/arena';
import { type NativeFunction, natives, type Vm } from '@zerospot/runtime';

const ADLER_MODULUS = 65521;

const oneByte = new Uint8Array(new ArrayBuffer(1));

/** Loaded on first use. */
class NodeZlib {
  readonly zlib = createRequire(import.meta.url)('node:zlib') as typeof Zlib;
}

function crc32(vm: Vm, checksum: number, bytes: Uint8Array): number {
  return vm.attachment(NodeZlib).zlib.crc32(bytes, checksum >>> 0);
}

/** RFC 1950 §8.2. Neither Node nor pako exports one. */
function adler32(_vm: Vm, checksum: number, bytes: Uint8Array): number {
  let sum = checksum & 0xffff;
  let sumOfSums = checksum >>> 16;
  for (let index = 0; index < bytes.length; index++) {
    sum = (sum + bytes[index]) % ADLER_MODULUS;
    sumOfSums = (sumOfSums + sum) % ADLER_MODULUS;
  }
  return (sumOfSums << 16) | sum;
}

function checksumNatives(update: typeof crc32, suffix: string): Record<string, NativeFunction> {
  return {
    'update(II)I': ({ vm }, checksum: number, byte: number) => {
      oneByte[0] = byte;
      return update(vm, checksum, oneByte);
    },
    [`updateBytes${suffix}(I[BII)I`]: (
      { vm },
      checksum: number,
      array: Ref,
      offset: number,
      length: number,
    ) => update(vm, checksum, vm.objects.bytes(array, offset, length)),
    [`updateByteBuffer${suffix}(IJII)I`]: (
      { vm },
      checksum: number,
      address: bigint,
      offset: number,
      length: number,
    ) => update(vm, checksum, vm.nativeMemory.read(Number(address) + offset, length)),
  };
}

export const crc32Natives = natives('java/util/zip/CRC32', checksumNatives(crc32, '0'));
export const adler32Natives = natives('java/util/zip/Adler32', checksumNatives(adler32, ''));
