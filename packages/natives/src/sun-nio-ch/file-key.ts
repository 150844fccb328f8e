import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo } from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { orIoException } from '../system/errors.js';
import { setFields } from '../system/fields.js';

export const fileKeyNatives = natives('sun/nio/ch/FileKey', {
  'initIDs()V': nothingToDo,
  'init(Ljava/io/FileDescriptor;)V': ({ vm }, self: Ref, file: Ref) => {
    const { device, inode } = orIoException(() => vm.host.paths.status(descriptorOf(vm, file)));
    setFields(vm, self, { st_dev: device, st_ino: inode });
  },
});
