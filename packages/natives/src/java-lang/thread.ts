import type { Ref } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  initializeClass,
  intrinsic,
  javaFrames,
  type JavaThread,
  JavaThrowable,
  type NativeFunction,
  natives,
  nonNull,
  nothingToDo,
  type Routine,
  ThreadStatus,
} from '@zerospot/runtime';
import { JVM_StartThread, stillbornField, threadOf } from '../library/threads.js';
import { isHiddenFrame } from './backtrace.js';
import { checkedTimeout } from './object.js';
import { newStackTrace, STACK_TRACE_ELEMENT } from './stack-trace-element.js';
import { viewVirtualThread } from './virtual-thread.js';

function* sleep(thread: JavaThread, timeout: number): Routine {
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
    return target ? newStackTrace(vm, javaFrames(target, 'carrier')) : 0;
  });
  return vm.objects.newObjectArray(vm.klasses.arrayOf(element), traces);
}

function stop(thread: JavaThread, self: Ref, exception: Ref): void {
  const target = threadOf(thread.vm, self);
  if (target === thread) throw new JavaThrowable(thread.handle(nonNull(exception)));
  if (!target) return stillbornField.set(thread.vm, self, 1);
  // The interrupt ends any sleep or wait, whose exception this one then replaces.
  target.asyncException = nonNull(exception);
  target.isInterrupted = target.isInterruptedByStop = true;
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
  'sleep(J)V': (thread, millis: bigint) => sleep(thread, checkedTimeout(millis)),
  'holdsLock(Ljava/lang/Object;)Z': (thread, object: Ref) =>
    thread.vm.monitors.isOwner(thread, nonNull(object)),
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

/** Above the id that the library gives the main thread, which is 1 or 3. */
const FIRST_COUNTED_ID = 4n;

const sleepNanos: NativeFunction = (thread, nanos: bigint) =>
  sleep(thread, checkedTimeout(nanos) / 1e6);

/** Null for a virtual thread that is not mounted, whose stack the library walks itself. */
function* getStackTrace(thread: JavaThread, self: Ref): Routine<Ref> {
  const { vm } = thread;
  const asked = thread.handle(self);
  yield* initializeClass(thread, vm.dictionary.bootClass(STACK_TRACE_ELEMENT));
  const virtual = viewVirtualThread(vm, asked.ref);
  const target = virtual ? virtual.carrier : threadOf(vm, asked.ref);
  if (!target) return 0;
  const frames = javaFrames(target, virtual ? 'current' : 'carrier');
  const shown = frames.filter(({ method }) => !isHiddenFrame(method));
  return newStackTrace(vm, shown.slice(0, vm.flags.maxStackTraceDepth || Infinity));
}

/** What release 21 adds. */
export const threadNatives21 = natives('java/lang/Thread', {
  'currentCarrierThread()Ljava/lang/Thread;': intrinsic(
    MethodKind.getThreadField,
    undefined,
    ThreadField.carrierObject,
  ),
  'setCurrentThread(Ljava/lang/Thread;)V': intrinsic(
    MethodKind.setThreadField,
    undefined,
    ThreadField.threadObject,
  ),
  'sleep0(J)V': sleepNanos,
  'getNextThreadIdOffset()J': ({ vm: { nativeMemory } }) => {
    const address = nativeMemory.allocate(8);
    nativeMemory.write(address, new Uint8Array(BigInt64Array.of(FIRST_COUNTED_ID).buffer));
    return BigInt(address);
  },
  'ensureMaterializedForStackWalk(Ljava/lang/Object;)V': intrinsic(MethodKind.empty),
  'getStackTrace0()Ljava/lang/Object;': getStackTrace,
});

/** What release 25 adds. */
export const threadNatives25 = natives('java/lang/Thread', { 'sleepNanos0(J)V': sleepNanos });
