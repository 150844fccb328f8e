import { Trap } from '@zerospot/interpreter/constants';
import type { Universe } from '../oops/universe.js';
import { FatalError } from '../threads/fatal-error.js';
import type { RemoteThread, JavaThread } from '../threads/java-thread.js';
import {
  awaitChange,
  ChannelField,
  close,
  closingMessage,
  move,
  OSThreadState,
} from './os-thread-channel.js';
import type { OSThreadFactory } from './os-thread-entry.js';

/** Time is counted in waits, so that a process that was itself stopped does not give up at once. */
const WAIT_MILLIS = 100;
const SAFEPOINT_WAITS = 300;

/** The VM thread's end of an OS thread that runs an interpreter and nothing else. */
export class OSThread implements RemoteThread {
  /** The Java thread that is its own for now, whether running or stopped. */
  thread: JavaThread | undefined = undefined;
  private readonly channel = new Int32Array(new SharedArrayBuffer(ChannelField.size * 4));

  constructor(
    private readonly vm: Universe,
    readonly name: string,
    factory: OSThreadFactory,
  ) {
    const { channel } = this;
    const { sizes, memory } = vm.arena;
    this.log('ALLOCATED');
    try {
      factory({ sizes, memory, channel }, (reason) => close(channel, reason));
    } catch (error) {
      close(channel, String(error));
    }
  }

  get state(): OSThreadState {
    return Atomics.load(this.channel, ChannelField.state);
  }

  get pendingTrap(): Trap | undefined {
    return this.state === OSThreadState.stopped ? this.channel[ChannelField.trap] : undefined;
  }

  /** How far its thread has run since `resume`. */
  get ticks(): number {
    return this.channel[ChannelField.ticks];
  }

  /** Why it is a zombie. */
  get failure(): string {
    return closingMessage(this.channel);
  }

  /** Finishes the start handshake, if the OS thread has done its part. */
  acknowledgeStart(): void {
    if (!move(this.channel, OSThreadState.initialized, OSThreadState.runnable)) return;
    this.log('INITIALIZED');
    this.log('RUNNABLE');
  }

  /** Lets its thread, which is in Java, run on. */
  resume(): void {
    const { channel } = this;
    channel[ChannelField.thread] = this.thread!.address;
    channel[ChannelField.trap] = Trap.poll;
    channel[ChannelField.ticks] = 0;
    channel[ChannelField.stop] = 0;
    move(channel, OSThreadState.runnable, OSThreadState.posted);
  }

  /** If its thread has stopped, takes that over and gives the trap, which is yet to be served. */
  takeTrap(): Trap | undefined {
    const { channel, state } = this;
    if (state === OSThreadState.zombie) throw this.death(this.failure);
    if (state !== OSThreadState.stopped) return undefined;
    // The OS thread need not wake for this.
    Atomics.compareExchange(channel, ChannelField.state, state, OSThreadState.runnable);
    return channel[ChannelField.trap];
  }

  /** Waits a moment, and then for `millis` at most, for its thread to stop. False if it runs on. */
  awaitTrap(millis: number): boolean {
    let { state } = this;
    if (state === OSThreadState.posted) state = awaitChange(this.channel, state, millis);
    if (state === OSThreadState.running) state = awaitChange(this.channel, state, millis);
    return state !== OSThreadState.posted && state !== OSThreadState.running;
  }

  requestStop(): void {
    Atomics.store(this.channel, ChannelField.stop, 1);
    Atomics.compareExchange(
      this.channel,
      ChannelField.state,
      OSThreadState.posted,
      OSThreadState.stopped,
    );
  }

  stop(): void {
    this.requestStop();
    for (let waits = 0; !this.awaitTrap(WAIT_MILLIS); waits++) {
      if (waits === SAFEPOINT_WAITS) throw this.death('it does not reach a safepoint');
    }
    if (this.state === OSThreadState.zombie) throw this.death(this.failure);
  }

  /** Ends the OS thread, once that has let go of the arena. */
  dispose(): void {
    this.requestStop();
    if (!this.awaitTrap(WAIT_MILLIS)) this.vm.isArenaInUse = true;
    close(this.channel, 'the VM has ended');
  }

  log(step: string): void {
    if (this.vm.flags.verboseThreads) this.vm.log('thread', `${this.name} ${step}`);
  }

  private death(reason: string): FatalError {
    // Walking the thread's stack must not wait for this OS thread again.
    this.thread!.osThread = undefined;
    return new FatalError(`${this.name} died: ${reason}`, this.thread);
  }
}
