import type { Address, Ref } from '@zerospot/arena';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  intrinsic,
  type JavaField,
  javaField,
  type JavaThread,
  natives,
  nothingToDo,
  type Preemption,
  type Routine,
  stacksOf,
  ThreadStatus,
  type Vm,
} from '@zerospot/runtime';
import type { ZeroStack } from '@zerospot/zero-stack';
import { continuationOf, markSuspended, suspendedStacks } from '../jdk-internal/continuation.js';

const VIRTUAL_THREAD = 'java/lang/VirtualThread';

const continuationField = javaField(VIRTUAL_THREAD, 'cont');
const stateField = javaField(VIRTUAL_THREAD, 'state');
const notifiedField = javaField(VIRTUAL_THREAD, 'notified');
const timeoutField = javaField<bigint>(VIRTUAL_THREAD, 'timeout');
const onWaitingListField = javaField(VIRTUAL_THREAD, 'onWaitingList');
const nextField = javaField(VIRTUAL_THREAD, 'next');

/** Values of `VirtualThread.state`. Those from `blocking` to `timedWait` came with release 24. */
const enum State {
  new = 0,
  running = 2,
  parked = 4,
  pinned = 5,
  timedParked = 7,
  timedPinned = 8,
  blocking = 12,
  blocked = 13,
  waiting = 15,
  wait = 16,
  timedWaiting = 17,
  timedWait = 18,
  terminated = 99,
  /** A flag, set while another thread reads its stack. */
  suspended = 0x100,
}

const STATUSES: Partial<Record<State, ThreadStatus>> = {
  [State.new]: ThreadStatus.new,
  [State.parked]: ThreadStatus.parked,
  [State.pinned]: ThreadStatus.parked,
  [State.timedParked]: ThreadStatus.timedParked,
  [State.timedPinned]: ThreadStatus.timedParked,
  [State.blocking]: ThreadStatus.blockedOnMonitor,
  [State.blocked]: ThreadStatus.blockedOnMonitor,
  [State.wait]: ThreadStatus.waiting,
  [State.timedWait]: ThreadStatus.timedWaiting,
  [State.terminated]: ThreadStatus.terminated,
};

/** A virtual thread as it is now. */
export interface VirtualThreadView {
  readonly status: ThreadStatus;
  readonly carrier: JavaThread | undefined;
  /** Innermost first. */
  readonly stacks: readonly ZeroStack[];
  readonly ownerId: number | undefined;
  /** The object whose monitor it waits to enter, or waits on, or 0. */
  readonly awaitedMonitor: Ref;
}

/** Undefined for a platform thread. */
export function viewVirtualThread(vm: Vm, threadObject: Ref): VirtualThreadView | undefined {
  const klass = vm.objects.klassOf(threadObject);
  if (klass.name !== VIRTUAL_THREAD) return undefined;
  const object = continuationField.get(vm, threadObject);
  const continuation = continuationOf(vm, object);
  const carrier = continuation && vm.threads.withOwnerId(continuation.id);
  const stacks = carrier ? stacksOf(carrier, 'current') : suspendedStacks(vm, object);
  const state: State = stateField.get(vm, threadObject) & ~State.suspended;
  return {
    status: STATUSES[state] ?? carrier?.status ?? ThreadStatus.runnable,
    carrier,
    stacks,
    ownerId: continuation?.id,
    awaitedMonitor:
      carrier?.awaitedMonitor?.ref ?? vm.arena.i32[continuation?.awaitedMonitorRoot ?? 0],
  };
}

/** The threads that may try again for a monitor, chained through `next`, until the library takes them. */
class ThreadsToUnblock {
  head: Address = 0;
}

function addressOf(vm: Vm, field: JavaField, object: Ref): Address {
  return object + field.resolve(vm).offset;
}

/** Release 25's way to unmount a thread for a monitor. Its carrier may be running on another core. */
export const monitorPreemption: Preemption = {
  isAllowed: ({ vm, isCarrying, currentObject }) =>
    isCarrying && stateField.get(vm, currentObject) === State.running,

  beginBlocking(carrier: JavaThread) {
    stateField.set(carrier.vm, carrier.currentObject, State.blocking);
    markSuspended(carrier);
  },

  beginWaiting(carrier: JavaThread, timeoutMillis) {
    const { vm, currentObject } = carrier;
    const isTimed = timeoutMillis !== Infinity;
    notifiedField.set(vm, currentObject, 0);
    if (isTimed) timeoutField.set(vm, currentObject, BigInt(Math.min(timeoutMillis, 2 ** 62)));
    stateField.set(vm, currentObject, isTimed ? State.timedWaiting : State.waiting);
    markSuspended(carrier);
  },

  notify(vm: Vm, thread) {
    const { i32 } = vm.arena;
    notifiedField.set(vm, thread, 1);
    // In any other state, the library will yet look at `notified`.
    for (const state of [State.wait, State.timedWait]) {
      Atomics.compareExchange(i32, addressOf(vm, stateField, thread), state, State.blocked);
    }
  },

  unblock(vm: Vm, thread) {
    const { arena, heap } = vm;
    if (Atomics.exchange(arena.i32, addressOf(vm, onWaitingListField, thread), 1) !== 0) return;
    const list = vm.attachment(ThreadsToUnblock);
    list.head ||= heap.newRoot(0);
    nextField.set(vm, thread, arena.i32[list.head]);
    arena.storeReference(list.head, thread);
    vm.waitQueues.wakeAll(list);
  },
};

function* takeThreadsToUnblock(thread: JavaThread): Routine<Ref> {
  const { vm } = thread;
  const { i32 } = vm.arena;
  const list = vm.attachment(ThreadsToUnblock);
  while (i32[list.head] === 0) yield* vm.waitQueues.wait(thread, list);
  const first = i32[list.head];
  i32[list.head] = 0;
  return first;
}

/** There is no JVMTI agent and no flight recorder to tell. */
const unheard = intrinsic(MethodKind.empty);

export const virtualThreadNatives = natives(VIRTUAL_THREAD, {
  'registerNatives()V': nothingToDo,
  'notifyJvmtiStart()V': unheard,
  'notifyJvmtiEnd()V': unheard,
  'notifyJvmtiMount(Z)V': unheard,
  'notifyJvmtiUnmount(Z)V': unheard,
  'notifyJvmtiHideFrames(Z)V': unheard,
  'notifyJvmtiDisableSuspend(Z)V': unheard,
  'postPinnedEvent(Ljava/lang/String;)V': unheard,
  [`takeVirtualThreadListToUnblock()L${VIRTUAL_THREAD};`]: takeThreadsToUnblock,
});
