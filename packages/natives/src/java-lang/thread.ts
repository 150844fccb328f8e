import type { Ref } from '@zerospot/arena';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  initializeClass,
  intrinsic,
  javaFrames,
  type JavaThread,
  JavaThrowable,
  natives,
  nonNull,
  nothingToDo,
  type Routine,
  ThreadStatus,
} from '@zerospot/runtime';
import { JVM_StartThread, stillbornField, threadOf } from '../library/threads.js';
import { checkedTimeout } from './object.js';
import { newStackTrace, STACK_TRACE_ELEMENT } from './stack-trace-element.js';

function* sleep(thread: JavaThread, millis: bigint): Routine {
  const timeout = checkedTimeout(millis);
  thread.checkInterrupt('sleep interrupted');
  yield* thread.blockInterruptibly(ThreadStatus.sleeping, timeout, () => false);
  thread.checkInterrupt('sleep interrupted');
}

function* dumpThreads(thread: JavaThread, threads: Ref): Routine<Ref> {
  const { vm } = thread;
  const asked = thread.handle(threads);
  const element = vm.dictionary.bootClass(STACK_TRACE_ELEMENT);
  yield* initializeClass(thread, element);
  const traces = vm.objects.elements(asked.ref).map((object) => {
    const target = threadOf(vm, object);
    return target ? newStackTrace(vm, javaFrames(target)) : 0;
  });
  return vm.objects.newObjectArray(vm.klasses.arrayOf(element), traces);
}

function stop(thread: JavaThread, self: Ref, exception: Ref): void {
  const target = threadOf(thread.vm, self);
  if (target === thread) throw new JavaThrowable(thread.handle(nonNull(exception)));
  if (!target) return stillbornField.set(thread.vm, self, 1);
  // The interrupt ends any sleep or wait, whose exception this one then replaces.
  target.asyncException = nonNull(exception);
  target.isInterrupted = true;
  target.wake();
}

function* setSuspended(thread: JavaThread, self: Ref, isSuspended: boolean): Routine {
  const target = threadOf(thread.vm, self);
  if (target) thread.vm.scheduler.setSuspended(target, isSuspended);
  if (target === thread) yield* thread.yieldSlice();
}

export const threadNatives = natives('java/lang/Thread', {
  'registerNatives()V': nothingToDo,
  'currentThread()Ljava/lang/Thread;': intrinsic(MethodKind.currentThread),
  'start0()V': ({ vm }, self: Ref) => JVM_StartThread(vm, self),
  'yield()V': (thread) => thread.yieldSlice(),
  'sleep(J)V': sleep,
  'holdsLock(Ljava/lang/Object;)Z': ({ vm, id }, object: Ref) =>
    vm.monitors.ownerOf(nonNull(object)) === id,
  // Java has set the flag already.
  'interrupt0()V': ({ vm }, self: Ref) => threadOf(vm, self)?.wake(),
  'stop0(Ljava/lang/Object;)V': stop,
  'suspend0()V': (thread, self: Ref) => setSuspended(thread, self, true),
  'resume0()V': (thread, self: Ref) => setSuspended(thread, self, false),
  'dumpThreads([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;': dumpThreads,
  'getThreads()[Ljava/lang/Thread;': ({ vm }) => {
    const objects = Array.from(vm.threads.list.values(), ({ object }) => object);
    const alive = objects.filter((object) => object !== 0 && threadOf(vm, object));
    return vm.objects.newObjectArray('java/lang/Thread', alive);
  },
  // A Java thread has no OS thread of its own to tell, and HotSpot on Linux ignores priorities too.
  'setPriority0(I)V': nothingToDo,
  'setNativeName(Ljava/lang/String;)V': nothingToDo,
  'clearInterruptEvent()V': nothingToDo,
});
