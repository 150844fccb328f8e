import { ThreadField } from '@zerospot/arena/constants';
import { Trap } from '@zerospot/interpreter/constants';
import { collect } from '../memory/collection.js';
import { FatalError } from '../threads/fatal-error.js';
import type { JavaThread } from '../threads/java-thread.js';
import { serveTrap } from '../traps/interpreter-runtime.js';
import { deliverAsyncException, throwInJava } from '../traps/unwinding.js';
import { VmError } from '../utilities/java-error.js';
import { Suspension } from '../utilities/routine.js';
import { OSThreadPool, type ScheduledRuntime } from './os-thread-pool.js';
import { TimerQueue } from './timer-queue.js';

/** How many slices run between two turns of Node's event loop. */
const SLICES_PER_TURN = 32;

/** Natives take time but no ticks, so a slice, and a turn, also end after this long. */
const SLICE_MILLIS = 10;
const TURN_MILLIS = 30;
/** A look at the clock costs more than many a trap. There is one after 1, 2, 4 and so on, and then this often. */
const TRAPS_PER_LOOK = 16;

/** It asks no Host, since a run that is recorded or repeated must not depend on the answer. */
const millisSince = (start: number): number => Math.abs(Date.now() - start);

/**
 * Shares the VM thread among the Java threads, a slice at a time. When several use up their slices,
 * it offers those that seldom trap to the OSThreadPool.
 */
export class Scheduler<Machine extends ScheduledRuntime> {
  /** Called as each slice begins. */
  onSlice: ((thread: JavaThread<Machine>) => void) | undefined = undefined;
  /** Stands in for `thread.interpreter.run`, to watch what it does. */
  runBytecodes: ((thread: JavaThread<Machine>) => Trap) | undefined = undefined;
  /** The calls and backward branches of the slices that have ended on the VM thread. */
  ticks = 0;
  /** Whether threads are charged for their time, which costs two readings of the clock a slice. */
  measuresCpuTime = false;
  /** The threads that are ready to run, in turn. */
  private readonly ready = new Set<JavaThread<Machine>>();
  /** The thread whose slice is under way. */
  current: JavaThread<Machine> | undefined = undefined;
  private failure: FatalError | VmError | undefined = undefined;
  private readonly timers = new TimerQueue<JavaThread<Machine>>();
  /** Made when a thread first deserves it. */
  private pool: OSThreadPool | undefined = undefined;
  /** The last thread that used up its slice. */
  private lastBusy: JavaThread<Machine> | undefined = undefined;
  private sliceStart = 0;

  constructor(private readonly vm: Machine) {}

  add(thread: JavaThread<Machine>): void {
    if (!thread.isBlocked && !thread.isSuspended && !thread.osThread) this.ready.add(thread);
  }

  block(thread: JavaThread<Machine>, deadline: number): void {
    thread.isBlocked = true;
    thread.statistics.stopClock();
    thread.collectionsSinceRun = 0;
    thread.deadline = deadline;
    if (deadline !== Infinity) this.timers.add(thread);
  }

  wake(thread: JavaThread<Machine>): void {
    if (!thread.isBlocked) return;
    thread.isBlocked = false;
    this.timers.remove(thread);
    this.add(thread);
  }

  /** `Thread.suspend` and `Thread.resume`. */
  setSuspended(thread: JavaThread<Machine>, isSuspended: boolean): void {
    if (thread.isSuspended === isSuspended) return;
    thread.isSuspended = isSuspended;
    thread.osThread?.stop();
    // It keeps its place in the queue, or a thread that is often suspended would never come first.
    this.add(thread);
  }

  /** Stops every thread that is on an OSThread, until the running routine yields or ends. */
  safepoint(): void {
    this.pool?.safepoint();
  }

  /** Ends the OSThreads. */
  dispose(): void {
    this.pool?.dispose();
  }

  /** Halts the VM for an error that came out of `runNext`, which `run` then reports. */
  fail(error: unknown): void {
    this.failure ??= error instanceof VmError ? error : FatalError.of(error, this.current);
    this.vm.halt(1);
  }

  /**
   * Runs threads until the VM halts, and gives its exit status.
   *
   * @throws VmError if the VM cannot start, and FatalError at a fault of its own.
   */
  async run(): Promise<number> {
    await this.runUntilHalt().catch((error) => this.fail(error));
    this.dispose();
    if (this.failure) throw this.failure;
    return this.vm.exitStatus!;
  }

  private async runUntilHalt(): Promise<void> {
    const { vm } = this;
    if (vm.flags.useOSThreadsALot) await this.openPool()?.startAll();
    for (;;) {
      let turnStart = Date.now();
      for (let slices = SLICES_PER_TURN; slices > 0 && this.runNext(); slices--) {
        if (millisSince(turnStart) < TURN_MILLIS) continue;
        await vm.host.wait(0);
        turnStart = Date.now();
      }
      if (vm.exitStatus !== undefined) break;
      await vm.host.wait(this.idleMillis());
    }
  }

  /** Whether the slice that is running has had its time. */
  get isSliceLate(): boolean {
    return this.vm.flags.timedSlices && millisSince(this.sliceStart) >= SLICE_MILLIS;
  }

  /** How long nothing can run, unless the Host has news. */
  idleMillis(): number {
    if (this.ready.size > 0 || this.pool?.isBusy) return 0;
    const { first } = this.timers;
    return first ? Math.max(0, first.deadline - this.vm.uptimeMillis) : Infinity;
  }

  /** Runs one slice of the thread whose turn it is. False if none can run. */
  runNext(): boolean {
    const thread = this.beginSlice();
    const { pool, vm } = this;
    if (thread === undefined) {
      if (!pool?.isBusy || vm.exitStatus !== undefined) return false;
      pool.help();
      return true;
    }
    if (this.offerIfBusy(thread)) return true;

    const { i32 } = vm.arena;
    const { sliceTicks, useOSThreadsALot } = vm.flags;
    const budget = thread.address + ThreadField.budget;
    let traps = 0;
    this.sliceStart = Date.now();
    for (; this.runToBytecode(thread); traps++) {
      if (useOSThreadsALot && this.offer(thread)) return true;
      const isLookDue = traps > 0 && ((traps & (traps - 1)) === 0 || traps % TRAPS_PER_LOOK === 0);
      if (isLookDue && i32[budget] > 1 && this.isSliceLate) {
        this.ticks -= i32[budget] - 1;
        i32[budget] = 1;
      }
      let trap: Trap;
      if (pool?.isBusy) trap = pool.runBeside(thread);
      else if (this.runBytecodes) trap = this.runBytecodes(thread);
      else trap = thread.interpreter.run(thread.address, i32[budget]);
      if (trap === Trap.poll) break;
      serveTrap(thread, trap);
    }
    const wasUsedUp = i32[budget] <= 0;
    if (wasUsedUp) this.lastBusy = thread;
    thread.placement.noteSlice(sliceTicks, traps, wasUsedUp);
    this.endSlice(thread);
    // Threads that only ever wait for one another must not starve those on OSThreads of service.
    pool?.serveTraps();
    return true;
  }

  /**
   * Gives the thread whose turn it is a budget. This, `runToBytecode`, `serveTrap` and `endSlice`
   * are the parts of `runNext`, for those who need to stop inside a slice.
   */
  beginSlice(): JavaThread<Machine> | undefined {
    const { vm } = this;
    if (vm.exitStatus !== undefined) return undefined;
    this.takeWakeUps();
    let thread: JavaThread<Machine> | undefined;
    do {
      thread = this.ready.values().next().value;
      if (thread === undefined) return undefined;
      this.ready.delete(thread);
    } while (thread.isSuspended);
    vm.arena.i32[thread.address + ThreadField.budget] = vm.flags.sliceTicks;
    if (this.measuresCpuTime) thread.statistics.startClock();
    this.onSlice?.(thread);
    this.current = thread;
    if (thread.asyncException !== 0) deliverAsyncException(thread);
    return thread;
  }

  /** Runs the thread's routines until it is the interpreter's turn. False if the slice is over. */
  runToBytecode(thread: JavaThread): boolean {
    const { vm } = this;
    for (;;) {
      // No runtime code holds a raw reference here, but for the arguments of a fresh routine.
      if (!thread.hasFreshRoutine) {
        if (vm.heap.collectionRequested) collect(vm, { cause: 'Allocation Failure' });
        else if (vm.flags.scavengeALot) collect(vm, { cause: 'ScavengeALot' });
      }
      if (thread.isInJava) {
        if (!vm.heap.collectionRequested || !vm.gcLocker.mustStall(thread)) return true;
        thread.begin(vm.gcLocker.stall(thread));
      }
      if (!this.resumeRoutine(thread)) return false;
    }
  }

  endSlice(thread: JavaThread<Machine>): void {
    if (thread === this.current) this.current = undefined;
    thread.statistics.stopClock();
    const { arena, flags } = this.vm;
    this.ticks += flags.sliceTicks - arena.i32[thread.address + ThreadField.budget];
    if (thread.activations.length === 0) return this.vm.threads.remove(thread);
    thread.stackBlock.trim(thread.stack);
    this.add(thread);
  }

  /** Offers a thread that would gain by an OSThread, if another busy one wants the VM thread. */
  private offerIfBusy(thread: JavaThread): boolean {
    const { lastBusy } = this;
    if (lastBusy === undefined || !this.ready.has(lastBusy)) return false;
    if (!thread.isInJava || !thread.placement.deservesOSThread) return false;
    if (this.offer(thread)) return true;
    this.pool?.rotate();
    return false;
  }

  /** An OSThread has an interpreter of its own, so a thread that is being watched stays here. */
  private offer(thread: JavaThread): boolean {
    if (this.runBytecodes || thread.interpreter !== this.vm.interpreter) return false;
    return this.openPool()?.offer(thread, this.ready.size) ?? false;
  }

  private openPool(): OSThreadPool | undefined {
    const { vm } = this;
    const { osThreads, invocationCounters } = vm;
    if (!osThreads || !vm.flags.useOSThreads || invocationCounters) return undefined;
    return (this.pool ??= new OSThreadPool(vm, this, osThreads));
  }

  private takeWakeUps(): void {
    const { vm, timers } = this;
    for (const event of vm.host.takeEvents()) {
      if (event.kind === 'ready') vm.waitQueues.wakeAll(event.channel);
      else vm.onSignal?.(event.signal);
    }
    if (timers.first === undefined) return;
    const now = this.vm.uptimeMillis;
    while (timers.first && timers.first.deadline <= now) this.wake(timers.first);
  }

  /** Runs the youngest routine until it yields or ends. False if the slice is over. */
  private resumeRoutine(thread: JavaThread): boolean {
    const { activations } = thread;
    const { routine, handleMark } = activations[activations.length - 1];
    thread.hasFreshRoutine = false;
    try {
      const step = routine.next();
      if (!step.done) return (thread.isInJava = step.value === Suspension.call);
    } catch (error) {
      activations.pop();
      if (activations.length === 0) throw error;
      thread.begin(throwInJava(thread, error), handleMark);
      return true;
    }
    activations.pop();
    thread.releaseHandles(handleMark);
    return (thread.isInJava = activations.length > 0);
  }
}
