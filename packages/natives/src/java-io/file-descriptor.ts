import type { Ref } from '@zerospot/arena';
import { JavaError, javaField, natives, nonNull, nothingToDo, type Vm } from '@zerospot/runtime';
import { orIoException, succeeds } from '../system/errors.js';

export const descriptorField = javaField('java/io/FileDescriptor', 'fd');
export const appendField = javaField('java/io/FileDescriptor', 'append');

/** The Host's descriptor in a FileDescriptor: -1 once it is closed. */
export function descriptorOf(vm: Vm, fileDescriptor: Ref): number {
  return descriptorField.get(vm, nonNull(fileDescriptor));
}

export function closeDescriptor({ host }: Vm, descriptor: number): void {
  if (descriptor !== -1) orIoException(() => host.close(descriptor));
}

export const fileDescriptorNatives = natives('java/io/FileDescriptor', {
  'initIDs()V': nothingToDo,
  // Only Windows has handles.
  'getHandle(I)J': () => -1n,
  // Asked only of the standard streams, which are written at the kernel's position in any case.
  'getAppend(I)Z': () => false,

  'sync()V': ({ vm }, self: Ref) => {
    if (succeeds(() => vm.host.sync(descriptorOf(vm, self), true))) return;
    throw new JavaError('java/io/SyncFailedException', 'sync failed');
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
