import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo } from '@zerospot/runtime';
import { descriptorField, descriptorOf } from '../java-io/file-descriptor.js';
import { Channels } from '../system/channel-io.js';
import { orIoException } from '../system/errors.js';
import { readSystemFile } from '../system/files.js';

/** What only selectors use is left out, with them. */
export const ioUtilNatives = natives('sun/nio/ch/IOUtil', {
  'initIDs()V': nothingToDo,
  'iovMax()I': () => 1024,
  'fdLimit()I': ({ vm }) =>
    Number(
      /^Max open files +\d+ +(\d+)/m.exec(
        readSystemFile(vm.host, '/proc/self/limits') ?? '',
      )?.[1] ?? 2 ** 31 - 1,
    ),
  'fdVal(Ljava/io/FileDescriptor;)I': ({ vm }, file: Ref) => descriptorOf(vm, file),
  'setfdVal(Ljava/io/FileDescriptor;I)V': ({ vm }, file: Ref, descriptor: number) =>
    descriptorField.set(vm, file, descriptor),
  'configureBlocking(Ljava/io/FileDescriptor;Z)V': ({ vm }, file: Ref, isBlocking: boolean) =>
    vm.attachment(Channels).setBlocking(descriptorOf(vm, file), isBlocking),

  'makePipe(Z)J': ({ vm }, isBlocking: boolean) => {
    const [ends] = orIoException(() => vm.host.openPipes(1));
    for (const end of ends) vm.attachment(Channels).setBlocking(end, isBlocking);
    return (BigInt(ends[0]) << 32n) | BigInt(ends[1]);
  },
});
