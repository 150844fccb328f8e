import { javaField, javaFrames, type JavaThread, ThreadStatus, type Vm } from '@zerospot/runtime';

/** Threads in these states go on only if another thread acts. */
const DORMANT = [ThreadStatus.waiting, ThreadStatus.parked, ThreadStatus.blockedOnMonitor];

/** Where a thread waits for a task, and so has left nothing half done. */
const AWAITING_TASK = [
  'java/util/concurrent/ThreadPoolExecutor.getTask',
  'java/util/concurrent/ForkJoinPool.awaitWork',
  'java/util/TimerThread.mainLoop',
];
/** There, a timeout means that a task is due then. In other pools it only ends a spare thread. */
const AWAITING_SCHEDULE = [
  'java/util/concurrent/ScheduledThreadPoolExecutor$DelayedWorkQueue.take',
  'java/util/concurrent/ScheduledThreadPoolExecutor$DelayedWorkQueue.poll',
  'java/util/TimerThread.mainLoop',
];
/** Where a thread waits for the collector, which does nothing while no other thread does. */
const AWAITING_GARBAGE = [
  'java/lang/ref/Reference.waitForReferencePendingList',
  'java/lang/ref/ReferenceQueue.remove',
];

const hooksField = javaField('java/lang/Shutdown', 'hooks');

export function isDormant({ status }: JavaThread): boolean {
  return DORMANT.includes(status);
}

function isBlockedIn(thread: JavaThread, places: readonly string[]): boolean {
  if (!thread.isBlocked) return false;
  for (const { method } of javaFrames(thread)) {
    // What lies below this is not waiting for a task, but running one.
    if (method.name === 'run') break;
    if (places.includes(`${method.holder.name}.${method.name}`)) return true;
  }
  return false;
}

/**
 * Whether a thread that is no daemon is in the middle of something, and it or any other can go on.
 * That other may be a daemon: one reaps child processes, and others complete futures.
 */
export function hasUnfinishedWork(threads: readonly JavaThread[]): boolean {
  const isIdle = (thread: JavaThread): boolean =>
    isBlockedIn(thread, AWAITING_TASK) &&
    (isDormant(thread) || !isBlockedIn(thread, AWAITING_SCHEDULE));
  const canGoOn = (thread: JavaThread): boolean =>
    !thread.isBlocked ||
    !(isDormant(thread) || isIdle(thread) || isBlockedIn(thread, AWAITING_GARBAGE));
  return threads.some((thread) => !thread.isDaemon && !isIdle(thread)) && threads.some(canGoOn);
}

/** Whether there are shutdown hooks, files to delete or a terminal to restore. */
export function hasShutdownHooks(vm: Vm): boolean {
  const hooks = hooksField.getStatic(vm);
  return hooks !== 0 && vm.objects.elements(hooks).some((hook) => hook !== 0);
}

/** What a VM does as its process ends. */
export interface EndListener {
  /** Node has nothing left to do, for now. */
  beforeExit(): void;
  exit(): void;
}

const listeners = new Set<EndListener>();
const beforeExit = (): void => listeners.forEach((listener) => listener.beforeExit());
const exit = (): void => listeners.forEach((listener) => listener.exit());

/** Listens until the returned function is called. All VMs share Node's listeners, since it warns of more than ten. */
export function listenForEnd(listener: EndListener): () => void {
  if (listeners.size === 0) process.on('beforeExit', beforeExit).on('exit', exit);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) process.off('beforeExit', beforeExit).off('exit', exit);
  };
}
