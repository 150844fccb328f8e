import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo } from '@zerospot/runtime';
import { FileStream } from './file-stream.js';

/** RandomAccessFile's own constants. */
const enum Mode {
  readWrite = 2,
  sync = 4,
  dataSync = 8,
}

const file = new FileStream('java/io/RandomAccessFile');

export const randomAccessFileNatives = natives('java/io/RandomAccessFile', {
  'initIDs()V': nothingToDo,
  'open0(Ljava/lang/String;I)V': (thread, self: Ref, name: Ref, mode: number) =>
    file.open(thread, self, name, {
      access: mode & Mode.readWrite ? 'readWrite' : 'read',
      create: (mode & Mode.readWrite) !== 0,
      sync: (mode & Mode.sync) !== 0,
      dataSync: (mode & Mode.dataSync) !== 0,
    }),
  'read0()I': file.readByte,
  'readBytes([BII)I': file.readBytes,
  'write0(I)V': file.writeByte,
  'writeBytes([BII)V': file.writeBytes,
  'getFilePointer()J': file.position,
  'length()J': file.length,

  'seek0(J)V': ({ vm }, self: Ref, position: bigint) =>
    file.use(vm, self, (descriptor) => void vm.host.files.seek(descriptor, position, 'start')),

  'setLength(J)V': ({ vm }, self: Ref, length: bigint) =>
    file.use(vm, self, (descriptor) => {
      const { files } = vm.host;
      files.truncate(descriptor, length);
      if (files.seek(descriptor, 0n, 'current') > length) files.seek(descriptor, length, 'start');
    }),
});
