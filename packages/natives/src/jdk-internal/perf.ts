import type { Ref } from '@zerospot/arena';
import {
  JavaCalls,
  javaLang,
  type JavaThread,
  natives,
  nothingToDo,
  type Routine,
} from '@zerospot/runtime';

/** The library keeps counters in these buffers. No other process can attach to read them. */
function* counterBuffer(thread: JavaThread, bytes: Uint8Array): Routine<Ref> {
  const array = thread.vm.objects.newByteArray(bytes);
  const descriptor = '([B)Ljava/nio/ByteBuffer;';
  return yield* JavaCalls.callStatic(thread, 'java/nio/ByteBuffer', 'wrap', descriptor, [array]);
}

function attach(): never {
  throw javaLang('IllegalArgumentException', 'zerospot shares no performance counters');
}

export const perfNatives = natives('jdk/internal/perf/Perf', {
  'registerNatives()V': nothingToDo,
  'createLong(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;': (
    thread,
    _self: Ref,
    _name: Ref,
    _variability: number,
    _units: number,
    value: bigint,
  ) => counterBuffer(thread, new Uint8Array(BigInt64Array.of(value).buffer)),
  'createByteArray(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;': (
    thread,
    _self: Ref,
    _name: Ref,
    _variability: number,
    _units: number,
    value: Ref,
    maximumLength: number,
  ) => {
    const bytes = new Uint8Array(maximumLength + 1);
    bytes.set(thread.vm.objects.bytes(value).subarray(0, maximumLength));
    return counterBuffer(thread, bytes);
  },
  'attach(Ljava/lang/String;II)Ljava/nio/ByteBuffer;': attach,
  'attach0(I)Ljava/nio/ByteBuffer;': attach,
  'highResCounter()J': ({ vm }) => BigInt(Math.round(vm.uptimeMillis * 1e6)),
  'highResFrequency()J': () => 1_000_000_000n,
});
