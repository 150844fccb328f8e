import type { Ref } from '@zerospot/arena';
import { BasicType, LockWord, ThreadField } from '@zerospot/arena/constants';
import { StackFrameStream, type ZeroStack } from '@zerospot/zero-stack';
import { EntryFrameField, FrameField, Word } from '@zerospot/zero-stack/constants';
import type { Method } from '../oops/method.js';
import type { Universe } from '../oops/universe.js';
import { JavaThrowable } from '../utilities/java-error.js';
import type { JavaThread } from './java-thread.js';
import type { StackBlock } from './stack-block.js';

/** Why a continuation cannot leave its carrier. */
export type Pinning = 'criticalSection' | 'monitor' | 'nativeFrame';

/**
 * How a library lets the VM unmount a virtual thread that has to wait for a monitor. The VM then
 * only says when the thread may go on, and the library mounts it again.
 */
export interface Preemption {
  /** False while the library itself is at work on the mounted thread's state. */
  isAllowed(carrier: JavaThread): boolean;
  /** The mounted thread is about to leave, since another has the monitor. */
  beginBlocking(carrier: JavaThread): void;
  /** The same in `Object.wait`. The library sees to the timeout, and to interrupts. */
  beginWaiting(carrier: JavaThread, timeoutMillis: number): void;
  notify(universe: Universe, threadObject: Ref): void;
  /** The monitor has been released, so the thread should try again. */
  unblock(universe: Universe, threadObject: Ref): void;
}

/** What a continuation does, and whose it is. */
export interface ContinuationEntry {
  /** A static method with no result. */
  readonly method: Method;
  /** Stack traces end with a virtual thread's frames, and leave out its carrier's. */
  readonly isVirtualThread: boolean;
  readonly isPinnedByMonitors: boolean;
  /** With it, the monitors that the continuation enters are its own, and not its carrier's. */
  readonly preemption?: Preemption;
}

/**
 * A ZeroStack that runs on top of a thread's, and can leave it to go on later on another's. The
 * thread is then its *carrier*. Mounting changes the `StackField`s in the carrier's record and copies
 * no frame, so an interpreter only finds other frames when it is next run.
 *
 * No routine ever belongs to a continuation that is not mounted, since one pins it.
 */
export class Continuation {
  carrier: JavaThread | undefined = undefined;
  /** The one that was running when this was mounted, if any. */
  parent: Continuation | undefined = undefined;
  /** How many critical sections it is in. */
  pinCount = 0;
  /** The object whose monitor it has been unmounted for, in a root. */
  awaitedMonitorRoot = 0;
  /** How many collections have seen its stack since it last ran, or -1 if no young one need. */
  collectionsSinceRun = -1;
  isReached = false;
  /** Its place among those whose stacks have room to spare, or -1. */
  roomyIndex = -1;
  /** The size of its stack when it was last unmounted, and 0 before that. */
  countedWords = 0;
  /** How many routines its carrier had begun. */
  private activationMark = 0;
  private outerLockId = 0;
  private onResume: ((carrier: JavaThread) => void) | undefined = undefined;

  constructor(
    /** No thread has the same, so it can stand in a lock word. */
    readonly id: number,
    readonly entry: ContinuationEntry,
    readonly block: StackBlock,
  ) {}

  /** A view of its frames, which holds until the runtime next yields. */
  get stack(): ZeroStack {
    this.carrier?.osThread?.stop();
    return this.carrier?.continuation === this ? this.carrier.stack : this.block.suspended;
  }

  /** Whether no routine lies between its frames, or above them. It must be the innermost. */
  get hasOnlyFrames(): boolean {
    return this.carrier!.activations.length === this.activationMark;
  }

  /**
   * Starts it, with these references and ints for arguments, or lets it go on. The native that
   * calls this loses its frame, and its caller stays at the call until `suspend` or `finish`.
   */
  run(carrier: JavaThread, values: readonly number[]): void {
    const { method } = this.entry;
    const { stack } = carrier;
    stack.popFrame();
    const index = this.mount(carrier);
    if (stack.topFrameAddress === 0) {
      carrier.reserveStack(2 * values.length - EntryFrameField.last);
      carrier.interpreter.callStub(stack, index, method.address, method.parameterTypes, values);
      return;
    }
    carrier.vm.arena.i32[stack.top - Word.units + EntryFrameField.callWrapper] = index;
    const { onResume } = this;
    this.onResume = undefined;
    onResume?.(carrier);
  }

  /**
   * Unmounts it, and returns from the native that ran it.
   *
   * @param onResume Does what its top frame waits for, as if it served a trap.
   */
  suspend(onResume?: (carrier: JavaThread) => void): void {
    const carrier = this.carrier!;
    this.onResume = onResume;
    carrier.vm.continuations.noteYield(this, carrier.stack);
    this.unmount();
    carrier.continueAfter();
  }

  /** Its method has returned to the EntryFrame, or thrown. So does the native that ran it. */
  finish(): void {
    const carrier = this.carrier!;
    const { exception } = carrier.callWrappers.at(-1)!;
    carrier.interpreter.resultHandler(carrier.stack, BasicType.void);
    this.discard();
    if (exception !== 0) throw new JavaThrowable(carrier.handle(exception));
    carrier.continueAfter();
  }

  /** Unmounts it for good. */
  discard(): void {
    const { continuations } = this.carrier!.vm;
    this.unmount();
    continuations.remove(this);
  }

  /** What keeps it on its carrier, if anything. */
  get pinning(): Pinning | undefined {
    const carrier = this.carrier!;
    if (this.pinCount > 0) return 'criticalSection';
    let child: Continuation | undefined;
    for (let each = carrier.continuation!; each !== this; each = each.parent!) child = each;
    if (this.entry.isPinnedByMonitors && hasMonitors(this.stack)) return 'monitor';
    const activations = child ? child.activationMark : carrier.activations.length;
    return activations > this.activationMark ? 'nativeFrame' : undefined;
  }

  /** Gives the index of its JavaCallWrapper. */
  private mount(carrier: JavaThread): number {
    const { address, vm } = carrier;
    const { i32 } = vm.arena;
    carrier.stackBlock.saveFrom(address);
    this.block.loadInto(address);
    this.parent = carrier.continuation;
    this.carrier = carrier;
    carrier.continuation = this;
    this.activationMark = carrier.activations.length;
    this.outerLockId = i32[address + ThreadField.lockId];
    if (this.entry.preemption) i32[address + ThreadField.lockId] = this.id << LockWord.ownerShift;
    return carrier.callWrappers.push({ method: this.entry.method, exception: 0 }) - 1;
  }

  private unmount(): void {
    const carrier = this.carrier!;
    const { address, vm } = carrier;
    carrier.callWrappers.pop();
    vm.arena.i32[address + ThreadField.lockId] = this.outerLockId;
    carrier.continuation = this.parent;
    this.carrier = this.parent = undefined;
    this.block.saveFrom(address);
    carrier.stackBlock.loadInto(address);
  }
}

function hasMonitors(stack: ZeroStack): boolean {
  const { i32 } = stack.arena;
  for (const frame = new StackFrameStream(stack); !frame.isDone; frame.next()) {
    const first = frame.address + FrameField.firstMonitor;
    for (let slot = frame.stackBase; slot <= first; slot += Word.units) {
      if (i32[slot] !== 0) return true;
    }
  }
  return false;
}
