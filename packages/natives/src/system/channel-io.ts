import { HostError, type JavaThread, type Routine, type Vm } from '@zerospot/runtime';
import { Errno } from './errors.js';
import { noteFileChange } from './file-mapping.js';

/** The results that `sun.nio.ch.IOStatus` names. */
export const enum IoStatus {
  endOfFile = -1,
  unavailable = -2,
  interrupted = -3,
}

/** What the kernel would know of the descriptors and threads that `java.nio` uses. */
export class Channels {
  readonly nonBlocking = new Set<number>();
  /** Those that are about to be closed, and already behave as if the other end were. */
  readonly shutDown = new Set<number>();
  /** The threads whose wait `NativeThread.signal` has cut short. */
  readonly signalled = new Set<JavaThread>();
  /** The threads that wait for several descriptors, one of which this VM writes to. */
  readonly pollers = new Set<JavaThread>();

  constructor(private readonly vm: Vm) {}

  setBlocking(descriptor: number, isBlocking: boolean): void {
    if (isBlocking) this.nonBlocking.delete(descriptor);
    else this.nonBlocking.add(descriptor);
  }

  close(descriptor: number): void {
    this.nonBlocking.delete(descriptor);
    this.shutDown.delete(descriptor);
    this.vm.host.close(descriptor);
  }

  /** As `read(2)`: 0 is the end. It may also give `unavailable` or `interrupted`. */
  read(
    thread: JavaThread,
    descriptor: number,
    length: number,
    deliver: (bytes: Uint8Array) => void,
    position?: number,
  ): Routine<number> {
    return this.whenReady(thread, descriptor, () => {
      if (length === 0 || this.shutDown.has(descriptor)) return 0;
      const bytes = this.vm.host.read(descriptor, length, position);
      if (bytes) deliver(bytes);
      return bytes?.length;
    });
  }

  /** As `write(2)`. The bytes must not lie in the Java heap, which moves while the thread waits. */
  *write(
    thread: JavaThread,
    descriptor: number,
    bytes: Uint8Array,
    position?: number,
  ): Routine<number> {
    let done = 0;
    const result = yield* this.whenReady(thread, descriptor, () => {
      if (this.shutDown.has(descriptor)) throw new HostError(Errno.brokenPipe, 'EPIPE');
      noteFileChange(this.vm);
      for (const poller of this.pollers) poller.wake();
      do {
        const at = position === undefined ? undefined : position + done;
        const count = this.vm.host.write(descriptor, bytes.subarray(done), at);
        if (count === undefined) return undefined;
        done += count;
      } while (done < bytes.length);
      return done;
    });
    return done || result;
  }

  private *whenReady(
    thread: JavaThread,
    descriptor: number,
    attempt: () => number | undefined,
  ): Routine<number> {
    this.signalled.delete(thread);
    for (;;) {
      const result = attempt();
      if (result !== undefined) return result;
      if (this.nonBlocking.has(descriptor)) return IoStatus.unavailable;
      yield* thread.awaitHost(descriptor);
      if (this.signalled.delete(thread)) return IoStatus.interrupted;
    }
  }
}
