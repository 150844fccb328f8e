import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo } from '@zerospot/runtime';
import { FileStream } from './file-stream.js';

const stream = new FileStream('java/io/FileInputStream');

export const fileInputStreamNatives = natives('java/io/FileInputStream', {
  'initIDs()V': nothingToDo,
  'open0(Ljava/lang/String;)V': (thread, self: Ref, name: Ref) =>
    stream.open(thread, self, name, { access: 'read' }),
  'read0()I': stream.readByte,
  'readBytes([BII)I': stream.readBytes,
  'length0()J': stream.length,
  'position0()J': stream.position,

  'skip0(J)J': ({ vm }, self: Ref, count: bigint) =>
    stream.use(vm, self, (descriptor) => {
      const start = vm.host.files.seek(descriptor, 0n, 'current');
      return vm.host.files.seek(descriptor, count, 'current') - start;
    }),

  'available0()I': ({ vm }, self: Ref) =>
    stream.use(vm, self, (descriptor) =>
      Math.min(vm.host.files.available(descriptor), 2 ** 31 - 1),
    ),
});
