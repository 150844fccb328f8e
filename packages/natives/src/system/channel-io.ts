import {
  Errno,
  HostError,
  type JavaThread,
  Readiness,
  type Routine,
  type Vm,
} from '@zerospot/runtime';

/** The results that `sun.nio.ch.IOStatus` names. */
export const enum IoStatus {
  endOfFile = -1,
  unavailable = -2,
  interrupted = -3,
}

/**
 * Makes the Host's calls, which never block, behave as `java.nio` expects of the kernel's. Only the
 * Java thread waits.
 */
export class Channels {
  private readonly nonBlocking = new Set<number>();
  /** Those that are about to be closed, and already behave as if the other end were. */
  private readonly shutDown = new Set<number>();
  /** The threads whose wait `NativeThread.signal` has cut short. */
  private readonly signalled = new WeakSet<JavaThread>();

  /** For each descriptor, the calls that `keepOpen` is making, and whether it closes after them. */
  private readonly holds = new Map<number, { calls: number; isClosed: boolean }>();

  constructor(private readonly vm: Vm) {}

  isBlocking(descriptor: number): boolean {
    return !this.nonBlocking.has(descriptor);
  }

  setBlocking(descriptor: number, isBlocking: boolean): void {
    if (isBlocking) this.nonBlocking.delete(descriptor);
    else this.nonBlocking.add(descriptor);
  }

  isShutDown(descriptor: number): boolean {
    return this.shutDown.has(descriptor);
  }

  /** The first half of closing: no thread waits for the descriptor any longer. */
  preClose(descriptor: number): void {
    this.shutDown.add(descriptor);
    this.vm.waitQueues.wakeAll(descriptor);
  }

  close(descriptor: number): void {
    const hold = this.holds.get(descriptor);
    if (hold) return void (hold.isClosed = true);
    this.nonBlocking.delete(descriptor);
    this.shutDown.delete(descriptor);
    this.vm.host.files.close(descriptor);
  }

  /** Makes a call that goes on even if another thread closes the descriptor, as the kernel's does. */
  *keepOpen<Result>(descriptor: number, call: Routine<Result>): Routine<Result> {
    const hold = this.holds.get(descriptor) ?? { calls: 0, isClosed: false };
    this.holds.set(descriptor, hold);
    hold.calls++;
    try {
      return yield* call;
    } finally {
      if (--hold.calls === 0) {
        this.holds.delete(descriptor);
        if (hold.isClosed) this.close(descriptor);
      }
    }
  }

  /** Ends a thread's wait, as a signal ends a system call with EINTR. */
  signal(thread: JavaThread): void {
    this.signalled.add(thread);
    thread.wake();
  }

  /**
   * Parks the thread until a descriptor may be ready, or the time has passed. It can wake for nothing.
   * False if a signal ended the wait.
   */
  *await(
    thread: JavaThread,
    descriptors: readonly number[],
    readiness: Readiness,
    timeoutMillis: number = Infinity,
  ): Routine<boolean> {
    const { host, waitQueues } = this.vm;
    this.signalled.delete(thread);
    for (const descriptor of descriptors) host.files.notifyWhenReady(descriptor, readiness);
    yield* waitQueues.waitForAny(thread, descriptors, timeoutMillis);
    return !this.signalled.delete(thread);
  }

  /** Repeats a call until it has a result, if the descriptor blocks. It may give `unavailable` or `interrupted`. */
  *whenReady(
    thread: JavaThread,
    descriptor: number,
    readiness: Readiness,
    attempt: () => number | undefined,
  ): Routine<number> {
    for (;;) {
      const result = attempt();
      if (result !== undefined) return result;
      if (this.nonBlocking.has(descriptor)) return IoStatus.unavailable;
      if (!(yield* this.await(thread, [descriptor], readiness))) return IoStatus.interrupted;
    }
  }

  /** As `read(2)` into native memory: 0 is the end. */
  read(
    thread: JavaThread,
    descriptor: number,
    address: number,
    length: number,
    position?: bigint,
  ): Routine<number> {
    const { host, nativeMemory } = this.vm;
    return this.whenReady(thread, descriptor, Readiness.read, () =>
      this.shutDown.has(descriptor)
        ? 0
        : nativeMemory.receive(address, length, (into) =>
            host.files.read(descriptor, into, position),
          ),
    );
  }

  /** As `write(2)`. The bytes must not lie in the Java heap, which moves while the thread waits. */
  *write(
    thread: JavaThread,
    descriptor: number,
    bytes: Uint8Array,
    position?: bigint,
  ): Routine<number> {
    const { files } = this.vm.host;
    let done = 0;
    try {
      const result = yield* this.whenReady(thread, descriptor, Readiness.write, () => {
        if (this.shutDown.has(descriptor)) throw new HostError(Errno.EPIPE);
        do {
          const at = position === undefined ? undefined : position + BigInt(done);
          const count = files.write(descriptor, bytes.subarray(done), at);
          if (count === undefined) return undefined;
          done += count;
        } while (done < bytes.length);
        return done;
      });
      return done || result;
    } catch (error) {
      // What was written must be told. The next call will meet the error.
      if (done > 0 && error instanceof HostError) return done;
      throw error;
    }
  }
}
