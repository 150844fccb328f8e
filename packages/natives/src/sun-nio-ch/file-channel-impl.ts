import type { Ref } from '@zerospot/arena';
import {
  Errno,
  javaField,
  javaLang,
  type JavaThread,
  natives,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { Channels } from '../system/channel-io.js';
import {
  errnoOf,
  failureOf,
  ioException,
  orIoException,
  withIoException,
} from '../system/errors.js';
import { FileMapping, PAGE_BYTES } from '../system/file-mapping.js';
import { ImageMapping } from '../system/image-mapping.js';

const fileField = javaField('sun/nio/ch/FileChannelImpl', 'fd');
/** By the number that FileChannelImpl has for each mode. */
const MODES = ['readOnly', 'shared', 'private'] as const;
const TRANSFER_CHUNK_BYTES = 1 << 20;

/** Maps a part of a file, and gives its address. */
export function mapFile(
  vm: Vm,
  file: Ref,
  mode: number,
  start: bigint,
  size: bigint,
  isSync: boolean,
): bigint {
  if (isSync) throw ioException('map with mode MAP_SYNC unsupported');
  const { mappings } = vm.host;
  const descriptor = descriptorOf(vm, file);
  const image = vm.attachment(ImageMapping);
  try {
    if (MODES[mode] === 'readOnly' && start === 0n && image.isImage(descriptor, size))
      return BigInt(image.map());
    const address = mappings.map(descriptor, start, Number(size), MODES[mode]);
    return BigInt(
      vm.nativeMemory.map(new FileMapping(mappings, address, Number(size), MODES[mode])),
    );
  } catch (error) {
    // On this the library collects dead mappings, and tries again.
    if (errnoOf(error) === Errno.ENOMEM) throw javaLang('OutOfMemoryError', 'Map failed');
    throw ioException(failureOf(error).message);
  }
}

/** Writes a part of a file to another descriptor, and gives how much of it that has taken. */
export function* transferTo(
  thread: JavaThread,
  from: Ref,
  start: bigint,
  count: bigint,
  to: Ref,
): Routine<bigint> {
  const { vm } = thread;
  const [source, target] = [descriptorOf(vm, from), descriptorOf(vm, to)];
  const chunk = new Uint8Array(Math.min(Number(count), TRANSFER_CHUNK_BYTES));
  let done = 0;
  while (done < count) {
    const into = chunk.subarray(0, Number(count) - done);
    const length = orIoException(() => vm.host.files.read(source, into, start + BigInt(done)));
    if (!length) break;
    const written = yield* withIoException(
      vm.attachment(Channels).write(thread, target, into.subarray(0, length)),
    );
    if (written < 0) return BigInt(done || written);
    done += written;
    if (written < length) break;
    if (done < count) yield* thread.yieldSlice();
  }
  return BigInt(done);
}

export const fileChannelNatives = natives('sun/nio/ch/FileChannelImpl', {
  'initIDs()J': () => BigInt(PAGE_BYTES),

  'map0(IJJZ)J': ({ vm }, self: Ref, mode: number, start: bigint, size: bigint, isSync: boolean) =>
    mapFile(vm, fileField.get(vm, self), mode, start, size, isSync),

  'unmap0(JJ)I': ({ vm }, address: bigint) => {
    const mapping = vm.nativeMemory.locate(Number(address), 0)?.mapping;
    if (!(mapping instanceof FileMapping)) return 0;
    vm.nativeMemory.unmap(Number(address));
    orIoException(() => vm.host.mappings.unmap(mapping.address));
    return 0;
  },

  'maxDirectTransferSize0()I': () => 0x7fff_f000,

  'transferTo0(Ljava/io/FileDescriptor;JJLjava/io/FileDescriptor;)J': (
    thread,
    _self: Ref,
    from: Ref,
    start: bigint,
    count: bigint,
    to: Ref,
  ) => transferTo(thread, from, start, count, to),
});
