import type { Address, Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import type { Continuation, Preemption } from '../threads/continuation.js';
import type { JavaThread, Runtime } from '../threads/java-thread.js';
import type { Contender } from '../threads/object-monitor.js';
import type { Routine } from '../utilities/routine.js';
import { returnFromFrame } from './native-calls.js';

// A virtual thread that has to wait for a monitor leaves its carrier, if its library lets it.

/** What a thread does once it has the lock. It may be on another carrier by then. */
type OnEntry = (owner: JavaThread) => void;

/** A virtual thread, from when it first leaves its carrier for a monitor until it has that. */
class UnmountedContender implements Contender {
  readonly isUnmounted = true;
  readonly ownerId: number;
  private readonly vm: Runtime;
  private readonly continuation: Continuation;
  private readonly preemption: Preemption;
  /** Nothing else need refer to the thread while it waits. */
  private readonly threadRoot: Address;

  constructor(carrier: JavaThread, object: Ref) {
    this.vm = carrier.vm;
    this.ownerId = carrier.ownerId;
    this.continuation = carrier.continuation!;
    this.preemption = this.continuation.entry.preemption!;
    this.threadRoot = this.vm.heap.newRoot(carrier.currentObject);
    this.continuation.awaitedMonitorRoot = this.vm.heap.newRoot(object);
  }

  noteNotified(): void {
    this.preemption.notify(this.vm, this.vm.arena.i32[this.threadRoot]);
  }

  wake(): void {
    this.preemption.unblock(this.vm, this.vm.arena.i32[this.threadRoot]);
  }

  /** Takes the lock, or leaves the carrier until it is worth trying again. */
  enter(carrier: JavaThread, hasLost: boolean, recursions: number, onEntry: OnEntry): void {
    const { vm, continuation } = this;
    const object = vm.arena.i32[continuation.awaitedMonitorRoot];
    if (!vm.monitors.enterOrQueue(this, object, hasLost, recursions)) {
      this.preemption.beginBlocking(carrier);
      return continuation.suspend((next) => this.enter(next, true, recursions, onEntry));
    }
    vm.heap.freeRoot(this.threadRoot);
    vm.heap.freeRoot(continuation.awaitedMonitorRoot);
    continuation.awaitedMonitorRoot = 0;
    onEntry(carrier);
  }
}

/** How to unmount the thread's continuation, if that may be done now. */
function preemptionOf(thread: JavaThread): Preemption | undefined {
  const preemption = thread.continuation?.entry.preemption;
  return preemption && !thread.continuation!.pinning && preemption.isAllowed(thread)
    ? preemption
    : undefined;
}

/** Takes a lock for the top frame, as a part of serving a trap. */
export function enterMonitor(thread: JavaThread, object: Ref, onEntry: OnEntry): Routine | void {
  if (thread.vm.monitors.tryEnter(thread, object)) return onEntry(thread);
  if (!preemptionOf(thread)) return enterBlocking(thread, object, onEntry);
  new UnmountedContender(thread, object).enter(thread, false, 0, onEntry);
}

function* enterBlocking(thread: JavaThread, object: Ref, onEntry: OnEntry): Routine {
  yield* thread.vm.monitors.contend(thread, thread.handle(object));
  onEntry(thread);
}

/** The native behind `Object.wait`, but with Infinity for no timeout. */
export function waitOnMonitor(
  thread: JavaThread,
  object: Ref,
  timeoutMillis: number,
): Routine | void {
  const { monitors } = thread.vm;
  const preemption = preemptionOf(thread);
  if (!preemption) return monitors.wait(thread, object, timeoutMillis);
  const monitor = monitors.monitorToWaitOn(thread, object);
  const waiter = new UnmountedContender(thread, object);
  preemption.beginWaiting(thread, timeoutMillis);
  const recursions = monitor.beginWait(waiter);
  thread.continuation!.suspend((carrier) => {
    const wasNotified = !monitor.withdraw(waiter);
    waiter.enter(carrier, false, recursions, (owner) => {
      // A notified thread returns normally, so that the notification is not lost (JLS §17.2.4).
      if (!wasNotified) owner.checkInterrupt();
      returnFromFrame(owner, BasicType.void, undefined);
    });
  });
}
