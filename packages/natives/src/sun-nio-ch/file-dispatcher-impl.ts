import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo, Readiness } from '@zerospot/runtime';
import { closeDescriptor, descriptorOf } from '../java-io/file-descriptor.js';
import { Channels } from '../system/channel-io.js';
import { orIoException, withIoException } from '../system/errors.js';
import { FileType, syncFile, typeOf } from '../system/files.js';
import { Sockets } from '../system/sockets.js';
import { transferNatives } from './transfers.js';

const FILE = 'Ljava/io/FileDescriptor;';
const LONGEST_RETRY_MILLIS = 20;

/** The results of `FileDispatcher.lock`. */
const enum Locking {
  refused = -1,
  locked = 0,
  interrupted = 2,
}

/** Java's largest length reaches past any end, which is what 0 tells the kernel. */
const lockLength = (length: bigint): bigint => (length === 2n ** 63n - 1n ? 0n : length);

export const fileDispatcherNatives = natives('sun/nio/ch/FileDispatcherImpl', {
  'init()V': nothingToDo,
  ...transferNatives(withIoException),

  *[`force0(${FILE}Z)I`](thread, file: Ref, withMetadata: boolean) {
    yield* withIoException(syncFile(thread, descriptorOf(thread.vm, file), withMetadata));
    return 0;
  },

  // A negative offset only asks.
  [`seek0(${FILE}J)J`]: ({ vm }, file: Ref, offset: bigint) =>
    orIoException(() =>
      offset < 0n
        ? vm.host.files.seek(descriptorOf(vm, file), 0n, 'current')
        : vm.host.files.seek(descriptorOf(vm, file), offset, 'start'),
    ),

  [`truncate0(${FILE}J)I`]: ({ vm }, file: Ref, size: bigint) => {
    orIoException(() => vm.host.files.truncate(descriptorOf(vm, file), size));
    return 0;
  },

  [`size0(${FILE})J`]: ({ vm }, file: Ref) =>
    orIoException(() => {
      const { files, paths } = vm.host;
      const descriptor = descriptorOf(vm, file);
      const status = paths.status(descriptor);
      if (typeOf(status) !== FileType.blockDevice) return status.size;
      const position = files.seek(descriptor, 0n, 'current');
      const size = files.seek(descriptor, 0n, 'end');
      files.seek(descriptor, position, 'start');
      return size;
    }),

  // The kernel's own wait would stop the VM, so a thread that waits asks again and again.
  *[`lock0(${FILE}ZJJZ)I`](
    thread,
    file: Ref,
    waits: boolean,
    start: bigint,
    length: bigint,
    isShared: boolean,
  ) {
    const { vm } = thread;
    const descriptor = descriptorOf(vm, file);
    const kind = isShared ? 'shared' : 'exclusive';
    for (let millis = 1; ; millis = Math.min(2 * millis, LONGEST_RETRY_MILLIS)) {
      if (orIoException(() => vm.host.locks.set(descriptor, kind, start, lockLength(length))))
        return Locking.locked;
      if (!waits) return Locking.refused;
      if (!(yield* vm.attachment(Channels).await(thread, [], Readiness.read, millis)))
        return Locking.interrupted;
    }
  },
  [`release0(${FILE}JJ)V`]: ({ vm }, file: Ref, start: bigint, length: bigint) =>
    void orIoException(() =>
      vm.host.locks.set(descriptorOf(vm, file), 'none', start, lockLength(length)),
    ),

  [`preClose0(${FILE})V`]: ({ vm }, file: Ref) => {
    vm.attachment(Channels).preClose(descriptorOf(vm, file));
    vm.attachment(Sockets).preClose(descriptorOf(vm, file));
  },
  *[`close0(${FILE})V`](thread, file: Ref) {
    const descriptor = descriptorOf(thread.vm, file);
    yield* thread.vm.attachment(Sockets).linger(thread, descriptor);
    closeDescriptor(thread.vm, descriptor);
  },
  'closeIntFD(I)V': ({ vm }, descriptor: number) => closeDescriptor(vm, descriptor),

  'canTransferToFromOverlappedMap0()Z': () => true,

  // The file is open for direct I/O already. This gives the alignment that it needs.
  [`setDirect0(${FILE})I`]: ({ vm }, file: Ref) =>
    orIoException(
      () =>
        vm.host.paths.fileSystemStatus(vm.host.paths.descriptorPath(descriptorOf(vm, file)))
          .blockSize,
    ),
});
