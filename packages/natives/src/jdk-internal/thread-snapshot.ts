import type { Ref } from '@zerospot/arena';
import {
  forEachFrameOf,
  initializeClass,
  JavaCalls,
  javaField,
  type JavaFrame,
  type JavaThread,
  monitorsOf,
  natives,
  type Routine,
  stacksOf,
  ThreadStatus,
  type Vm,
} from '@zerospot/runtime';
import { isHiddenFrame } from '../java-lang/backtrace.js';
import { newStackTrace, STACK_TRACE_ELEMENT } from '../java-lang/stack-trace-element.js';
import { viewVirtualThread, type VirtualThreadView } from '../java-lang/virtual-thread.js';
import { threadOf } from '../library/threads.js';

// What `HotSpotDiagnosticMXBean.dumpThreads` tells of each thread, since release 25.

const THREAD = 'java/lang/Thread';
const SNAPSHOT = 'jdk/internal/vm/ThreadSnapshot';
const LOCK = `${SNAPSHOT}$ThreadLock`;

const threadNameField = javaField(THREAD, 'name');
const parkBlockerField = javaField(THREAD, 'parkBlocker');
const nameField = javaField(SNAPSHOT, 'name');
const statusField = javaField(SNAPSHOT, 'threadStatus');
const carrierField = javaField(SNAPSHOT, 'carrierThread');
const stackTraceField = javaField(SNAPSHOT, 'stackTrace');
const locksField = javaField(SNAPSHOT, 'locks');
const blockerTypeField = javaField(SNAPSHOT, 'blockerTypeOrdinal');
const blockerField = javaField(SNAPSHOT, 'blockerObject');
const depthField = javaField(LOCK, 'depth');
const lockedField = javaField(LOCK, 'obj');

const enum BlockerType {
  parkBlocker,
  waitingToLock,
  waitingOn,
}

function viewPlatformThread(vm: Vm, threadObject: Ref): VirtualThreadView | undefined {
  const thread = threadOf(vm, threadObject);
  if (!thread) return undefined;
  const { isCarrying } = thread;
  return {
    status: isCarrying ? ThreadStatus.waiting : thread.status,
    carrier: undefined,
    stacks: stacksOf(thread, 'carrier'),
    ownerId: thread.id,
    awaitedMonitor: isCarrying ? 0 : (thread.awaitedMonitor?.ref ?? 0),
  };
}

function setFramesAndLocks(vm: Vm, snapshot: Ref, { stacks, ownerId }: VirtualThreadView): void {
  const frames: JavaFrame[] = [];
  const locks: Ref[] = [];
  for (const stack of stacks) {
    forEachFrameOf(vm, stack, (method, bcp, frame) => {
      for (const object of monitorsOf(vm, frame)) {
        // A synchronized method has its slot before it has the lock.
        if (frames.length === 0 && vm.monitors.ownerOf(object) !== ownerId) continue;
        const lock = vm.objects.newInstance(vm.dictionary.bootClass(LOCK));
        depthField.set(vm, lock, frames.length);
        lockedField.set(vm, lock, object);
        locks.push(lock);
      }
      if (!isHiddenFrame(method)) frames.push({ method, bci: method.bciAt(bcp) });
    });
  }
  stackTraceField.set(vm, snapshot, newStackTrace(vm, frames));
  locksField.set(vm, snapshot, vm.objects.newObjectArray(LOCK, locks));
}

function* create(thread: JavaThread, threadObject: Ref): Routine<Ref> {
  const { vm } = thread;
  const subject = thread.handle(threadObject);
  for (const name of [STACK_TRACE_ELEMENT, LOCK]) {
    yield* initializeClass(thread, vm.dictionary.bootClass(name));
  }
  const view = viewVirtualThread(vm, subject.ref) ?? viewPlatformThread(vm, subject.ref);
  if (!view || view.status === ThreadStatus.terminated) return 0;
  const { status, carrier, awaitedMonitor } = view;
  const snapshot = vm.objects.newInstance(vm.dictionary.bootClass(SNAPSHOT));
  nameField.set(vm, snapshot, threadNameField.get(vm, subject.ref));
  statusField.set(vm, snapshot, status);
  carrierField.set(vm, snapshot, carrier?.object ?? 0);
  setFramesAndLocks(vm, snapshot, view);
  const isEntering = status === ThreadStatus.blockedOnMonitor;
  const monitorType = isEntering ? BlockerType.waitingToLock : BlockerType.waitingOn;
  blockerTypeField.set(vm, snapshot, awaitedMonitor ? monitorType : BlockerType.parkBlocker);
  blockerField.set(vm, snapshot, awaitedMonitor || parkBlockerField.get(vm, subject.ref));
  // This leaves the names of built-in loaders and the JDK's version out of the elements' texts.
  const result = thread.handle(snapshot);
  const descriptor = `([L${STACK_TRACE_ELEMENT};)[L${STACK_TRACE_ELEMENT};`;
  yield* JavaCalls.callStatic(thread, STACK_TRACE_ELEMENT, 'of', descriptor, [
    stackTraceField.get(vm, snapshot),
  ]);
  return result.ref;
}

export const threadSnapshotNatives = natives(SNAPSHOT, {
  [`create(L${THREAD};)L${SNAPSHOT};`]: create,
});
