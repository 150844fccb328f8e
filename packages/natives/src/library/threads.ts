import type { Address, Ref } from '@zerospot/arena';
import {
  growingStack,
  type Handle,
  initializeClass,
  JavaCalls,
  type JavaField,
  javaField,
  javaLang,
  type JavaThread,
  materialize,
  type Routine,
  type ThreadProtocol,
  ThreadStatus,
  type Vm,
} from '@zerospot/runtime';
import { jdkOf } from './release.js';

// The steps of a `java.lang.Thread`'s life.

const THREAD = 'java/lang/Thread';
const IDENTIFIERS = `${THREAD}$ThreadIdentifiers`;
const idField = javaField<bigint>(THREAD, 'tid');
const eetopField = javaField<bigint>(THREAD, 'eetop');
const holderField = javaField(THREAD, 'holder');

/** A field of a platform thread, which later releases keep in its `holder`, once it has one. */
function platformField<Value extends number | bigint = number>(
  name: string,
): Pick<JavaField<Value>, 'get' | 'set'> {
  const own = javaField<Value>(THREAD, name);
  const held = javaField<Value>(`${THREAD}$FieldHolder`, name);
  return {
    get: (vm, object) =>
      jdkOf(vm).hasThreadHolder ? held.get(vm, holderField.get(vm, object)) : own.get(vm, object),
    set(vm, object, value) {
      if (!jdkOf(vm).hasThreadHolder) return own.set(vm, object, value);
      const holder = holderField.get(vm, object);
      if (holder !== 0) held.set(vm, holder, value);
    },
  };
}

const statusField = platformField('threadStatus');
const nameField = javaField(THREAD, 'name');
const daemonField = platformField('daemon');
export const priorityField = platformField('priority');
const stackSizeField = platformField<bigint>('stackSize');
/** Set by a `stop` that comes before `start`. */
export const stillbornField = javaField(THREAD, 'stillborn');
const parentField = javaField('java/lang/ThreadGroup', 'parent');
const NORMAL_PRIORITY = 5;

/** What a thread does from its start to its end. */
export type ThreadEntry = (thread: JavaThread) => Routine;

export const threadProtocol: ThreadProtocol = {
  nameOf: (vm, object) => vm.strings.readOrUndefined(nameField.get(vm, object)) ?? '',
  setStatus: (vm, object, status) => statusField.set(vm, object, status),
  interrupted: javaField(THREAD, 'interrupted'),
};

/** The JavaThread behind a `java.lang.Thread`, if that is alive. */
export function threadOf(vm: Vm, threadObject: Ref): JavaThread | undefined {
  return vm.threads.list.get(Number(eetopField.get(vm, threadObject)));
}

/** Ties a thread to its `java.lang.Thread`, which is alive from now on. */
export function prepare(thread: JavaThread, threadObject: Ref): void {
  thread.object = threadObject;
  eetopField.set(thread.vm, threadObject, BigInt(thread.id));
  thread.status = ThreadStatus.runnable;
}

/** From now on the thread's `java.lang.Thread` is dead. */
export function markTerminated(thread: JavaThread): void {
  thread.status = ThreadStatus.terminated;
  eetopField.set(thread.vm, thread.object, 0n);
}

/** HotSpot's `JVM_StartThread`, which `Thread.start0` calls. */
export function JVM_StartThread(vm: Vm, threadObject: Ref): void {
  if (threadOf(vm, threadObject)) throw javaLang('IllegalThreadStateException');
  const stackBytes = Math.max(0, Number(stackSizeField.get(vm, threadObject)));
  const isDaemon = daemonField.get(vm, threadObject) !== 0;
  const thread = startThread(vm, isDaemon, threadEntry, stackBytes);
  prepare(thread, threadObject);
  vm.threads.log(thread, 'start0: JVM_StartThread has prepared a JavaThread in the Threads list');
}

function* threadEntry(thread: JavaThread): Routine {
  if (!jdkOf(thread.vm).hasThreadHolder && stillbornField.get(thread.vm, thread.object)) return;
  thread.vm.threads.log(thread, 'threadEntry: JavaCalls.callVirtual(run)');
  yield* JavaCalls.callVirtual(thread, THREAD, 'run', '()V', [thread.object]);
}

/** Starts a thread, which must have its `java.lang.Thread` by the time that `entry` ends. */
export function startThread(
  vm: Vm,
  isDaemon: boolean,
  entry: ThreadEntry,
  stackBytes: number = 0,
): JavaThread {
  function* run(thread: JavaThread): Routine {
    vm.threads.log(thread, 'run');
    try {
      yield* entry(thread);
    } catch (error) {
      yield* dispatchUncaught(thread, yield* materialize(thread, error));
    }
    yield* exit(thread);
  }
  return vm.threads.start(isDaemon, run, growingStack(stackBytes || vm.flags.stackBytes));
}

/**
 * Runs a routine on a new thread, as JNI's AttachCurrentThread does. The VM's own are in the system
 * group. One with no name is numbered like any other.
 */
export function attachThread(
  vm: Vm,
  name: string | undefined,
  isDaemon: boolean,
  entry: ThreadEntry,
  whichGroup: 'main' | 'system' | (() => Ref) = 'main',
): JavaThread {
  return startThread(vm, isDaemon, function* (thread) {
    const main = vm.arena.i32[vm.roots.mainThreadGroup];
    const group = thread.handle(whichGroup === 'system' ? parentField.get(vm, main) : main);
    if (typeof whichGroup === 'function') group.ref = whichGroup();
    yield* attachCurrent(thread, name, group);
    if (!jdkOf(vm).hasThreadHolder) {
      const values = [group, thread.object];
      yield* JavaCalls.callSpecial(
        thread,
        'java/lang/ThreadGroup',
        'add',
        `(L${THREAD};)V`,
        values,
      );
    }
    yield* entry(thread);
  });
}

/** Makes the running thread's `java.lang.Thread`, whose constructor already asks for it. */
export function* attachCurrent(
  thread: JavaThread,
  name: string | undefined,
  group: Handle,
): Routine {
  const { vm } = thread;
  const klass = vm.dictionary.bootClass(THREAD);
  yield* initializeClass(thread, klass);
  prepare(thread, vm.objects.newInstance(klass));
  priorityField.set(vm, thread.object, NORMAL_PRIORITY);
  const descriptor = `(Ljava/lang/ThreadGroup;Ljava/lang/${name === undefined ? 'Runnable' : 'String'};)V`;
  const values = [thread.object, group, vm.strings.createOrNull(name)];
  yield* JavaCalls.callSpecial(thread, klass, '<init>', descriptor, values);
  daemonField.set(vm, thread.object, +thread.isDaemon);
  statusField.set(vm, thread.object, thread.status);
}

/** Makes `thread` the one that took the snapshot. */
export function resumeMainThread(thread: JavaThread, root: Address): void {
  prepare(thread, thread.vm.arena.i32[root]);
  thread.vm.heap.freeRoot(root);
}

/** Starts the threads that were waiting to run in the snapshot, unless the library has done so anew. */
export function* resumeThreads(thread: JavaThread, roots: readonly Address[]): Routine {
  const { vm } = thread;
  const running = Array.from(vm.threads.list.values(), ({ name }) => name);
  for (const root of roots) {
    if (!running.includes(threadProtocol.nameOf(vm, vm.arena.i32[root]))) {
      // Ids come from a counter in raw memory there, which starts again in each run.
      if (jdkOf(vm).hasThreadHolder) {
        const id = yield* JavaCalls.callStatic<bigint>(thread, IDENTIFIERS, 'next', '()J');
        idField.set(vm, vm.arena.i32[root], id);
      }
      JVM_StartThread(vm, vm.arena.i32[root]);
    }
    vm.heap.freeRoot(root);
  }
}

function* dispatchUncaught(thread: JavaThread, exception: Handle): Routine {
  const { objects, host } = thread.vm;
  const [name, descriptor] = ['dispatchUncaughtException', '(Ljava/lang/Throwable;)V'];
  try {
    yield* JavaCalls.callSpecial(thread, THREAD, name, descriptor, [thread.object, exception]);
  } catch (error) {
    const { externalName } = objects.klassOf((yield* materialize(thread, error)).ref);
    host.log(
      `\nException: ${externalName} thrown from the UncaughtExceptionHandler in thread "${thread.name}"\n`,
    );
  }
}

function* exit(thread: JavaThread): Routine {
  const { monitors, threads } = thread.vm;
  try {
    yield* JavaCalls.callSpecial(thread, THREAD, 'exit', '()V', [thread.object]);
  } catch (error) {
    // Nobody is left to catch it, and those who join the thread must still be woken.
    yield* materialize(thread, error);
  }
  yield* monitors.enter(thread, thread.object);
  threads.log(thread, 'exit');
  markTerminated(thread);
  monitors.notify(thread, thread.object, Infinity);
  monitors.exit(thread, thread.object);
}
