import type { Address, Ref } from '@zerospot/arena';
import { LockWord, StackField, ThreadField } from '@zerospot/arena/constants';
import type { AbstractInterpreter } from '@zerospot/interpreter';
import { Instruction, type Trap } from '@zerospot/interpreter/constants';
import { ZeroStack } from '@zerospot/zero-stack';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import type { JavaClasses } from '../oops/java-classes.js';
import type { Method } from '../oops/method.js';
import type { Universe } from '../oops/universe.js';
import { type Handle, javaLang } from '../utilities/java-error.js';
import { type Routine, Suspension } from '../utilities/routine.js';
import type { Continuation } from './continuation.js';
import type { Continuations } from './continuations.js';
import type { GcLocker } from './gc-locker.js';
import type { JavaCallWrapper } from './java-call.js';
import type { ObjectSynchronizer } from './monitors.js';
import type { Contender } from './object-monitor.js';
import { Placement } from './placement.js';
import { StackBlock, type StackSize } from './stack-block.js';
import { type Delay, ThreadStatistics } from './thread-statistics.js';
import type { Threads } from './threads.js';
import type { ThreadProtocol, Upcalls } from './upcalls.js';
import type { WaitQueues } from './wait-queues.js';

/** The values of `Thread.threadStatus`. */
export enum ThreadStatus {
  new = 0,
  terminated = 2,
  runnable = 5,
  sleeping = 0xe1,
  waiting = 0x191,
  timedWaiting = 0x1a1,
  parked = 0x291,
  timedParked = 0x2a1,
  blockedOnMonitor = 0x401,
}

function delayOf(status: ThreadStatus): Delay | undefined {
  if (status === ThreadStatus.blockedOnMonitor) return 'blocked';
  return status > ThreadStatus.runnable ? 'waited' : undefined;
}

/** What a thread is doing, as the VM sees it. Only one that is in Java can be on an OSThread. */
export type JavaThreadState = `_thread_${'new' | 'in_vm' | 'in_Java' | 'in_native' | 'blocked'}`;

/** A routine that has begun, and how many handles there were before it. */
interface Activation {
  readonly routine: Routine<unknown>;
  readonly handleMark: number;
}

const REFERENCE_FIELDS = [
  ThreadField.threadObject,
  ThreadField.carrierObject,
  ThreadField.scopedValueCache,
];

/** The OS thread that a JavaThread has moved to. */
export interface RemoteThread {
  readonly name: string;
  /** Why its thread has stopped, if it has. The trap is yet to be served. */
  readonly pendingTrap: Trap | undefined;
  /** Brings its thread to a safepoint, where that stays until the scheduler next has control. */
  stop(): void;
}

/** What a thread, and the code that runs on one, may use of its VM. */
export interface Runtime extends Universe {
  readonly library: JavaClasses & Upcalls;
  /** What new threads run on. */
  readonly interpreter: AbstractInterpreter;
  readonly invocationCounters: InvocationCounters | undefined;
  readonly compiler: Compiler | undefined;
  readonly threads: Threads;
  readonly continuations: Continuations;
  readonly monitors: ObjectSynchronizer;
  readonly waitQueues: WaitQueues;
  readonly gcLocker: GcLocker;
  readonly scheduler: {
    add(thread: JavaThread): void;
    block(thread: JavaThread, deadline: number): void;
    wake(thread: JavaThread): void;
    safepoint(): void;
  };
  halt(status: number): void;
}

/** Turns the methods' invocation counters on. Off, they cost nothing. */
export interface InvocationCounters {
  /** `action` runs once for a method, when it is called for one time more than this. */
  readonly threshold?: number;
  action?(method: Method): void;
}

/** A compiler of hot methods. It has the invocation counters to itself. */
export interface Compiler {
  /** Serves `Trap.counterOverflow`. */
  serve(thread: JavaThread): void;
}

/** A Java thread: a record and a ZeroStack in the arena, and the routines suspended on it. */
export class JavaThread<Machine extends Runtime = Runtime> implements Contender {
  /** Its record, which begins with its stack's. */
  readonly address: Address;
  /** The stack that is running: its own, or that of `continuation`. */
  readonly stack: ZeroStack;
  readonly ownStackBlock: StackBlock;
  /** The innermost of those that are mounted on it. */
  continuation: Continuation | undefined = undefined;
  readonly isUnmounted = false;
  readonly statistics: ThreadStatistics;
  /** Any backend will do, and it may be changed between two traps. */
  interpreter: AbstractInterpreter;
  isDaemon = false;

  /** The youngest is last. Between two of them lie an EntryFrame and Java frames. */
  readonly activations: Activation[] = [];
  /** Whether it goes on in the interpreter, and not in its youngest routine. */
  isInJava = false;
  /** Whether its youngest routine has yet to take its first step. */
  hasFreshRoutine = false;
  /** Its calls from the runtime into Java, the youngest last. An EntryFrame holds the index of its own. */
  readonly callWrappers: JavaCallWrapper[] = [];
  /** An exception from `Thread.stop`, yet to be thrown. */
  asyncException: Ref = 0;
  /** Whether an interrupt came with that exception, and is to go with it. */
  isInterruptedByStop = false;

  /** What the class library keeps for the C code that it has called. It is disposed of with the thread. */
  jniEnvironment: { visitRoots(visit: (ref: Ref) => Ref): void; dispose(): void } | undefined =
    undefined;

  /** For the scheduler. */
  isBlocked = false;
  isSuspended = false;
  deadline = Infinity;
  timerIndex = -1;
  /** The object whose monitor it is waiting to enter, or is waiting on. */
  awaitedMonitor: Handle | undefined = undefined;
  hasPermit = false;
  /** Where it runs, if not on the VM thread. Its stack may be read only after `osThread.stop()`. */
  osThread: RemoteThread | undefined = undefined;
  readonly placement = new Placement();
  /** How many collections have seen its stack since it last ran. */
  collectionsSinceRun = 0;

  /** To notice a class that is its own supertype, and a constant that is its own argument. */
  readonly classesBeingDefined: string[] = [];
  constantNesting = 0;
  isBuildingOutOfMemoryError = false;

  private readonly handles: Handle[] = [];
  private currentStatus = ThreadStatus.new;

  constructor(
    readonly vm: Machine,
    /** Small, and used again after the thread has ended. */
    readonly id: number,
    stackSize: StackSize,
  ) {
    const { arena } = vm;
    this.address = arena.malloc.allocate(ThreadField.size);
    const block = this.address === 0 ? undefined : StackBlock.allocate(arena, stackSize);
    if (!block) {
      if (this.address !== 0) arena.malloc.free(this.address);
      const reason = 'possibly out of memory or process/resource limits reached';
      throw javaLang('OutOfMemoryError', `unable to create native thread: ${reason}`);
    }
    arena.i32.fill(0, this.address, this.address + ThreadField.size);
    arena.i32[this.address + ThreadField.lockId] = id << LockWord.ownerShift;
    this.stack = new ZeroStack(arena, this.address);
    this.ownStackBlock = block;
    block.loadInto(this.address);
    this.interpreter = vm.interpreter;
    this.statistics = new ThreadStatistics(vm.host);
  }

  /** Its own `java.lang.Thread`, or 0. */
  get object(): Ref {
    return this.vm.arena.i32[this.address + ThreadField.carrierObject];
  }

  set object(object: Ref) {
    this.vm.arena.i32[this.address + ThreadField.carrierObject] = this.currentObject = object;
  }

  /** What `Thread.currentThread` gives: its own, or the virtual thread that it carries. */
  get currentObject(): Ref {
    return this.vm.arena.i32[this.address + ThreadField.threadObject];
  }

  set currentObject(object: Ref) {
    this.vm.arena.i32[this.address + ThreadField.threadObject] = object;
  }

  /** Whether a virtual thread is mounted on it. */
  get isCarrying(): boolean {
    return this.currentObject !== this.object;
  }

  /** Who owns the monitors that it enters now: its `id`, or that of a virtual thread. */
  get ownerId(): number {
    return this.vm.arena.i32[this.address + ThreadField.lockId] >> LockWord.ownerShift;
  }

  /** The memory of `stack`. */
  get stackBlock(): StackBlock {
    return this.continuation?.block ?? this.ownStackBlock;
  }

  get name(): string {
    return this.protocol?.nameOf(this.vm, this.object) ?? '';
  }

  get status(): ThreadStatus {
    return this.currentStatus;
  }

  set status(status: ThreadStatus) {
    this.currentStatus = status;
    if (this.vm.threads.measuresContention) this.statistics.setDelay(delayOf(status));
    this.protocol?.setStatus(this.vm, this.object, status);
  }

  private get protocol(): ThreadProtocol | undefined {
    return this.object === 0 ? undefined : this.vm.library.threads;
  }

  /** The method of its youngest frame, if that has one. */
  get topMethod(): Method | undefined {
    const { arena, klasses } = this.vm;
    const frame = this.stack.topFrameAddress;
    const type = arena.i32[frame + FrameField.frameType];
    if (frame === 0 || (type !== FrameType.interpreter && type !== FrameType.shark))
      return undefined;
    return klasses.methodAt(arena.i32[frame + FrameField.method]);
  }

  /** Whether its youngest frame is a native method's. */
  get isInNative(): boolean {
    return !!this.topMethod?.isNative;
  }

  get state(): JavaThreadState {
    if (this.isSuspended || (this.isBlocked && this.status !== ThreadStatus.runnable)) {
      return '_thread_blocked';
    }
    if (this.isInJava) return '_thread_in_Java';
    if (this.isInNative) return '_thread_in_native';
    if (this.hasFreshRoutine && this.stack.topFrameAddress === 0) return '_thread_new';
    return this.isBlocked ? '_thread_blocked' : '_thread_in_vm';
  }

  get isInterrupted(): boolean {
    return !!this.protocol?.interrupted.get(this.vm, this.object);
  }

  set isInterrupted(isInterrupted: boolean) {
    this.protocol?.interrupted.set(this.vm, this.object, +isInterrupted);
  }

  /** Makes it go on in another of the VM's interpreters, from wherever in a method it is. */
  moveTo(interpreter: AbstractInterpreter): void {
    this.osThread?.stop();
    this.interpreter = interpreter;
  }

  /** Keeps a reference valid across yields, until the routine that the scheduler began has ended. */
  handle(ref: Ref): Handle {
    const handle = { ref };
    this.handles.push(handle);
    return handle;
  }

  /** Makes a routine the youngest. It runs before the interpreter does again. */
  begin(routine: Routine<unknown>, handleMark: number = this.handles.length): void {
    this.activations.push({ routine, handleMark });
    this.isInJava = false;
    this.hasFreshRoutine = true;
  }

  get handleMark(): number {
    return this.handles.length;
  }

  /** Drops the handles made since `handleMark` had this value. */
  releaseHandles(handleMark: number): void {
    // Setting the length would call V8's runtime.
    while (this.handles.length > handleMark) this.handles.pop();
  }

  /** Resumes the top frame after its current instruction. */
  continueAfter(): void {
    const { i32 } = this.vm.arena;
    i32[i32[this.address + StackField.topFrame] + FrameField.bcp] += Instruction.units;
  }

  /** Makes room for `words` more words, moving the stack if need be, or throws StackOverflowError. */
  reserveStack(words: number): void {
    const { address } = this;
    const { i32 } = this.vm.arena;
    if (i32[address + StackField.sp] - words * Word.units >= i32[address + StackField.base]) return;
    if (!this.stackBlock.resize(this.stack, words)) throw javaLang('StackOverflowError');
  }

  /** Blocks until `wake`, or until the VM's uptime reaches `deadline`. Callers check their condition again. */
  *block(deadline: number = Infinity): Routine {
    this.vm.scheduler.block(this, deadline);
    yield Suspension.reschedule;
  }

  deadlineIn(millis: number): number {
    return millis === Infinity ? Infinity : this.vm.uptimeMillis + millis;
  }

  /** Harmless if it is not blocked, or blocked for another reason. */
  wake(): void {
    this.vm.scheduler.wake(this);
  }

  noteNotified(): void {
    this.status = ThreadStatus.blockedOnMonitor;
    this.statistics.blockedCount++;
  }

  /** Lets the other threads run. */
  *yieldSlice(): Routine {
    yield Suspension.reschedule;
  }

  /** Blocks until the Host reports a channel ready, or any other wake-up such as an interrupt. */
  awaitHost(channel: number, timeoutMillis: number = Infinity): Routine {
    return this.vm.waitQueues.wait(this, channel, timeoutMillis);
  }

  /** Blocks with a status until `isDone`, an interrupt, or the end of the time. */
  *blockInterruptibly(status: ThreadStatus, timeoutMillis: number, isDone: () => boolean): Routine {
    const deadline = this.deadlineIn(timeoutMillis);
    this.status = status;
    this.statistics.waitedCount++;
    while (!isDone() && !this.isInterrupted) {
      yield* this.block(deadline);
      if (deadline !== Infinity && this.vm.uptimeMillis >= deadline) break;
    }
    this.status = ThreadStatus.runnable;
  }

  /** Clears the interrupt flag and throws InterruptedException, if the flag is set. */
  checkInterrupt(message?: string): void {
    if (!this.isInterrupted) return;
    this.isInterrupted = false;
    throw javaLang('InterruptedException', message);
  }

  /** Updates the references that it holds outside its stack. */
  visitRoots(visit: (ref: Ref) => Ref): void {
    const { i32 } = this.vm.arena;
    for (const field of REFERENCE_FIELDS)
      i32[this.address + field] = visit(i32[this.address + field]);
    for (const wrapper of this.callWrappers) wrapper.exception = visit(wrapper.exception);
    this.asyncException = visit(this.asyncException);
    for (const handle of this.handles) handle.ref = visit(handle.ref);
    this.jniEnvironment?.visitRoots(visit);
  }

  /** Gives back its memory, once it has ended. */
  free(): void {
    const { arena, heap } = this.vm;
    this.jniEnvironment?.dispose();
    heap.retireTlab(this.address);
    this.ownStackBlock.free();
    arena.malloc.free(this.address);
  }
}
