import type { Ref } from '@zerospot/arena';
import { LockWord, ObjectField } from '@zerospot/arena/constants';
import { type Handle, javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { type JavaThread, type Runtime, ThreadStatus } from './java-thread.js';

/** An inflated lock. It lasts only while threads queue or wait on it, or its count is too high. */
class ObjectMonitor {
  readonly entryList = new Set<JavaThread>();
  readonly waitSet = new Set<JavaThread>();
  /** A queued thread that has been overtaken, and is given the lock at its next release. */
  heir: JavaThread | undefined = undefined;

  constructor(
    readonly index: number,
    public object: Ref,
    /** A thread's id, or 0. */
    public owner: number,
    /** How many times the owner has entered it, less one. */
    public recursions: number,
  ) {}
}

const MAXIMUM_THIN_RECURSIONS = LockWord.recursionMask / LockWord.recursion;

const SPINS = 500;

const thinWord = (owner: number, recursions: number): number =>
  (owner << LockWord.ownerShift) | (recursions * LockWord.recursion);

/**
 * The slow paths of locking (JVMS §2.11.10). Interpreters on other OS threads change thin lock
 * words at any time, so those are swapped atomically; only the VM thread touches a monitor.
 */
export class ObjectSynchronizer {
  private readonly monitors: (ObjectMonitor | undefined)[] = [];
  private readonly freeIndices: number[] = [];

  constructor(private readonly vm: Pick<Runtime, 'arena' | 'isParallel' | 'threads'>) {}

  /** The id of the thread that holds an object's lock, or 0. */
  ownerOf(object: Ref): number {
    const word = this.wordOf(object);
    return word & LockWord.inflated ? this.monitors[word >> 1]!.owner : word >> LockWord.ownerShift;
  }

  tryEnter(thread: JavaThread, object: Ref): boolean {
    if (this.vm.isParallel) this.spin(thread, object);
    if (this.swap(object, 0, thinWord(thread.id, 0))) return true;
    const monitor = this.inflate(object);
    if (monitor.owner === 0) monitor.owner = thread.id;
    else if (monitor.owner === thread.id) monitor.recursions++;
    else return false;
    this.deflateIfIdle(monitor);
    return true;
  }

  *enter(thread: JavaThread, object: Ref): Routine {
    if (this.tryEnter(thread, object)) return;
    const mark = thread.handleMark;
    yield* this.contend(thread, thread.handle(object));
    thread.releaseHandles(mark);
  }

  exit(thread: JavaThread, object: Ref): void {
    if (this.swap(object, thinWord(thread.id, 0), 0)) return;
    const monitor = this.owned(thread, object);
    if (monitor.recursions > 0) monitor.recursions--;
    else this.release(monitor);
    this.deflateIfIdle(monitor);
  }

  /** `Object.wait`, but with Infinity for no timeout. */
  *wait(thread: JavaThread, object: Ref, timeoutMillis: number): Routine {
    this.checkOwner(thread, object);
    thread.checkInterrupt();
    const monitor = this.inflate(object);
    const lock = thread.handle(object);
    const { recursions, waitSet, entryList } = monitor;
    waitSet.add(thread);
    monitor.recursions = 0;
    this.release(monitor);
    thread.awaitedMonitor = lock;
    const status = timeoutMillis === Infinity ? ThreadStatus.waiting : ThreadStatus.timedWaiting;
    yield* thread.blockInterruptibly(status, timeoutMillis, () => !waitSet.has(thread));
    const wasNotified = !waitSet.delete(thread);
    entryList.delete(thread);

    if (!this.tryEnter(thread, lock.ref)) yield* this.contend(thread, lock, wasNotified);
    thread.awaitedMonitor = undefined;
    if (recursions > 0) this.inflate(lock.ref).recursions = recursions;
    // A notified thread returns normally, so that the notification is not lost (JLS §17.2.4).
    if (!wasNotified) thread.checkInterrupt();
  }

  /** Moves up to `count` waiters to the entry list. Each is woken in turn as the lock is released. */
  notify(thread: JavaThread, object: Ref, count: number): void {
    this.checkOwner(thread, object);
    if (!(this.wordOf(object) & LockWord.inflated)) return;
    const { waitSet, entryList } = this.inflate(object);
    for (const waiter of waitSet) {
      if (count-- === 0) break;
      waitSet.delete(waiter);
      entryList.add(waiter);
      waiter.status = ThreadStatus.blockedOnMonitor;
      waiter.statistics.blockedCount++;
    }
  }

  visitRoots(visit: (ref: Ref) => Ref): void {
    for (const monitor of this.monitors) if (monitor) monitor.object = visit(monitor.object);
  }

  /**
   * A released lock goes to whoever asks first, since handing it over makes threads take turns for
   * every entry. But a thread that was woken and lost is not overtaken twice.
   */
  private *contend(thread: JavaThread, lock: Handle, isCounted: boolean = false): Routine {
    thread.status = ThreadStatus.blockedOnMonitor;
    if (!isCounted) thread.statistics.blockedCount++;
    thread.awaitedMonitor = lock;
    for (let hasLost = false; ; hasLost = true) {
      const monitor = this.inflate(lock.ref);
      if (monitor.owner === 0) monitor.owner = thread.id;
      if (monitor.owner !== thread.id) {
        monitor.entryList.add(thread);
        if (hasLost) monitor.heir ??= thread;
        while (monitor.entryList.has(thread)) yield* thread.block();
      } else {
        this.deflateIfIdle(monitor);
        break;
      }
    }
    thread.awaitedMonitor = undefined;
    thread.status = ThreadStatus.runnable;
  }

  /** Gives a thin lock's owner a moment to release it, if that is running on another core. */
  private spin(thread: JavaThread, object: Ref): void {
    const word = this.wordOf(object);
    if (word === 0 || word & LockWord.inflated) return;
    const owner = this.vm.threads.list.get(word >> LockWord.ownerShift);
    if (owner === thread || !owner?.osThread) return;
    const { i32 } = this.vm.arena;
    for (let spin = 0; spin < SPINS && Atomics.load(i32, object + ObjectField.lock) !== 0;) spin++;
  }

  private release(monitor: ObjectMonitor): void {
    const { heir, entryList } = monitor;
    monitor.owner = heir?.id ?? 0;
    monitor.heir = undefined;
    const next = heir ?? entryList.values().next().value;
    if (next === undefined) return;
    entryList.delete(next);
    next.wake();
  }

  private checkOwner(thread: JavaThread, object: Ref): void {
    if (this.ownerOf(object) === thread.id) return;
    throw javaLang('IllegalMonitorStateException', 'current thread is not owner');
  }

  private owned(thread: JavaThread, object: Ref): ObjectMonitor {
    this.checkOwner(thread, object);
    return this.inflate(object);
  }

  private inflate(object: Ref): ObjectMonitor {
    for (;;) {
      const word = this.wordOf(object);
      if (word & LockWord.inflated) return this.monitors[word >> 1]!;
      const index = this.freeIndices.at(-1) ?? this.monitors.length;
      if (!this.swap(object, word, (index << 1) | LockWord.inflated)) continue;
      this.freeIndices.pop();
      const recursions = (word & LockWord.recursionMask) / LockWord.recursion;
      const monitor = new ObjectMonitor(index, object, word >> LockWord.ownerShift, recursions);
      return (this.monitors[index] = monitor);
    }
  }

  private deflateIfIdle({
    index,
    object,
    owner,
    recursions,
    entryList,
    waitSet,
  }: ObjectMonitor): void {
    if (entryList.size > 0 || waitSet.size > 0 || recursions > MAXIMUM_THIN_RECURSIONS) return;
    this.monitors[index] = undefined;
    this.freeIndices.push(index);
    Atomics.store(this.vm.arena.i32, object + ObjectField.lock, thinWord(owner, recursions));
  }

  private wordOf(object: Ref): number {
    return this.vm.arena.i32[object + ObjectField.lock];
  }

  private swap(object: Ref, expected: number, word: number): boolean {
    const address = object + ObjectField.lock;
    return Atomics.compareExchange(this.vm.arena.i32, address, expected, word) === expected;
  }
}
