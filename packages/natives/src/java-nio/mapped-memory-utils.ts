import type { Ref } from '@zerospot/arena';
import { natives, nothingToDo } from '@zerospot/runtime';
import { orIoException } from '../system/errors.js';
import { SharedMapping } from '../system/file-mapping.js';

/** Loading and unloading are advice, and `isLoaded` a hint: no page is promised to stay. */
export const mappedMemoryNatives = natives('java/nio/MappedMemoryUtils', {
  'isLoaded0(JJJ)Z': () => false,
  'load0(JJ)V': nothingToDo,
  'unload0(JJ)V': nothingToDo,

  'force0(Ljava/io/FileDescriptor;JJ)V': ({ vm }, _file: Ref, address: bigint) => {
    const mapping = vm.nativeMemory.mappingAt(Number(address));
    if (mapping instanceof SharedMapping)
      orIoException(() => vm.host.sync(mapping.descriptor, false));
  },
});
