import type { Ref } from '@zerospot/arena';
import { JavaError, javaField, natives, nonNull, nothingToDo, type Vm } from '@zerospot/runtime';
import { Channels } from '../system/channel-io.js';
import { failureOf, orIoException, orUndefined } from '../system/errors.js';
import { syncFile } from '../system/files.js';

export const descriptorField = javaField('java/io/FileDescriptor', 'fd');
export const appendField = javaField('java/io/FileDescriptor', 'append');

/** The Host's descriptor in a FileDescriptor: -1 once it is closed. */
export function descriptorOf(vm: Vm, fileDescriptor: Ref): number {
  return descriptorField.get(vm, nonNull(fileDescriptor));
}

export function closeDescriptor(vm: Vm, descriptor: number): void {
  if (descriptor !== -1) orIoException(() => vm.attachment(Channels).close(descriptor));
}

export const fileDescriptorNatives = natives('java/io/FileDescriptor', {
  'initIDs()V': nothingToDo,
  // Only Windows has handles.
  'getHandle(I)J': () => -1n,
  'getAppend(I)Z': ({ vm }, descriptor: number) =>
    orUndefined(() => vm.host.files.isAppending(descriptor)) ?? false,

  *'sync()V'(thread, self: Ref) {
    try {
      yield* syncFile(thread, descriptorOf(thread.vm, self), true);
    } catch (error) {
      failureOf(error);
      throw new JavaError('java/io/SyncFailedException', 'sync failed');
    }
  },

  'close0()V': ({ vm }, self: Ref) => {
    const descriptor = descriptorOf(vm, self);
    descriptorField.set(vm, self, -1);
    closeDescriptor(vm, descriptor);
  },
});

export const fileCleanableNatives = natives('java/io/FileCleanable', {
  'cleanupClose0(IJ)V': ({ vm }, descriptor: number) => closeDescriptor(vm, descriptor),
});
