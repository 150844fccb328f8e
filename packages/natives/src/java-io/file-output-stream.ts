import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo } from '@zerospot/runtime';
import { FileStream } from './file-stream.js';

const stream = new FileStream('java/io/FileOutputStream');

export const fileOutputStreamNatives = natives('java/io/FileOutputStream', {
  'initIDs()V': nothingToDo,
  'open0(Ljava/lang/String;Z)V': (thread, self: Ref, name: Ref, append: boolean) =>
    stream.open(thread, self, name, { access: 'write', create: true, append, truncate: !append }),
  'write(IZ)V': stream.writeByte,
  'writeBytes([BIIZ)V': stream.writeBytes,
});
