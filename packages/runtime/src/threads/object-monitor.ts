import { Queue } from '../utilities/queue.js';

/** Who waits for a monitor: a thread, or a virtual thread that has left its carrier to do so. */
export interface Contender {
  /** What stands for it in a lock word. */
  readonly ownerId: number;
  /** If true, it can take a lock only once it has found a carrier. */
  readonly isUnmounted: boolean;
  /** It has been moved from the wait set to the entry list. */
  noteNotified(): void;
  /** It should try for the lock again. */
  wake(): void;
}

/** An inflated lock. It lasts only while threads queue or wait on it, or its count is too high. */
export class ObjectMonitor {
  /** A queued thread that has been overtaken, and is given the lock at its next release. */
  heir: Contender | undefined = undefined;
  /** Whether the owner is an heir that has yet to find a carrier. */
  isUnclaimed = false;
  // Most monitors need only one of these.
  private entryList: Queue<Contender> | undefined = undefined;
  private unmountedList: Queue<Contender> | undefined = undefined;
  private waitSet: Queue<Contender> | undefined = undefined;

  constructor(
    readonly index: number,
    /** An `ownerId`, or 0. */
    public owner: number,
    /** How many times the owner has entered it, less one. */
    public recursions: number,
  ) {}

  get hasContenders(): boolean {
    return !!(this.entryList?.size || this.unmountedList?.size || this.waitSet?.size);
  }

  isQueued(contender: Contender): boolean {
    return !!this.listFor(contender)?.has(contender);
  }

  isWaiting(contender: Contender): boolean {
    return !!this.waitSet?.has(contender);
  }

  enqueue(contender: Contender): void {
    if (contender.isUnmounted) (this.unmountedList ??= new Queue()).add(contender);
    else (this.entryList ??= new Queue()).add(contender);
  }

  /** Takes it out of the queue and the wait set. True if it was in the wait set. */
  withdraw(contender: Contender): boolean {
    if (this.heir === contender) this.heir = undefined;
    this.listFor(contender)?.delete(contender);
    return !!this.waitSet?.delete(contender);
  }

  /** Puts the owner in the wait set, and releases all its holds. Gives what `recursions` was. */
  beginWait(owner: Contender): number {
    const { recursions } = this;
    (this.waitSet ??= new Queue()).add(owner);
    this.recursions = 0;
    this.release();
    return recursions;
  }

  /** Moves up to `count` waiters to the entry list. Each is woken in turn as the lock is released. */
  notify(count: number): void {
    for (let waiter; count-- > 0 && (waiter = this.waitSet?.shift());) {
      this.enqueue(waiter);
      waiter.noteNotified();
    }
  }

  /**
   * A released lock goes to whoever asks first, since handing it over makes threads take turns for
   * every entry. But one that was woken and lost is not overtaken twice.
   *
   * An unmounted thread may find no carrier until one that is queued here has had the lock. So it is
   * never the only one to be woken.
   */
  release(): void {
    const { heir } = this;
    this.owner = heir?.ownerId ?? 0;
    this.isUnclaimed = !!heir?.isUnmounted;
    if (heir) this.withdraw(heir);
    (heir ?? this.unmountedList?.shift())?.wake();
    if (!heir || heir.isUnmounted) this.entryList?.shift()?.wake();
  }

  private listFor({ isUnmounted }: Contender): Queue<Contender> | undefined {
    return isUnmounted ? this.unmountedList : this.entryList;
  }
}
