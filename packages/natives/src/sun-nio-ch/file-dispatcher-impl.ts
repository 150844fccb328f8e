import type { Ref } from '@zerospot/arena';
import {
  javaLang,
  type JavaThread,
  natives,
  nothingToDo,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { Channels, IoStatus } from '../system/channel-io.js';
import { ioException, orIoException, withIoException } from '../system/errors.js';
import { noteFileChange } from '../system/file-mapping.js';

const FILE = 'Ljava/io/FileDescriptor;';
const IOVEC_BYTES = 16;

/** Some native memory. */
interface Span {
  readonly address: number;
  readonly length: number;
}

/** An array of `struct iovec`. */
function spansAt(vm: Vm, address: bigint, count: number): Span[] {
  const words = new BigInt64Array(
    vm.nativeMemory.read(Number(address), count * IOVEC_BYTES).slice().buffer,
  );
  return Array.from({ length: count }, (_, index) => ({
    address: Number(words[2 * index]),
    length: Number(words[2 * index + 1]),
  }));
}

function totalLength(spans: readonly Span[]): number {
  return spans.reduce((total, { length }) => total + length, 0);
}

function* read(
  thread: JavaThread,
  file: Ref,
  spans: readonly Span[],
  position?: number,
): Routine<number> {
  const { vm } = thread;
  const scatter = (bytes: Uint8Array): void => {
    let done = 0;
    for (const { address, length } of spans)
      vm.nativeMemory.write(address, bytes.subarray(done, (done += length)));
  };
  const reading = vm
    .attachment(Channels)
    .read(thread, descriptorOf(vm, file), totalLength(spans), scatter, position);
  return (yield* withIoException(reading)) || IoStatus.endOfFile;
}

function write(
  thread: JavaThread,
  file: Ref,
  bytes: Uint8Array,
  position?: number,
): Routine<number> {
  const { vm } = thread;
  return withIoException(
    vm.attachment(Channels).write(thread, descriptorOf(vm, file), bytes, position),
  );
}

function gather(vm: Vm, spans: readonly Span[]): Uint8Array {
  const bytes = new Uint8Array(totalLength(spans));
  let done = 0;
  for (const { address, length } of spans) {
    bytes.set(vm.nativeMemory.read(address, length), done);
    done += length;
  }
  return bytes;
}

function close(vm: Vm, descriptor: number): void {
  if (descriptor !== -1) orIoException(() => vm.attachment(Channels).close(descriptor));
}

function noFileLocks(): never {
  throw ioException('zerospot does not support file locks');
}

export const fileDispatcherNatives = natives('sun/nio/ch/FileDispatcherImpl', {
  'init()V': nothingToDo,

  [`read0(${FILE}JI)I`]: (thread, file: Ref, address: bigint, length: number) =>
    read(thread, file, [{ address: Number(address), length }]),
  [`pread0(${FILE}JIJ)I`]: (thread, file: Ref, address: bigint, length: number, position: bigint) =>
    read(thread, file, [{ address: Number(address), length }], Number(position)),
  *[`readv0(${FILE}JI)J`](thread, file: Ref, address: bigint, count: number) {
    return BigInt(yield* read(thread, file, spansAt(thread.vm, address, count)));
  },

  [`write0(${FILE}JI)I`]: (thread, file: Ref, address: bigint, length: number) =>
    write(thread, file, thread.vm.nativeMemory.read(Number(address), length)),
  [`pwrite0(${FILE}JIJ)I`]: (
    thread,
    file: Ref,
    address: bigint,
    length: number,
    position: bigint,
  ) => write(thread, file, thread.vm.nativeMemory.read(Number(address), length), Number(position)),
  *[`writev0(${FILE}JI)J`](thread, file: Ref, address: bigint, count: number) {
    const { vm } = thread;
    return BigInt(yield* write(thread, file, gather(vm, spansAt(vm, address, count))));
  },

  [`force0(${FILE}Z)I`]: ({ vm }, file: Ref, withMetadata: boolean) => {
    orIoException(() => vm.host.sync(descriptorOf(vm, file), withMetadata));
    return 0;
  },

  // A negative offset only asks.
  [`seek0(${FILE}J)J`]: ({ vm }, file: Ref, offset: bigint) =>
    orIoException(() => {
      if (offset >= 0n) vm.host.seek(descriptorOf(vm, file), Number(offset));
      return BigInt(vm.host.position(descriptorOf(vm, file)));
    }),

  [`truncate0(${FILE}J)I`]: ({ vm }, file: Ref, size: bigint) => {
    noteFileChange(vm);
    orIoException(() => vm.host.truncate(descriptorOf(vm, file), Number(size)));
    return 0;
  },

  [`size0(${FILE})J`]: ({ vm }, file: Ref) =>
    BigInt(orIoException(() => vm.host.status(descriptorOf(vm, file))).size),

  [`lock0(${FILE}ZJJZ)I`]: noFileLocks,
  [`release0(${FILE}JJ)V`]: noFileLocks,

  [`preClose0(${FILE})V`]: ({ vm }, file: Ref) =>
    void vm.attachment(Channels).shutDown.add(descriptorOf(vm, file)),
  [`close0(${FILE})V`]: ({ vm }, file: Ref) => close(vm, descriptorOf(vm, file)),
  'closeIntFD(I)V': ({ vm }, descriptor: number) => close(vm, descriptor),

  'canTransferToFromOverlappedMap0()Z': () => true,
  [`setDirect0(${FILE})I`]: () => {
    throw javaLang('UnsupportedOperationException', 'zerospot does not support direct I/O');
  },
});
