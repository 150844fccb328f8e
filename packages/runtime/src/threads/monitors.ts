import type { Ref } from '@zerospot/arena';
import { LockWord, ObjectField } from '@zerospot/arena/constants';
import { type Handle, javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { type JavaThread, type Runtime, ThreadStatus } from './java-thread.js';
import { type Contender, ObjectMonitor } from './object-monitor.js';

const MAXIMUM_THIN_RECURSIONS = LockWord.recursionMask / LockWord.recursion;

const SPINS = 500;

/** How long a thread leaves a lock to an heir that has yet to find a carrier. */
const CLAIM_MILLIS = 10;

/** The owner of what a virtual thread held when it was collected. */
const NOBODY = 2 ** 22 - 1;

const thinWord = (owner: number, recursions: number): number =>
  (owner << LockWord.ownerShift) | (recursions * LockWord.recursion);

const isThinOf = (word: number, owner: number): boolean =>
  (word & ~LockWord.recursionMask) === thinWord(owner, 0);

/**
 * The slow paths of locking (JVMS §2.11.10). Interpreters on other OS threads change thin lock
 * words at any time, so those are swapped atomically; only the VM thread touches a monitor.
 */
export class ObjectSynchronizer {
  private readonly monitors: (ObjectMonitor | undefined)[] = [];
  private readonly freeIndices: number[] = [];

  constructor(private readonly vm: Pick<Runtime, 'arena' | 'isParallel' | 'threads'>) {}

  /** The `ownerId` of the thread that holds an object's lock, or 0. */
  ownerOf(object: Ref): number {
    const word = this.wordOf(object);
    return word & LockWord.inflated ? this.monitors[word >> 1]!.owner : word >> LockWord.ownerShift;
  }

  isOwner(thread: JavaThread, object: Ref): boolean {
    return this.ownerOf(object) === thread.ownerId;
  }

  tryEnter(thread: JavaThread, object: Ref): boolean {
    const { ownerId } = thread;
    if (this.vm.isParallel) this.spin(thread, object);
    const word = this.wordOf(object);
    if (word === 0 && this.swap(object, 0, thinWord(ownerId, 0))) return true;
    const mayRecurse =
      isThinOf(word, ownerId) && word !== thinWord(ownerId, MAXIMUM_THIN_RECURSIONS);
    if (mayRecurse && this.swap(object, word, word + LockWord.recursion)) return true;
    const monitor = this.inflate(object);
    if (monitor.owner === 0) monitor.owner = ownerId;
    else if (monitor.owner === ownerId) monitor.recursions++;
    else return false;
    this.deflateIfIdle(object, monitor);
    return true;
  }

  /**
   * Takes a lock that the contender does not hold yet, unless it has been handed over, or else joins
   * the queue.
   *
   * @param hasLost Whether it has been woken in vain before.
   */
  enterOrQueue(contender: Contender, object: Ref, hasLost: boolean, recursions: number): boolean {
    const monitor = this.inflate(object);
    if (monitor.owner !== 0 && monitor.owner !== contender.ownerId) {
      monitor.enqueue(contender);
      if (hasLost) monitor.heir ??= contender;
      return false;
    }
    monitor.withdraw(contender);
    monitor.owner = contender.ownerId;
    monitor.isUnclaimed = false;
    monitor.recursions = recursions;
    this.deflateIfIdle(object, monitor);
    return true;
  }

  *enter(thread: JavaThread, object: Ref): Routine {
    if (this.tryEnter(thread, object)) return;
    const mark = thread.handleMark;
    yield* this.contend(thread, thread.handle(object));
    thread.releaseHandles(mark);
  }

  exit(thread: JavaThread, object: Ref): void {
    const word = this.wordOf(object);
    const rest = word & LockWord.recursionMask ? word - LockWord.recursion : 0;
    if (isThinOf(word, thread.ownerId) && this.swap(object, word, rest)) return;
    this.checkOwner(thread, object);
    const monitor = this.inflate(object);
    if (monitor.recursions > 0) monitor.recursions--;
    else monitor.release();
    this.deflateIfIdle(object, monitor);
  }

  /** `Object.wait`, but with Infinity for no timeout. It blocks the thread, even if that is a carrier. */
  *wait(thread: JavaThread, object: Ref, timeoutMillis: number): Routine {
    const monitor = this.monitorToWaitOn(thread, object);
    const lock = thread.handle(object);
    const recursions = monitor.beginWait(thread);
    thread.awaitedMonitor = lock;
    const status = timeoutMillis === Infinity ? ThreadStatus.waiting : ThreadStatus.timedWaiting;
    yield* thread.blockInterruptibly(status, timeoutMillis, () => !monitor.isWaiting(thread));
    const wasNotified = !monitor.withdraw(thread);

    if (!this.enterOrQueue(thread, lock.ref, false, recursions)) {
      yield* this.contend(thread, lock, wasNotified, recursions);
    }
    thread.awaitedMonitor = undefined;
    // A notified thread returns normally, so that the notification is not lost (JLS §17.2.4).
    if (!wasNotified) thread.checkInterrupt();
  }

  /** Throws what `Object.wait` would before it waits. */
  monitorToWaitOn(thread: JavaThread, object: Ref): ObjectMonitor {
    this.checkOwner(thread, object);
    thread.checkInterrupt();
    return this.inflate(object);
  }

  notify(thread: JavaThread, object: Ref, count: number): void {
    this.checkOwner(thread, object);
    if (this.wordOf(object) & LockWord.inflated) this.inflate(object).notify(count);
  }

  /** Keeps a lock taken for good, if its owner is gone, since another will have that id. */
  orphan(object: Ref, ownerId: number): void {
    if (this.ownerOf(object) !== ownerId) return;
    const monitor = this.inflate(object);
    monitor.owner = NOBODY;
    monitor.recursions = 0;
    this.deflateIfIdle(object, monitor);
  }

  /** Blocks until it has a lock that it has just failed to take. */
  *contend(
    thread: JavaThread,
    lock: Handle,
    isCounted: boolean = false,
    recursions: number = 0,
  ): Routine {
    thread.status = ThreadStatus.blockedOnMonitor;
    if (!isCounted) thread.statistics.blockedCount++;
    thread.awaitedMonitor = lock;
    for (let lost = false; !this.enterOrQueue(thread, lock.ref, lost, recursions); lost = true) {
      const monitor = this.inflate(lock.ref);
      while (monitor.isQueued(thread)) {
        const heir = monitor.isUnclaimed ? monitor.owner : 0;
        const deadline = thread.deadlineIn(heir ? CLAIM_MILLIS : Infinity);
        yield* thread.block(deadline);
        // Every carrier may be waiting for this thread.
        if (monitor.isUnclaimed && monitor.owner === heir && thread.vm.uptimeMillis >= deadline) {
          monitor.owner = thread.ownerId;
          break;
        }
      }
    }
    thread.awaitedMonitor = undefined;
    thread.status = ThreadStatus.runnable;
  }

  /** Gives a thin lock's owner a moment to release it, if that is running on another core. */
  private spin(thread: JavaThread, object: Ref): void {
    const word = this.wordOf(object);
    if (word === 0 || word & LockWord.inflated) return;
    const owner = this.vm.threads.withOwnerId(word >> LockWord.ownerShift);
    if (owner === thread || !owner?.osThread) return;
    const { i32 } = this.vm.arena;
    for (let spin = 0; spin < SPINS && Atomics.load(i32, object + ObjectField.lock) !== 0;) spin++;
  }

  private checkOwner(thread: JavaThread, object: Ref): void {
    if (this.isOwner(thread, object)) return;
    throw javaLang('IllegalMonitorStateException', 'current thread is not owner');
  }

  private inflate(object: Ref): ObjectMonitor {
    for (;;) {
      const word = this.wordOf(object);
      if (word & LockWord.inflated) return this.monitors[word >> 1]!;
      const index = this.freeIndices.at(-1) ?? this.monitors.length;
      if (!this.swap(object, word, (index << 1) | LockWord.inflated)) continue;
      this.freeIndices.pop();
      const recursions = (word & LockWord.recursionMask) / LockWord.recursion;
      const monitor = new ObjectMonitor(index, word >> LockWord.ownerShift, recursions);
      return (this.monitors[index] = monitor);
    }
  }

  private deflateIfIdle(object: Ref, monitor: ObjectMonitor): void {
    const { index, owner, recursions } = monitor;
    if (monitor.hasContenders || monitor.isUnclaimed || recursions > MAXIMUM_THIN_RECURSIONS)
      return;
    this.monitors[index] = undefined;
    this.freeIndices.push(index);
    Atomics.store(this.vm.arena.i32, object + ObjectField.lock, thinWord(owner, recursions));
  }

  private wordOf(object: Ref): number {
    return this.vm.arena.i32[object + ObjectField.lock];
  }

  private swap(object: Ref, expected: number, word: number): boolean {
    const address = object + ObjectField.lock;
    const { i32 } = this.vm.arena;
    if (this.vm.isParallel)
      return Atomics.compareExchange(i32, address, expected, word) === expected;
    if (i32[address] !== expected) return false;
    i32[address] = word;
    return true;
  }
}
