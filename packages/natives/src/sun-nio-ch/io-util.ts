import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo, type Vm } from '@zerospot/runtime';
import { descriptorField, descriptorOf } from '../java-io/file-descriptor.js';
import { Channels, IoStatus } from '../system/channel-io.js';
import { orIoException } from '../system/errors.js';

const DRAIN_BYTES = 128;

/** Reads what a non-blocking descriptor has, up to `length` bytes, and drops it. */
function discard(vm: Vm, descriptor: number, length: number): number {
  return orIoException(() => vm.host.files.read(descriptor, new Uint8Array(length))) ?? 0;
}

export const ioUtilNatives = natives('sun/nio/ch/IOUtil', {
  'initIDs()V': nothingToDo,
  'iovMax()I': () => 1024,
  'fdLimit()I': ({ vm }) => Math.min(vm.host.files.limit(), 2 ** 31 - 1),
  'fdVal(Ljava/io/FileDescriptor;)I': ({ vm }, file: Ref) => descriptorOf(vm, file),
  'setfdVal(Ljava/io/FileDescriptor;I)V': ({ vm }, file: Ref, descriptor: number) =>
    descriptorField.set(vm, file, descriptor),
  'configureBlocking(Ljava/io/FileDescriptor;Z)V': ({ vm }, file: Ref, isBlocking: boolean) =>
    vm.attachment(Channels).setBlocking(descriptorOf(vm, file), isBlocking),

  'makePipe(Z)J': ({ vm }, isBlocking: boolean) => {
    const ends = orIoException(() => vm.host.files.openPipe());
    for (const end of ends) vm.attachment(Channels).setBlocking(end, isBlocking);
    return (BigInt(ends[0]) << 32n) | BigInt(ends[1]);
  },

  'write1(IB)I': ({ vm }, descriptor: number, byte: number) =>
    orIoException(() => vm.host.files.write(descriptor, Uint8Array.of(byte))) ??
    IoStatus.unavailable,
  'drain1(I)I': ({ vm }, descriptor: number) => discard(vm, descriptor, 1),
  'drain(I)Z': ({ vm }, descriptor: number) => {
    const first = discard(vm, descriptor, DRAIN_BYTES);
    for (let count = first; count === DRAIN_BYTES;) count = discard(vm, descriptor, DRAIN_BYTES);
    return first > 0;
  },
});
