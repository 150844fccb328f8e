import { collect, type JavaThread, natives, nothingToDo, type Routine } from '@zerospot/runtime';

function* gc(thread: JavaThread): Routine {
  if (thread.vm.flags.disableExplicitGc) return;
  collect(thread.vm, { cause: 'System.gc()', full: true });
  // Programs expect the Reference Handler to have had its turn by now.
  yield* thread.yieldSlice();
}

function* halt(thread: JavaThread, status: number): Routine {
  thread.vm.halt(status);
  for (;;) yield* thread.block();
}

export const runtimeNatives = [
  natives('java/lang/Runtime', {
    'availableProcessors()I': ({ vm }) => vm.availableProcessors,
    'freeMemory()J': ({ vm }) => BigInt(vm.heap.committedBytes - vm.heap.usedBytes),
    'totalMemory()J': ({ vm }) => BigInt(vm.heap.committedBytes),
    'maxMemory()J': ({ vm }) => BigInt(vm.heap.maximumBytes),
    'gc()V': gc,
  }),
  natives('java/lang/Shutdown', { 'beforeHalt()V': nothingToDo, 'halt0(I)V': halt }),
];
