import type { Ref } from '@zerospot/arena';
import { type NativeFunction, natives, type Vm } from '@zerospot/runtime';
import { orIoException, withIoException } from '../system/errors.js';
import { FileMapping } from '../system/file-mapping.js';
import { awaitJob } from '../system/jobs.js';

/** The Host's address of a page of a mapped file. */
function hostAddress(vm: Vm, address: bigint): number {
  const region = vm.nativeMemory.locate(Number(address), 0);
  if (!(region?.mapping instanceof FileMapping)) return 0;
  return region.mapping.address + (Number(address) - region.start);
}

function advise(isNeeded: boolean): NativeFunction {
  return ({ vm }, address: bigint, length: bigint) => {
    const start = hostAddress(vm, address);
    if (start !== 0) orIoException(() => vm.host.mappings.advise(start, Number(length), isNeeded));
  };
}

/** The JDK's own image is the one mapping that the Host knows nothing of. */
export const mappedMemoryNatives = natives('java/nio/MappedMemoryUtils', {
  'isLoaded0(JJJ)Z': ({ vm }, address: bigint, length: bigint) => {
    const start = hostAddress(vm, address);
    return start !== 0 && orIoException(() => vm.host.mappings.isResident(start, Number(length)));
  },
  'load0(JJ)V': advise(true),
  'unload0(JJ)V': advise(false),

  *'force0(Ljava/io/FileDescriptor;JJ)V'(thread, _file: Ref, address: bigint, length: bigint) {
    const { vm } = thread;
    const start = hostAddress(vm, address);
    if (start !== 0)
      yield* withIoException(awaitJob(thread, vm.host.mappings.sync(start, Number(length))));
  },
});
