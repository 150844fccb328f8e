import type { Ref } from '@zerospot/arena';
import {
  forEachFrame,
  javaField,
  type JavaThread,
  type Method,
  monitorsOf,
  ThreadStatus,
  type Vm,
  type WalkExtent,
} from '@zerospot/runtime';
import { priorityField } from '../library/threads.js';
import { awaitedLock, findDeadlocks, lockOwner, parkBlockerOf } from './deadlocks.js';

const idField = javaField<bigint>('java/lang/Thread', 'tid');

/** The end of a thread's first line, and its `Thread.State`. */
const STATUS_TEXTS: Record<ThreadStatus, readonly [string, string]> = {
  [ThreadStatus.new]: ['allocated', 'NEW'],
  [ThreadStatus.terminated]: ['zombie', 'TERMINATED'],
  [ThreadStatus.runnable]: ['runnable', 'RUNNABLE'],
  [ThreadStatus.sleeping]: ['waiting on condition', 'TIMED_WAITING (sleeping)'],
  [ThreadStatus.waiting]: ['in Object.wait()', 'WAITING (on object monitor)'],
  [ThreadStatus.timedWaiting]: ['in Object.wait()', 'TIMED_WAITING (on object monitor)'],
  [ThreadStatus.parked]: ['waiting on condition', 'WAITING (parking)'],
  [ThreadStatus.timedParked]: ['waiting on condition', 'TIMED_WAITING (parking)'],
  [ThreadStatus.blockedOnMonitor]: ['waiting for monitor entry', 'BLOCKED (on object monitor)'],
};

const hex = (address: number): string => `0x${(address * 4).toString(16).padStart(16, '0')}`;

function describe({ objects }: Vm, object: Ref): string {
  const name = objects.klassOf(object).externalName;
  const meaning =
    name === 'java.lang.Class' ? ` for ${objects.klassOfMirror(object).externalName}` : '';
  return `<${hex(object)}> (a ${name}${meaning})`;
}

function frameLine(method: Method, bci: number): string {
  const { externalName, module, sourceFile } = method.holder;
  const line = method.lineAt(bci);
  const source = sourceFile ? sourceFile + (line >= 0 ? `:${line}` : '') : 'Unknown Source';
  const origin = [module.name, module.description.version].filter(Boolean).join('@');
  const place = (origin && `${origin}/`) + (method.isNative ? 'Native Method' : source);
  return `\tat ${externalName}.${method.name}(${place})`;
}

/** What the youngest frame waits for. */
function waitLines(thread: JavaThread, method: Method): string[] {
  const { vm, awaitedMonitor, status } = thread;
  const blocker = parkBlockerOf(thread);
  if (blocker !== 0) return [`\t- parking to wait for  ${describe(vm, blocker)}`];
  if (!awaitedMonitor) return [];
  const isInWait = method.name.startsWith('wait') && method.isNative;
  const entering = isInWait ? 'waiting to re-lock in wait()' : 'waiting to lock';
  const verb = status === ThreadStatus.blockedOnMonitor ? entering : 'waiting on';
  return [`\t- ${verb} ${describe(vm, awaitedMonitor.ref)}`];
}

function stackLines(thread: JavaThread, extent: WalkExtent = 'current'): string[] {
  const { vm } = thread;
  const lines: string[] = [];
  let depth = 0;
  forEachFrame(
    thread,
    (method, bcp, frame) => {
      lines.push(frameLine(method, method.bciAt(bcp)));
      const isYoungest = depth === 0 && extent === 'current';
      if (isYoungest) lines.push(...waitLines(thread, method));
      for (const object of monitorsOf(vm, frame)) {
        // A synchronized method has its slot before it has the lock.
        if (isYoungest && !vm.monitors.isOwner(thread, object)) continue;
        lines.push(`\t- locked ${describe(vm, object)}`);
      }
      return ++depth === vm.flags.maxStackTraceDepth;
    },
    extent,
  );
  return lines;
}

function threadLines(thread: JavaThread): string[] {
  const { vm, object, osThread } = thread;
  const [activity, state] = STATUS_TEXTS[thread.status];
  const heading = [
    `"${thread.name}" #${idField.get(vm, object)}${thread.isDaemon ? ' daemon' : ''}`,
    `prio=${priorityField.get(vm, object)} tid=${hex(thread.address)}`,
    `os_thread=${osThread?.name ?? 'VM'} ${activity}`,
  ];
  if (thread.isCarrying) {
    const virtual = `virtual thread #${idField.get(vm, thread.currentObject)}`;
    return [
      heading.join(' '),
      `   Carrying ${virtual}`,
      ...stackLines(thread, 'carrier'),
      `   Mounted ${virtual}`,
      ...stackLines(thread),
      '',
    ];
  }
  return [
    heading.join(' '),
    `   java.lang.Thread.State: ${state}`,
    `   JavaThread state: ${thread.state}`,
    ...stackLines(thread),
    '',
  ];
}

function deadlockLines(cycle: readonly JavaThread[]): string[] {
  const waits = cycle.flatMap((thread) => {
    const isMonitor = thread.status === ThreadStatus.blockedOnMonitor;
    const what = isMonitor ? 'to lock monitor' : 'for ownable synchronizer';
    return [
      `"${thread.name}":`,
      `  waiting ${what} ${describe(thread.vm, awaitedLock(thread))},`,
      `  which is held by "${lockOwner(thread)!.name}"`,
      '',
    ];
  });
  return [
    'Found one Java-level deadlock:',
    '='.repeat(29),
    ...waits,
    'Java stack information for the threads listed above:',
    '='.repeat(51),
    ...cycle.flatMap((thread) => [`"${thread.name}":`, ...stackLines(thread)]),
    '',
  ];
}

/** Every thread's stack and locks, and any deadlocks, in the form that `jstack` gives them. */
export function threadDump(vm: Vm): string {
  vm.scheduler.safepoint();
  const threads = [...vm.threads.list.values()].filter(({ object }) => object !== 0);
  const deadlocks = findDeadlocks(vm);
  const count = deadlocks.length;
  const lines = [
    'Full thread dump zerospot:',
    '',
    ...threads.flatMap(threadLines),
    ...deadlocks.flatMap(deadlockLines),
    ...(count > 0 ? [`Found ${count} deadlock${count > 1 ? 's' : ''}.`, ''] : []),
  ];
  return `${lines.join('\n')}\n`;
}
