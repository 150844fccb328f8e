import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { type ByteString, type Job, natives, nothingToDo, type Vm } from '@zerospot/runtime';
import { jdkOf } from '../library/release.js';
import { failureOf, ioException } from '../system/errors.js';
import { toByteString } from '../system/files.js';

/** The ends of the VM's children, until a thread has waited for them. */
export class ChildExits {
  readonly byProcessId = new Map<number, Job<number>>();
}

/** The first `count` NUL-terminated strings in a byte array. */
function cStrings(vm: Vm, block: Ref, count: number): ByteString[] {
  return block === 0 ? [] : toByteString(vm.objects.bytes(block)).split('\0', count);
}

export const processNatives = natives('java/lang/ProcessImpl', {
  'init()V': nothingToDo,

  'forkAndExec(I[B[B[BI[BI[B[IZ)I': (
    { vm },
    _self: Ref,
    _mechanism: number,
    _helper: Ref,
    program: Ref,
    argumentBlock: Ref,
    argumentCount: number,
    environmentBlock: Ref,
    variableCount: number,
    directory: Ref,
    streamArray: Ref,
    mergesErrors: boolean,
  ) => {
    const { host } = vm;
    try {
      const { processId, pipes, exit } = host.processes.spawn({
        program: cStrings(vm, program, 1)[0],
        arguments: cStrings(vm, argumentBlock, argumentCount),
        environment:
          environmentBlock === 0
            ? host.environment()
            : cStrings(vm, environmentBlock, variableCount),
        directory: cStrings(vm, directory, 1)[0],
        streams: vm.objects.elements(streamArray),
        mergesErrors,
      });
      vm.attachment(ChildExits).byProcessId.set(processId, exit);
      vm.arena.i32.set(pipes, streamArray + ArrayField.elements);
      return processId;
    } catch (error) {
      const { errno, message } = failureOf(error);
      throw ioException(jdkOf(vm).failedExec(errno, message));
    }
  },
});
