import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import {
  forEachFrame,
  type Handle,
  initializeClass,
  type JavaArgument,
  JavaCalls,
  javaField,
  type JavaFrame,
  javaFrames,
  type JavaThread,
  monitorsOf,
  type NativeFunction,
  natives,
  type Routine,
  ThreadStatus,
  type Vm,
} from '@zerospot/runtime';
import { newStackTrace, STACK_TRACE_ELEMENT } from '../java-lang/stack-trace-element.js';
import { awaitedLock, findDeadlocks, lockOwner, ownedSynchronizers } from './deadlocks.js';
import { liveThreads } from './vm-management.js';

const THREAD_INFO = 'java/lang/management/ThreadInfo';
const CONSTRUCTOR =
  '(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ' +
  '[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V';
const SUSPENDED = 0x10_0000;
const IN_NATIVE = 0x40_0000;
/** The classes whose natives wait in the VM, as for a class's initialiser, and not in the system or in C. */
const OF_THE_VM = /^(java\/lang\/(?!Process)|jdk\/internal\/)/;
/** What stands for a time that is not measured, and for that of a thread that has ended. */
const UNKNOWN = -1n;

const idField = javaField<bigint>('java/lang/Thread', 'tid');

function threadWithId(vm: Vm, id: bigint): JavaThread | undefined {
  return liveThreads(vm).find(({ object }) => idField.get(vm, object) === id);
}

function longElements({ arena, objects }: Vm, array: Ref): BigInt64Array {
  const first = (array + ArrayField.elements) >> 1;
  return arena.i64.subarray(first, first + objects.length(array));
}

function threadsWithIds(vm: Vm, ids: Ref): (JavaThread | undefined)[] {
  return Array.from(longElements(vm, ids), (id) => threadWithId(vm, id));
}

function threadArray(vm: Vm, threads: readonly JavaThread[]): Ref {
  return vm.objects.newObjectArray(
    'java/lang/Thread',
    threads.map(({ object }) => object),
  );
}

/** What HotSpot calls being in native code. Its own natives, such as `Object.wait`, do not count. */
function isInSystemCall(thread: JavaThread): boolean {
  if (thread.status !== ThreadStatus.runnable || !thread.isInNative || !thread.isBlocked)
    return false;
  const { holder } = javaFrames(thread)[0].method;
  return !OF_THE_VM.test(holder.name);
}

/** A thread's status, what it waits for, and the `java.lang.Thread` that has that. */
function waitOf(thread: JavaThread): { status: number; lock: Ref; owner: Ref } {
  const { vm, currentObject, awaitedMonitor } = thread;
  // A carrier counts as waiting for its virtual thread.
  if (thread.isCarrying)
    return { status: ThreadStatus.waiting, lock: currentObject, owner: currentObject };
  const lock = awaitedMonitor?.ref ?? awaitedLock(thread);
  const owner = awaitedMonitor
    ? vm.threads.withOwnerId(vm.monitors.ownerOf(lock))
    : lockOwner(thread);
  const status = thread.status | (isInSystemCall(thread) ? IN_NATIVE : 0);
  return { status, lock, owner: owner?.object ?? 0 };
}

/** What to report. A negative depth means the whole stack. */
interface Detail {
  readonly depth: number;
  readonly withMonitors?: boolean;
  readonly withSynchronizers?: boolean;
}

/** The arguments of ThreadInfo's constructor. */
function observe(
  thread: JavaThread,
  subject: JavaThread,
  { depth, withMonitors }: Detail,
  synchronizers: Ref[],
): JavaArgument[] {
  const { vm } = thread;
  const { objects, monitors, threads } = vm;
  const frames: JavaFrame[] = [];
  const held: { object: Ref; depth: number }[] = [];
  forEachFrame(
    subject,
    (method, bcp, frame) => {
      if (frames.length === depth) return true;
      for (const object of withMonitors ? monitorsOf(vm, frame) : []) {
        if (monitors.ownerOf(object) === subject.id) held.push({ object, depth: frames.length });
      }
      frames.push({ method, bci: method.bciAt(bcp) });
      return false;
    },
    'carrier',
  );
  const { status, lock, owner } = waitOf(subject);
  const { statistics } = subject;
  const time = (kind: 'blocked' | 'waited'): bigint =>
    threads.measuresContention ? statistics.delayMillis(kind) : UNKNOWN;
  return [
    thread.handle(subject.object),
    status | (subject.isSuspended ? SUSPENDED : 0),
    thread.handle(lock),
    thread.handle(owner),
    ...[BigInt(statistics.blockedCount), time('blocked')],
    ...[BigInt(statistics.waitedCount), time('waited')],
    thread.handle(newStackTrace(vm, frames)),
    thread.handle(
      objects.newObjectArray(
        'java/lang/Object',
        held.map(({ object }) => object),
      ),
    ),
    thread.handle(objects.newIntArray(held.map((each) => each.depth))),
    thread.handle(objects.newObjectArray('java/lang/Object', synchronizers)),
  ];
}

/** Fills a `ThreadInfo[]` for the threads with these ids, all as they are at one moment. */
function* describeThreads(
  thread: JavaThread,
  ids: readonly bigint[],
  detail: Detail,
  result: Handle,
): Routine<Ref> {
  const { vm } = thread;
  yield* initializeClass(thread, vm.dictionary.bootClass(STACK_TRACE_ELEMENT));
  vm.scheduler.safepoint();
  const owned = detail.withSynchronizers ? ownedSynchronizers(vm) : undefined;
  const observations = ids.map((id) => {
    const subject = threadWithId(vm, id);
    return subject && observe(thread, subject, detail, owned?.get(subject.object) ?? []);
  });
  for (const [index, values] of observations.entries()) {
    if (!values) continue;
    const info = yield* JavaCalls.construct(thread, THREAD_INFO, CONSTRUCTOR, values);
    vm.objects.setElement(result.ref, index, info.ref);
  }
  return result.ref;
}

function deadlocked(isWanted: (thread: JavaThread) => boolean): NativeFunction {
  return ({ vm }) => {
    const threads = findDeadlocks(vm)
      .filter((cycle) => cycle.every(isWanted))
      .flat();
    return threads.length === 0 ? 0 : threadArray(vm, threads);
  };
}

/** The id 0 is the current thread's. */
const cpuTime: NativeFunction = (thread, id: bigint) =>
  (id === 0n ? thread : threadWithId(thread.vm, id))?.statistics.cpuNanos ?? UNKNOWN;

const cpuTimes: NativeFunction = ({ vm }, ids: Ref, times: Ref) =>
  longElements(vm, times).set(
    threadsWithIds(vm, ids).map((each) => each?.statistics.cpuNanos ?? UNKNOWN),
  );

export const threadImplNatives = natives('sun/management/ThreadImpl', {
  'getThreads()[Ljava/lang/Thread;': ({ vm }) => threadArray(vm, liveThreads(vm)),
  'resetPeakThreadCount0()V': ({ vm }) => void (vm.threads.peakCount = vm.threads.list.size),

  [`getThreadInfo1([JI[L${THREAD_INFO};)V`]: (thread, ids: Ref, depth: number, result: Ref) =>
    describeThreads(thread, [...longElements(thread.vm, ids)], { depth }, thread.handle(result)),

  [`dumpThreads0([JZZI)[L${THREAD_INFO};`]: (
    thread,
    ids: Ref,
    withMonitors: boolean,
    withSynchronizers: boolean,
    depth: number,
  ) => {
    const { vm } = thread;
    const wanted =
      ids === 0
        ? liveThreads(vm).map(({ object }) => idField.get(vm, object))
        : [...longElements(vm, ids)];
    const result = vm.objects.newArray(vm.dictionary.bootClass(THREAD_INFO), wanted.length);
    return describeThreads(
      thread,
      wanted,
      { depth, withMonitors, withSynchronizers },
      thread.handle(result),
    );
  },

  'findMonitorDeadlockedThreads0()[Ljava/lang/Thread;': deadlocked(
    ({ status }) => status === ThreadStatus.blockedOnMonitor,
  ),
  'findDeadlockedThreads0()[Ljava/lang/Thread;': deadlocked(() => true),

  // The system's share of a thread's time is not told apart from its own.
  'getThreadTotalCpuTime0(J)J': cpuTime,
  'getThreadUserCpuTime0(J)J': cpuTime,
  'getThreadTotalCpuTime1([J[J)V': cpuTimes,
  'getThreadUserCpuTime1([J[J)V': cpuTimes,
  'setThreadContentionMonitoringEnabled0(Z)V': ({ vm }, isOn: boolean) =>
    void (vm.threads.measuresContention = isOn),
  // The library calls it only for all threads at once, as it turns the measuring on.
  'resetContentionTimes0(J)V': ({ vm }) =>
    vm.threads.list.forEach(({ statistics }) => statistics.resetDelays()),
  'setThreadCpuTimeEnabled0(Z)V': ({ vm }, isOn: boolean) =>
    void (vm.scheduler.measuresCpuTime = isOn),
});
