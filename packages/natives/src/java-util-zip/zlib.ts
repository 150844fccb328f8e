import type { Ref } from '@zerospot/arena';
import { javaLang, type NativeFunction, type Vm } from '@zerospot/runtime';
import * as pako from 'pako';
import { HandleTable } from '../system/handle-table.js';

export const WINDOW_BITS = 15;

/** A VM's zlib streams. */
export class ZlibStreams extends HandleTable<pako.ZStream> {}

/** One call of zlib. `flag` asks for a dictionary, or says that new parameters are yet to be set. */
export type Step = (
  vm: Vm,
  self: Ref,
  stream: pako.ZStream,
  extras: readonly number[],
) => { readonly isFinished: boolean; readonly flag: boolean };

/**
 * Takes a byte array's part, or some native memory, from the front of a native's arguments.
 * A mapped file's bytes are a copy, and come with the address to write them back to.
 */
function takeBytes(vm: Vm, values: unknown[]): { bytes: Uint8Array; address?: number } {
  if (typeof values[0] === 'bigint') {
    const [start, length] = values.splice(0, 2) as [bigint, number];
    const address = Number(start);
    const bytes = vm.nativeMemory.view(address, length);
    return bytes ? { bytes } : { bytes: vm.nativeMemory.read(address, length), address };
  }
  const [array, offset, length] = values.splice(0, 3) as [Ref, number, number];
  return { bytes: vm.objects.bytes(array, offset, length) };
}

/**
 * The four natives that step a stream, from an array or a buffer to an array or a buffer. Each
 * packs its result: input used, output used (31 bits each), finished, and the flag.
 */
export function stepNatives(
  verb: string,
  extraTypes: string,
  step: Step,
): Record<string, NativeFunction> {
  const native: NativeFunction = ({ vm }, self: Ref, handle: bigint, ...values: unknown[]) => {
    const stream = vm.attachment(ZlibStreams).get(handle);
    const input = takeBytes(vm, values).bytes;
    const { bytes: output, address } = takeBytes(vm, values);
    stream.input = input;
    stream.output = output as Uint8Array<ArrayBuffer>;
    stream.next_in = stream.next_out = 0;
    stream.avail_in = input.length;
    stream.avail_out = output.length;
    const { isFinished, flag } = step(vm, self, stream, values as number[]);
    if (address !== undefined) vm.nativeMemory.write(address, output.subarray(0, stream.next_out));
    const flags = BigInt(+isFinished + 2 * +flag);
    return BigInt(stream.next_in) | (BigInt(stream.next_out) << 31n) | (flags << 62n);
  };
  return {
    [`${verb}BytesBytes(J[BII[BII${extraTypes})J`]: native,
    [`${verb}BytesBuffer(J[BIIJI${extraTypes})J`]: native,
    [`${verb}BufferBytes(JJI[BII${extraTypes})J`]: native,
    [`${verb}BufferBuffer(JJIJI${extraTypes})J`]: native,
  };
}

/** The natives that Inflater and Deflater both have, given the zlib functions that differ. */
export function streamNatives(
  reset: (stream: pako.ZStream) => number,
  setDictionary: (stream: pako.ZStream, dictionary: Uint8Array) => number,
): Record<string, NativeFunction> {
  const useDictionary: NativeFunction = ({ vm }, handle: bigint, ...values: unknown[]) => {
    const stream = vm.attachment(ZlibStreams).get(handle);
    const status = setDictionary(stream, takeBytes(vm, values).bytes);
    if (status !== pako.Z_OK) throw javaLang('IllegalArgumentException', stream.msg || undefined);
  };
  return {
    'setDictionary(J[BII)V': useDictionary,
    'setDictionaryBuffer(JJI)V': useDictionary,
    'getAdler(J)I': ({ vm }, handle: bigint) => vm.attachment(ZlibStreams).get(handle).adler,
    'end(J)V': ({ vm }, handle: bigint) => void vm.attachment(ZlibStreams).remove(handle),
    'reset(J)V': ({ vm }, handle: bigint) => void reset(vm.attachment(ZlibStreams).get(handle)),
  };
}
