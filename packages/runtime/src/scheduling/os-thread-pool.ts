import { Global, ThreadField } from '@zerospot/arena/constants';
import { Trap } from '@zerospot/interpreter/constants';
import { FatalError } from '../threads/fatal-error.js';
import type { JavaThread, Runtime } from '../threads/java-thread.js';
import { serveTrap } from '../traps/interpreter-runtime.js';
import { OSThread } from './os-thread.js';
import { OSThreadState } from './os-thread-channel.js';
import type { OSThreadFactory } from './os-thread-entry.js';

/** How often the VM thread breaks off its own Java thread to serve the others' traps. */
const SERVICE_TICKS = 400;

/** After this long a thread gives its OSThread up to any that is waiting for a turn. */
const TURN_TICKS = 2_000_000;

/** An OS thread costs some 40 ms to start, so this many chances to use one must go by first. */
const CHANCES_PER_START = 32;

const MAXIMUM_OS_THREADS = 63;

/** What the scheduler and the pool use of their VM, besides what its threads do. */
export interface ScheduledRuntime extends Runtime {
  readonly osThreads: OSThreadFactory | undefined;
  readonly availableProcessors: number;
  readonly exitStatus: number | undefined;
  readonly onSignal: ((signal: number) => void) | undefined;
}

/** What the pool uses of the scheduler. */
interface SliceKeeper {
  readonly isSliceLate: boolean;
  runToBytecode(thread: JavaThread): boolean;
  endSlice(thread: JavaThread): void;
}

/**
 * Runs Java threads on OSThreads, and serves their traps. The VM thread runs Java too, so there is
 * one OSThread for each core but its own; and it never sleeps while they work, since with nothing
 * else to do it takes a thread back.
 */
export class OSThreadPool {
  /** Those that have a Java thread. */
  private readonly busy: OSThread[] = [];
  private readonly idle: OSThread[] = [];
  private starting: OSThread[] = [];
  private startedCount = 0;
  private missedChances = 0;
  private limit: number;

  constructor(
    private readonly vm: ScheduledRuntime,
    private readonly scheduler: SliceKeeper,
    private readonly factory: OSThreadFactory,
  ) {
    const { activeProcessorCount, useOSThreadsALot } = vm.flags;
    const least = useOSThreadsALot && activeProcessorCount === undefined ? 1 : 0;
    this.limit = Math.min(Math.max(least, vm.availableProcessors - 1), MAXIMUM_OS_THREADS);
  }

  get isBusy(): boolean {
    return this.busy.length > 0;
  }

  /** Starts every OSThread, and waits until each is RUNNABLE or has failed. */
  async startAll(): Promise<void> {
    while (this.startedCount < this.limit) this.start();
    for (this.finishHandshakes(); this.starting.length > 0; this.finishHandshakes()) {
      await this.vm.host.wait(1);
    }
  }

  /**
   * Moves a thread that is in Java to an idle OSThread. If there is none, it may start one.
   *
   * @param rivals How many other threads are ready to run.
   */
  offer(thread: JavaThread, rivals: number): boolean {
    if (this.starting.length > 0) this.finishHandshakes();
    const osThread = this.idle.pop();
    if (osThread === undefined) {
      const mayStart = this.startedCount < this.limit && this.starting.length < rivals;
      if (mayStart && ++this.missedChances % CHANCES_PER_START === 0) this.start();
      return false;
    }
    if (osThread.state === OSThreadState.zombie) {
      this.giveUp(osThread, 'died');
      return false;
    }
    this.vm.threads.log(thread, `moves to ${osThread.name}`);
    this.vm.arena.i32[Global.parallel] = 1;
    this.busy.push(osThread);
    thread.osThread = osThread;
    thread.placement.noteDeparture();
    osThread.thread = thread;
    osThread.resume();
    return true;
  }

  /** Runs the VM thread's own Java thread to its next trap, serving the others on the way. */
  runBeside(thread: JavaThread): Trap {
    const { vm } = this;
    const { i32 } = vm.arena;
    const budget = thread.address + ThreadField.budget;
    for (let left = i32[budget]; ;) {
      this.serveTraps();
      if (vm.exitStatus !== undefined || thread.isSuspended) return Trap.poll;
      const ticks = Math.min(left, SERVICE_TICKS);
      const trap = thread.interpreter.run(thread.address, ticks);
      i32[budget] = left -= ticks - i32[budget];
      if (trap !== Trap.poll || left <= 0 || this.scheduler.isSliceLate) return trap;
    }
  }

  /** What the VM thread does when it has no Java thread to run. */
  help(): void {
    const [osThread] = this.busy;
    // A thread that is about to release a lock will soon give the VM thread work again.
    if (this.vm.flags.useOSThreadsALot) osThread.awaitTrap(1);
    else if (!osThread.awaitTrap(0)) this.recall(osThread, 'the VM thread is idle');
    this.serveTraps();
  }

  /** Calls back a thread whose turn is over, since others are waiting for theirs. */
  rotate(): void {
    if (this.idle.length > 0) return;
    const osThread = this.busy.find(
      ({ thread, ticks }) => thread!.placement.ticksAway + ticks > TURN_TICKS,
    );
    if (osThread) this.recall(osThread, 'its turn is over');
  }

  /** Stops every OSThread, until the scheduler next has control. */
  safepoint(): void {
    for (const osThread of this.busy) osThread.requestStop();
    for (const osThread of this.busy) osThread.stop();
  }

  dispose(): void {
    for (const osThread of [...this.busy, ...this.idle, ...this.starting]) osThread.dispose();
  }

  /** Serves the threads that have stopped. Any of them may start a collection. */
  serveTraps(): void {
    const { busy, vm } = this;
    for (let index = busy.length - 1; index >= 0 && vm.exitStatus === undefined; index--) {
      const osThread = busy[index];
      // `Thread.stop` is delivered as a slice begins.
      if (osThread.thread!.asyncException !== 0) osThread.requestStop();
      const trap = osThread.takeTrap();
      if (trap !== undefined) this.serve(osThread, trap, undefined);
    }
  }

  private recall(osThread: OSThread, reason: string): void {
    osThread.stop();
    this.serve(osThread, osThread.takeTrap()!, reason);
  }

  private serve(osThread: OSThread, trap: Trap, reasonToLeave: string | undefined): void {
    const { scheduler } = this;
    const thread = osThread.thread!;
    thread.placement.noteRun(osThread.ticks, trap !== Trap.poll);
    let goesOn: boolean;
    try {
      if (trap !== Trap.poll) serveTrap(thread, trap);
      goesOn = (trap === Trap.poll && thread.isInJava) || scheduler.runToBytecode(thread);
    } catch (error) {
      // The scheduler would blame the thread whose slice this is.
      throw FatalError.of(error, thread);
    }
    const reason = goesOn ? (reasonToLeave ?? this.reasonToLeave(thread)) : 'it waits or ends';
    if (reason === undefined) return osThread.resume();

    this.vm.threads.log(thread, `leaves ${osThread.name}: ${reason}`);
    thread.placement.noteReturn();
    thread.osThread = osThread.thread = undefined;
    this.busy.splice(this.busy.indexOf(osThread), 1);
    this.idle.push(osThread);
    if (!this.isBusy) this.vm.arena.i32[Global.parallel] = 0;
    scheduler.endSlice(thread);
  }

  private reasonToLeave(thread: JavaThread): string | undefined {
    if (thread.isSuspended || thread.asyncException !== 0) return 'it is suspended or stopped';
    const isCostly = thread.placement.trapsTooOften && !this.vm.flags.useOSThreadsALot;
    return isCostly ? 'it traps too often' : undefined;
  }

  private start(): void {
    this.starting.push(new OSThread(this.vm, `OSThread-${++this.startedCount}`, this.factory));
  }

  private finishHandshakes(): void {
    this.starting = this.starting.filter((osThread) => {
      const { state } = osThread;
      if (state === OSThreadState.zombie) {
        this.giveUp(osThread, 'failed to start');
      } else if (state === OSThreadState.initialized) {
        osThread.acknowledgeStart();
        this.idle.push(osThread);
      }
      return state === OSThreadState.allocated;
    });
  }

  /** No Java thread was lost with it, so the program can go on. */
  private giveUp(osThread: OSThread, what: string): void {
    osThread.log('ZOMBIE');
    this.limit = 0;
    const { name, failure } = osThread;
    this.vm.host.log(`Warning: ${name} ${what}, and Java threads go on without it: ${failure}\n`);
  }
}
