import type { Ref } from '@zerospot/arena';
import { javaField, natives } from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { Channels } from '../system/channel-io.js';
import { ioException, orIoException, withIoException } from '../system/errors.js';
import {
  type FileMapping,
  PAGE_BYTES,
  PrivateMapping,
  ReadOnlyMapping,
  SharedMapping,
} from '../system/file-mapping.js';
import { ImageMapping } from '../system/image-mapping.js';

const fileField = javaField('sun/nio/ch/FileChannelImpl', 'fd');
/** By the number that FileChannelImpl has for each mode. */
const MAPPINGS = [ReadOnlyMapping, SharedMapping, PrivateMapping];
const MAXIMUM_MAPPING_BYTES = 2n ** 32n;
const TRANSFER_CHUNK_BYTES = 1 << 20;

export const fileChannelNatives = natives('sun/nio/ch/FileChannelImpl', {
  'initIDs()J': () => BigInt(PAGE_BYTES),

  'map0(IJJZ)J': (
    { vm },
    self: Ref,
    mode: number,
    start: bigint,
    size: bigint,
    isSync: boolean,
  ) => {
    if (isSync) throw ioException('map with mode MAP_SYNC unsupported');
    if (size > MAXIMUM_MAPPING_BYTES)
      throw ioException('Map failed: a mapping may hold 4 GiB at most');
    // The mapping outlives the channel.
    const descriptor = orIoException(() =>
      vm.host.duplicate(descriptorOf(vm, fileField.get(vm, self))),
    );
    const image = vm.attachment(ImageMapping);
    if (
      MAPPINGS[mode] === ReadOnlyMapping &&
      start === 0n &&
      image.isImage(descriptor, Number(size))
    ) {
      return BigInt(image.map(descriptor, Number(size)));
    }
    return BigInt(
      vm.nativeMemory.map(new MAPPINGS[mode](vm, descriptor, Number(start), Number(size))),
    );
  },

  'unmap0(JJ)I': ({ vm }, address: bigint) => {
    if (Number(address) === vm.attachment(ImageMapping).address) return 0;
    const { descriptor } = vm.nativeMemory.mappingAt(Number(address)) as FileMapping;
    vm.nativeMemory.unmap(Number(address));
    orIoException(() => vm.host.close(descriptor));
    return 0;
  },

  'maxDirectTransferSize0()I': () => 0x7fff_f000,

  *'transferTo0(Ljava/io/FileDescriptor;JJLjava/io/FileDescriptor;)J'(
    thread,
    _self: Ref,
    from: Ref,
    start: bigint,
    count: bigint,
    to: Ref,
  ) {
    const { vm } = thread;
    const [source, target] = [descriptorOf(vm, from), descriptorOf(vm, to)];
    let done = 0;
    while (done < count) {
      const length = Math.min(Number(count) - done, TRANSFER_CHUNK_BYTES);
      const bytes = orIoException(() => vm.host.read(source, length, Number(start) + done));
      if (!bytes?.length) break;
      const written = yield* withIoException(vm.attachment(Channels).write(thread, target, bytes));
      if (written < 0) return BigInt(done || written);
      done += written;
    }
    return BigInt(done);
  },
});
