import type { Ref } from '@zerospot/arena';
import { javaLang, type NativeFunction, type Vm } from '@zerospot/runtime';
import type { ZStream } from 'pako';

export const WINDOW_BITS = 15;

/** What one call of zlib has done. `flag` asks for a dictionary, or says that new parameters are yet to be set. */
export interface Progress {
  readonly used: number;
  readonly count: number;
  readonly isFinished: boolean;
  readonly flag: boolean;
}

/** One call of zlib. Only a Deflater passes the last two. */
export type Step = (
  vm: Vm,
  self: Ref,
  handle: bigint,
  input: Uint8Array,
  output: Uint8Array,
  flush: number,
  parameters: number,
) => Progress;

/** Gives one of pako's streams its next input and output. */
export function aim(stream: ZStream, input: Uint8Array, output: Uint8Array): ZStream {
  stream.input = input;
  stream.output = output as Uint8Array<ArrayBuffer>;
  stream.next_in = stream.next_out = 0;
  stream.avail_in = input.length;
  stream.avail_out = output.length;
  return stream;
}

/** A native's argument for some bytes: a byte array, an offset and a length, or else an address and a length. */
type Span = [Ref, number, number] | [bigint, number];

const lengthOfSpan = (values: readonly unknown[], at: number): number =>
  typeof values[at] === 'bigint' ? 2 : 3;

/** The bytes of the Span at an index of the arguments. A mapped file's are a copy. */
function bytesAt({ objects, nativeMemory }: Vm, values: Span[number][], at: number): Uint8Array {
  const first = values[at];
  const second = values[at + 1] as number;
  if (typeof first === 'number') return objects.bytes(first, second, values[at + 2] as number);
  return nativeMemory.view(Number(first), second) ?? nativeMemory.read(Number(first), second);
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
  const native: NativeFunction = ({ vm }, self: Ref, handle: bigint, ...values: Span[number][]) => {
    const target = lengthOfSpan(values, 0);
    const extras = target + lengthOfSpan(values, target);
    const output = bytesAt(vm, values, target);
    const { used, count, isFinished, flag } = step(
      vm,
      self,
      handle,
      bytesAt(vm, values, 0),
      output,
      values[extras] as number,
      values[extras + 1] as number,
    );
    if (output.buffer !== vm.arena.u8.buffer)
      vm.nativeMemory.write(Number(values[target]), output.subarray(0, count));
    return BigInt(used) | (BigInt(count + 2 ** 31 * (+isFinished + 2 * +flag)) << 31n);
  };
  return {
    [`${verb}BytesBytes(J[BII[BII${extraTypes})J`]: native,
    [`${verb}BytesBuffer(J[BIIJI${extraTypes})J`]: native,
    [`${verb}BufferBytes(JJI[BII${extraTypes})J`]: native,
    [`${verb}BufferBuffer(JJIJI${extraTypes})J`]: native,
  };
}

/** The two natives that give a stream a dictionary. `accept` tells whether it has taken that. */
export function dictionaryNatives(
  accept: (vm: Vm, handle: bigint, dictionary: Uint8Array) => boolean,
): Record<string, NativeFunction> {
  const native: NativeFunction = ({ vm }, handle: bigint, ...span: Span[number][]) => {
    if (!accept(vm, handle, bytesAt(vm, span, 0))) throw javaLang('IllegalArgumentException');
  };
  return { 'setDictionary(J[BII)V': native, 'setDictionaryBuffer(JJI)V': native };
}
