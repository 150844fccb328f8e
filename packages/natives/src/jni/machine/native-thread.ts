import { BasicType } from '@zerospot/arena/constants';
import { type JavaValue, narrow } from '@zerospot/interpreter';
import { javaLang, type JavaThread, type Routine } from '@zerospot/runtime';
import { Command, Context, Futex, Mailbox, Request, Syscall, Turn } from './layouts.js';
import { words } from './libc.js';
import type { NativeThreads } from './native-threads.js';

/** About what it costs to wake C's own thread and to be woken again, in ticks of the processor. */
const HAND_OVER_TICKS = 2 ** 17;
/** A recall holds the VM up for about as long as this many hand-overs do. */
const RECALL_COST = 100;
/** How long the VM thread waits for C that is expected to stop soon, before it turns to other threads. */
const PAUSE_NANOS = 200_000;
/** The stack that a function can count on, as with HotSpot's StackShadowPages. */
const SHADOW_BYTES = 80 << 10;

const EINTR = 4;
/** `mov eax, imm32`, and `syscall`. */
const MOVE_TO_EAX = 0xb8;
const SYSCALL = 0x050f;
const SYSCALL_BYTES = 2;

/** How a function of C's has behaved, between one stop and the next. */
export class Profile {
  /** The hand-overs that borrowing would have saved, less the time for which it would have held the VM. */
  credit = 0;
  wasSlow = false;

  constructor(
    readonly mayBeBorrowed: boolean,
    readonly pauseNanos: number = PAUSE_NANOS,
  ) {}
}

/** The VM's end of a Mailbox: an OS thread, and the C frames that are suspended on its stack. */
export class NativeThread {
  /** Its Mailbox. */
  readonly address: number;
  readonly i32: Int32Array;
  private readonly f32: Float32Array;
  private readonly f64: Float64Array;
  private readonly i64: BigInt64Array;
  private stackLimit: number | undefined;
  private isStarted: boolean;
  /** Whether C has been given to its own thread, and its next request is yet to be taken. */
  private isAway: boolean;

  /** @param mailbox That of a thread which C has made. Without it, one is made at the first call. */
  constructor(
    private readonly threads: NativeThreads,
    mailbox?: number,
  ) {
    this.isStarted = this.isAway = mailbox !== undefined;
    this.address = mailbox ?? threads.stubs.newMailbox(threads.address);
    const buffer = threads.machine.view(this.address, Mailbox.end);
    this.i32 = new Int32Array(buffer);
    this.f32 = new Float32Array(buffer);
    this.f64 = new Float64Array(buffer);
    this.i64 = new BigInt64Array(buffer);
  }

  get turn(): Turn {
    return Atomics.load(this.i32, Mailbox.turn >> 2);
  }

  int(offset: number): number {
    return this.i32[offset >> 2];
  }

  pointer(offset: number): number {
    return (this.i32[offset >> 2] >>> 0) + this.i32[(offset >> 2) + 1] * 2 ** 32;
  }

  setPointer(offset: number, value: number): void {
    this.i32[offset >> 2] = value;
    this.i32[(offset >> 2) + 1] = Math.floor(value / 2 ** 32);
  }

  /** The same, and quicker, for a small number. */
  setInt(offset: number, value: number): void {
    this.i32[offset >> 2] = value;
    this.i32[(offset >> 2) + 1] = value >> 31;
  }

  /** A primitive as C leaves it in a word, whose other bits may be anything. */
  load(offset: number, type: BasicType): JavaValue {
    if (type === BasicType.int) return this.i32[offset >> 2];
    if (type === BasicType.long) return this.i64[offset >> 3];
    if (type === BasicType.double) return this.f64[offset >> 3];
    if (type === BasicType.float) return this.f32[offset >> 2];
    const bits = this.i32[offset >> 2];
    return type === BasicType.boolean ? +((bits & 0xff) !== 0) : narrow(type, bits);
  }

  store(offset: number, type: BasicType, value: JavaValue): void {
    if (type === BasicType.float) this.f32[offset >> 2] = Number(value);
    else if (type === BasicType.double) this.f64[offset >> 3] = Number(value);
    else if (typeof value === 'bigint') this.i64[offset >> 3] = value;
    else if (type <= BasicType.int) this.setInt(offset, value);
    else this.setPointer(offset, value);
  }

  /** Whether a further call of C fits on its stack, below the frames that are suspended there. */
  hasStackRoom(): boolean {
    this.stackLimit ??= this.threads.stackLimitOf(this.pointer(Mailbox.threadPointer));
    return this.pointer(Mailbox.nativeSp) - this.stackLimit >= SHADOW_BYTES;
  }

  /** The next `run` is to call a function, whose arguments are where the signature handler wants them. */
  prepareCall(signatureHandler: number, entry: number, resultHandler: number): void {
    this.setPointer(Mailbox.command, signatureHandler);
    this.setPointer(Mailbox.function, entry);
    this.setPointer(Mailbox.resultHandler, resultHandler);
  }

  /** The next `run` is to return `Mailbox.results` from the last request. */
  prepareAnswer(): void {
    this.setInt(Mailbox.command, Command.answer);
  }

  /** Lets C go on until it stops. After `Request.none`, call `awaitStop` and then this again. */
  run(profile: Profile): Request {
    const { threads } = this;
    if (!this.isAway) {
      if (profile.credit >= RECALL_COST && this.isStarted) {
        const { stubs } = threads;
        stubs.borrowed[0] = this.address;
        stubs.borrowed[1] = this.address / 2 ** 32;
        stubs.borrow();
        const request: Request = this.i32[Mailbox.request >> 2];
        if (request !== Request.recalled) return request;
        // C that was not blocked may only have lost its processor for a while.
        profile.credit = this.restartSystemCall() ? 0 : (RECALL_COST * 3) / 4;
      }
      this.handOver();
      if (!profile.wasSlow) threads.pause(profile.pauseNanos);
    }
    if (this.turn === Turn.running) return Request.none;
    this.isAway = false;
    const cost = this.pointer(Mailbox.ticks) / HAND_OVER_TICKS;
    profile.wasSlow = cost > 1;
    if (profile.mayBeBorrowed && threads.canBorrow)
      profile.credit = Math.max(0, profile.credit + 1 - cost);
    return this.int(Mailbox.request);
  }

  *awaitStop(thread: JavaThread): Routine {
    const { waiters } = this.threads;
    waiters.set(this, () => thread.wake());
    try {
      while (this.turn === Turn.running) yield* thread.block();
    } finally {
      waiters.delete(this);
    }
  }

  /** Answers the last request for good. A thread that the VM has made then ends. */
  dismiss(status: number): void {
    if (!this.isStarted) return void this.threads.stubs.libc.int('free', this.address);
    this.setPointer(Mailbox.results, status);
    this.setPointer(Mailbox.command, Command.dismiss);
    this.handOver();
  }

  private handOver(): void {
    const { libc, threadStart } = this.threads.stubs;
    if (this.isStarted) {
      Atomics.store(this.i32, Mailbox.turn >> 2, Turn.running);
      libc.int('syscall', Syscall.futex, this.address + Mailbox.turn, Futex.wake, 1);
    } else {
      const id = words(0);
      if (libc.int('pthread_create', id, 0, threadStart, this.address) !== 0)
        throw javaLang('OutOfMemoryError', 'unable to create native thread for a call of C code');
      libc.int('pthread_detach', Number(new BigInt64Array(id.buffer)[0]));
    }
    this.isStarted = this.isAway = true;
  }

  /**
   * The kernel restarts most system calls after a signal, but `nanosleep`, `poll` and their like
   * fail. C has asked for no signal, so this makes the call again. False if C was not in one.
   */
  private restartSystemCall(): boolean {
    const { memory } = this.threads;
    const context = this.pointer(Mailbox.context);
    const length = Math.max(0, this.int(Mailbox.reportLength));
    // proc(5): the call's number, its six arguments, sp and pc. Or else `running`.
    const text = String.fromCharCode(...new Uint8Array(this.i32.buffer, Mailbox.report, length));
    const report = text.split(' ').map(Number);
    const isBlocked = report.length === 9;
    if (memory.pointerAt(context + Context.rax) !== -EINTR) return isBlocked;

    const [sp, pc] = [Context.rsp, Context.rip].map((at) => memory.pointerAt(context + at));
    const code = new DataView(memory.bytesAt(pc - 7, 7).buffer);
    if (code.getUint16(5, true) !== SYSCALL) return isBlocked;
    let number: number;
    if (report[7] === sp && report[8] === pc) number = report[0];
    // The call began after the report was made.
    else if (code.getUint8(0) === MOVE_TO_EAX) number = code.getInt32(1, true);
    else return true;
    memory.store(context + Context.rax, number, 8);
    memory.store(context + Context.rip, pc - SYSCALL_BYTES, 8);
    return true;
  }
}
