import type { Address, Ref } from '@zerospot/arena';
import { LockWord, StackField, ThreadField } from '@zerospot/arena/constants';
import type { AbstractInterpreter } from '@zerospot/interpreter';
import { Instruction } from '@zerospot/interpreter/constants';
import { ZeroStack } from '@zerospot/zero-stack';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { type Handle, javaLang } from '../java-error.js';
import { javaField } from '../oops/java-field.js';
import { type Routine, Suspension } from '../routine.js';
import type { Vm } from '../vm.js';
import { ThreadStatistics } from './thread-statistics.js';
import type { OSThread } from './os-thread.js';
import { Placement } from './placement.js';

/** The values of `Thread.threadStatus`. */
export const enum ThreadStatus {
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

/** What a thread is doing, as the VM sees it. Only one that is in Java can be on an OSThread. */
export type JavaThreadState = `_thread_${'new' | 'in_vm' | 'in_Java' | 'in_native' | 'blocked'}`;

/** What a thread does from its start to its end. */
export type ThreadEntry = (thread: JavaThread) => Routine;

/** A routine that has begun, and how many handles there were before it. */
interface Activation {
  readonly routine: Routine;
  readonly handleMark: number;
}

const INITIAL_STACK_WORDS = 512;
const MINIMUM_STACK_WORDS = 8192;
const MAXIMUM_STACK_WORDS = 2 ** 24;
/** Below the stack's base: room to construct a StackOverflowError. */
const RESERVED_WORDS = 256;

const eetopField = javaField<bigint>('java/lang/Thread', 'eetop');
const statusField = javaField('java/lang/Thread', 'threadStatus');
const nameField = javaField('java/lang/Thread', 'name');
const interruptedField = javaField('java/lang/Thread', 'interrupted');

/** A Java thread: a record and a ZeroStack in the arena, and the routines suspended on it. */
export class JavaThread {
  /** Its record, which begins with its stack's. */
  readonly address: Address;
  readonly stack: ZeroStack;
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
  /** An exception that has unwound to an EntryFrame. */
  pendingException: Ref = 0;
  /** An exception from `Thread.stop`, yet to be thrown. */
  asyncException: Ref = 0;

  /** For the scheduler. */
  isBlocked = false;
  isSuspended = false;
  deadline = Infinity;
  timerIndex = -1;
  /** The object whose monitor it is waiting to enter, or is waiting on. */
  awaitedMonitor: Handle | undefined = undefined;
  hasPermit = false;
  /** Where it runs, if not on the VM thread. Its stack may be read only after `osThread.stop()`. */
  osThread: OSThread | undefined = undefined;
  readonly placement = new Placement();
  /** How many collections have seen its stack since it last ran. */
  collectionsSinceRun = 0;

  /** To notice a class that is its own supertype, and a constant that is its own argument. */
  readonly classesBeingDefined: string[] = [];
  constantNesting = 0;
  isBuildingOutOfMemoryError = false;

  private readonly handles: Handle[] = [];
  private readonly maximumStackWords: number;
  private stackBlock: Address;
  private reservedWords = RESERVED_WORDS;

  /** @param stackBytes The most that its stack may grow to; 0 for the VM's default. */
  constructor(
    readonly vm: Vm,
    /** Small, and used again after the thread has ended. */
    readonly id: number,
    stackBytes: number,
  ) {
    const { arena } = vm;
    const words = Math.floor((stackBytes || vm.flags.stackBytes) / 8);
    this.maximumStackWords = Math.min(Math.max(words, MINIMUM_STACK_WORDS), MAXIMUM_STACK_WORDS);
    this.address = arena.malloc.allocate(ThreadField.size);
    this.stackBlock = this.address && arena.malloc.allocate(INITIAL_STACK_WORDS * Word.units);
    if (this.stackBlock === 0) {
      if (this.address !== 0) arena.malloc.free(this.address);
      const reason = 'possibly out of memory or process/resource limits reached';
      throw javaLang('OutOfMemoryError', `unable to create native thread: ${reason}`);
    }
    arena.i32.fill(0, this.address, this.address + ThreadField.size);
    arena.i32[this.address + ThreadField.lockId] = id << LockWord.ownerShift;
    this.stack = new ZeroStack(arena, this.address);
    this.stack.setUp(this.stackBlock, INITIAL_STACK_WORDS);
    this.setReservedZone(false);
    this.interpreter = vm.interpreter;
    this.statistics = new ThreadStatistics(vm.host);
  }

  /** The id of the JavaThread behind a `java.lang.Thread`: 0 unless it is alive. */
  static idOf(vm: Vm, threadObject: Ref): number {
    return Number(eetopField.get(vm, threadObject));
  }

  /** Its `java.lang.Thread`. */
  get object(): Ref {
    return this.vm.arena.i32[this.address + ThreadField.threadObject];
  }

  get name(): string {
    const { vm, object } = this;
    return (object !== 0 && vm.strings.readOrUndefined(nameField.get(vm, object))) || '';
  }

  get status(): ThreadStatus {
    return this.object === 0 ? ThreadStatus.new : statusField.get(this.vm, this.object);
  }

  set status(status: ThreadStatus) {
    if (this.object !== 0) statusField.set(this.vm, this.object, status);
  }

  get state(): JavaThreadState {
    if (this.isSuspended || (this.isBlocked && this.status !== ThreadStatus.runnable)) {
      return '_thread_blocked';
    }
    if (this.isInJava) return '_thread_in_Java';
    const frame = this.stack.topFrame;
    if (frame === undefined) return this.hasFreshRoutine ? '_thread_new' : '_thread_in_vm';
    if (frame.isInterpreterFrame() && this.vm.klasses.methodAt(frame.method).isNative) {
      return '_thread_in_native';
    }
    return this.isBlocked ? '_thread_blocked' : '_thread_in_vm';
  }

  get isInterrupted(): boolean {
    return interruptedField.get(this.vm, this.object) !== 0;
  }

  set isInterrupted(isInterrupted: boolean) {
    interruptedField.set(this.vm, this.object, +isInterrupted);
  }

  /** Makes it go on in another of the VM's interpreters, from wherever in a method it is. */
  moveTo(interpreter: AbstractInterpreter): void {
    this.osThread?.stop();
    this.interpreter = interpreter;
  }

  /** Ties it to its `java.lang.Thread`, which is alive from now on. */
  prepare(threadObject: Ref): void {
    this.vm.arena.i32[this.address + ThreadField.threadObject] = threadObject;
    eetopField.set(this.vm, threadObject, BigInt(this.id));
  }

  /** From now on its `java.lang.Thread` is dead. */
  markTerminated(): void {
    this.status = ThreadStatus.terminated;
    eetopField.set(this.vm, this.object, 0n);
  }

  /** Keeps a reference valid across yields, until the routine that the scheduler began has ended. */
  handle(ref: Ref): Handle {
    const handle = { ref };
    this.handles.push(handle);
    return handle;
  }

  /** Makes a routine the youngest. It runs before the interpreter does again. */
  begin(routine: Routine, handleMark: number = this.handles.length): void {
    this.activations.push({ routine, handleMark });
    this.isInJava = false;
    this.hasFreshRoutine = true;
  }

  get handleMark(): number {
    return this.handles.length;
  }

  /** Drops the handles made since `handleMark` had this value. */
  releaseHandles(handleMark: number): void {
    if (this.handles.length > handleMark) this.handles.length = handleMark;
  }

  /** Resumes the top frame after its current instruction. */
  continueAfter(): void {
    const { i32 } = this.vm.arena;
    i32[i32[this.address + StackField.topFrame] + FrameField.bcp] += Instruction.units;
  }

  /** Makes room for `words` more words, moving the stack if need be, or throws StackOverflowError. */
  reserveStack(words: number): void {
    const { stack, vm } = this;
    if (stack.sp - words * Word.units >= stack.base) return;
    const needed = stack.usedWords + words + this.reservedWords;
    const size = Math.min(2 ** Math.ceil(Math.log2(needed)), this.maximumStackWords);
    const block = needed > size ? 0 : vm.arena.malloc.allocate(size * Word.units);
    if (block === 0) throw javaLang('StackOverflowError');
    stack.moveTo(block, size);
    vm.arena.malloc.free(this.stackBlock);
    this.stackBlock = block;
    this.setReservedZone(this.isReservedZoneOpen);
  }

  get isReservedZoneOpen(): boolean {
    return this.reservedWords === 0;
  }

  setReservedZone(isOpen: boolean): void {
    this.reservedWords = isOpen ? 0 : RESERVED_WORDS;
    this.stack.base = this.stackBlock + this.reservedWords * Word.units;
  }

  /** Blocks until `wake` or a deadline of the scheduler's. Callers check their condition again. */
  *block(deadline: number = Infinity): Routine {
    this.vm.scheduler.block(this, deadline);
    yield Suspension.reschedule;
  }

  /** Harmless if it is not blocked, or blocked for another reason. */
  wake(): void {
    this.vm.scheduler.wake(this);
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
    const { scheduler } = this.vm;
    const deadline = scheduler.deadlineIn(timeoutMillis);
    this.status = status;
    this.statistics.waitedCount++;
    while (!isDone() && !this.isInterrupted) {
      yield* this.block(deadline);
      if (deadline !== Infinity && scheduler.now() >= deadline) break;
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
    this.vm.arena.i32[this.address + ThreadField.threadObject] = visit(this.object);
    this.pendingException = visit(this.pendingException);
    this.asyncException = visit(this.asyncException);
    for (const handle of this.handles) handle.ref = visit(handle.ref);
  }

  /** Gives back its memory, once it has ended. */
  free(): void {
    const { arena, heap } = this.vm;
    heap.retireTlab(this.address);
    arena.malloc.free(this.stackBlock);
    arena.malloc.free(this.address);
  }
}
