import { ArenaExhaustedError, type Ref } from '@zerospot/arena';
import { Global, ThreadField } from '@zerospot/arena/constants';
import { bcpOf } from '@zerospot/interpreter';
import { Instruction } from '@zerospot/interpreter/constants';
import { FakeStubFrame } from '@zerospot/zero-stack';
import { EntryFrameField, FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import { JavaCalls } from '../calls/java-calls.js';
import { asLinkageError } from '../classes/class-definition.js';
import {
  type Handle,
  HeapExhausted,
  JavaError,
  javaLang,
  JavaThrowable,
  VmError,
} from '../java-error.js';
import { javaField } from '../oops/java-field.js';
import type { Method } from '../oops/method.js';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Vm } from '../vm.js';

const detailMessageField = javaField('java/lang/Throwable', 'detailMessage');
const causeField = javaField('java/lang/Throwable', 'cause');

/** What Java sees of something that runtime code threw. A fault of the VM itself is thrown on. */
function inJavaTerms(error: unknown): JavaError | JavaThrowable {
  if (error instanceof JavaError || error instanceof JavaThrowable) return error;
  if (error instanceof ArenaExhaustedError) return javaLang('OutOfMemoryError', 'Metaspace');
  if (error instanceof RangeError && error.message.includes('call stack')) {
    return javaLang('StackOverflowError');
  }
  const linkageError = asLinkageError(error, undefined);
  if (linkageError instanceof JavaError) return linkageError;
  throw error;
}

/** Whether something caught by runtime code is a Java exception of a boot class, or of a subclass. */
export function isThrown(vm: Vm, error: unknown, className: string): boolean {
  const thrown = inJavaTerms(error);
  const klass =
    thrown instanceof JavaError
      ? vm.dictionary.bootClass(thrown.className)
      : vm.objects.klassOf(thrown.exception.ref);
  return klass.isSubtypeOf(vm.dictionary.bootClass(className));
}

/** An exception's class and message, found without running Java code. */
export function describeThrowable(vm: Vm, exception: Ref): string {
  const detail = vm.strings.readOrUndefined(detailMessageField.get(vm, exception));
  return vm.objects.klassOf(exception).externalName + (detail ? `: ${detail}` : '');
}

function* construct(thread: JavaThread, { className, message, cause }: JavaError): Routine<Handle> {
  const { vm } = thread;
  const exception = yield* message === undefined
    ? JavaCalls.construct(thread, className, '()V')
    : JavaCalls.construct(thread, className, '(Ljava/lang/String;)V', [vm.strings.create(message)]);
  if (cause) causeField.set(vm, exception.ref, cause.ref);
  return exception;
}

function* constructInReservedZone(thread: JavaThread, error: JavaError): Routine<Handle> {
  thread.setReservedZone(true);
  FakeStubFrame.build(thread.stack);
  try {
    return yield* construct(thread, error);
  } finally {
    thread.stack.popFrame();
    thread.setReservedZone(false);
  }
}

/** The exception object for something caught by runtime code, or for what building it threw. */
export function* materialize(thread: JavaThread, error: unknown): Routine<Handle> {
  const { vm } = thread;
  for (let thrown = inJavaTerms(error); ;) {
    if (thrown instanceof JavaThrowable) return thrown.exception;
    const isOverflow = thrown.className === 'java/lang/StackOverflowError';
    const isOutOfMemory = thrown.className === 'java/lang/OutOfMemoryError';
    // There is no room to report that there is no room.
    if (thread.isBuildingOutOfMemoryError || (isOverflow && thread.isReservedZoneOpen)) {
      return preallocatedError(thread);
    }
    thread.isBuildingOutOfMemoryError = isOutOfMemory;
    try {
      return yield* (isOverflow ? constructInReservedZone : construct)(thread, thrown);
    } catch (next) {
      thrown = inJavaTerms(next);
      if (isOutOfMemory) return preallocatedError(thread);
      if (next instanceof HeapExhausted) vm.heap.collectionRequested = true;
    } finally {
      thread.isBuildingOutOfMemoryError = false;
    }
  }
}

function preallocatedError(thread: JavaThread): Handle {
  const { arena, roots } = thread.vm;
  const error = arena.i32[roots.outOfMemoryError];
  if (error === 0) throw new VmError('the heap is too small for the VM to start');
  return thread.handle(error);
}

/** Empties the top frame's expression stack, and forgets any call that it was about to make. */
function discardOperands({ vm, address, stack }: JavaThread): void {
  const { i32 } = vm.arena;
  const frame = stack.topFrameAddress;
  const isEntry = i32[frame + FrameField.frameType] === FrameType.entry;
  stack.sp = isEntry ? frame + EntryFrameField.last : i32[frame + FrameField.stackBase];
  i32[address + ThreadField.callee] = 0;
  i32[address + ThreadField.noticed] = 0;
}

/** Throws, in the top frame, something that runtime code threw (JVMS §2.10). */
export function throwInJava(thread: JavaThread, error: unknown): Routine {
  // This cannot wait for the routine's first step: a collection may come between.
  discardOperands(thread);
  return unwind(thread, error);
}

/** Throws the exception of `Thread.stop`, if the thread is between two instructions. */
export function deliverAsyncException(thread: JavaThread): void {
  if (!thread.isInJava || !thread.stack.topFrame!.isInterpreterFrame()) return;
  const mark = thread.handleMark;
  thread.begin(throwInJava(thread, takeAsyncException(thread)), mark);
}

function takeAsyncException(thread: JavaThread): JavaThrowable {
  const exception = thread.handle(thread.asyncException);
  thread.asyncException = 0;
  thread.isInterrupted = false;
  return new JavaThrowable(exception);
}

/** Why `unwindFrames` stopped, if not at the index of a handler whose class is unresolved. */
const enum Unwound {
  done = -1,
  unbalancedLocks = -2,
}

/** Serves `Trap.athrow`, which seldom needs a routine. */
export function athrow(thread: JavaThread, exception: Ref): Routine | undefined {
  if (thread.asyncException !== 0) return throwInJava(thread, undefined);
  discardOperands(thread);
  const stop = unwindFrames(thread, exception, 0);
  return stop === Unwound.done
    ? undefined
    : finishUnwinding(thread, thread.handle(exception), stop);
}

function* unwind(thread: JavaThread, error: unknown): Routine {
  if (thread.asyncException !== 0) error = takeAsyncException(thread);
  const exception =
    error instanceof JavaThrowable ? error.exception : yield* materialize(thread, error);
  yield* finishUnwinding(thread, exception, unwindFrames(thread, exception.ref, 0));
}

/** Does the steps that may call Java. An exception from one takes the place of the first. */
function* finishUnwinding(thread: JavaThread, exception: Handle, stop: number): Routine {
  const { vm, stack } = thread;
  while (stop !== Unwound.done) {
    let next = stop;
    if (stop === Unwound.unbalancedLocks) {
      exception = yield* materialize(thread, javaLang('IllegalMonitorStateException'));
      stack.popFrame();
      discardOperands(thread);
      next = 0;
    } else {
      const method = vm.klasses.methodAt(vm.arena.i32[stack.topFrameAddress + FrameField.method]);
      try {
        yield* method.holder.constants.resolveClass(thread, method.handlers[stop].catchType);
      } catch (failure) {
        exception = yield* materialize(thread, failure);
        next++;
      }
    }
    stop = unwindFrames(thread, exception.ref, next);
  }
}

/** Pops frames until one catches, or an EntryFrame. The top frame's search starts at `first`. */
function unwindFrames(thread: JavaThread, exception: Ref, first: number): number {
  const { vm, stack } = thread;
  const { i32 } = vm.arena;
  for (; ; first = 0) {
    const frame = stack.topFrameAddress;
    if (i32[frame + FrameField.frameType] === FrameType.entry) {
      thread.pendingException = exception;
      i32[frame + FrameField.bcp] = Global.callStubCode + Instruction.units;
      return Unwound.done;
    }
    const method = vm.klasses.methodAt(i32[frame + FrameField.method]);
    const { handlers } = method;
    const bci = handlers.length > 0 ? method.bciAt(i32[frame + FrameField.bcp]) : -1;
    for (let index = first; index < handlers.length; index++) {
      const { startPc, endPc, handlerPc, catchType } = handlers[index];
      if (bci < startPc || bci >= endPc) continue;
      if (catchType !== 0) {
        const caught = method.holder.constants.knownClass(catchType);
        if (caught === undefined) return index;
        if (!vm.objects.isInstance(exception, caught)) continue;
      }
      i32[frame + FrameField.bcp] = bcpOf(vm.arena, method.address, handlerPc);
      stack.push(exception);
      return Unwound.done;
    }
    if (!unlockAll(thread, method)) return Unwound.unbalancedLocks;
    stack.popFrame();
    discardOperands(thread);
  }
}

/** Releases the top frame's monitors. False if it breaks structured locking (JVMS §2.11.10). */
function unlockAll(thread: JavaThread, method: Method): boolean {
  const { arena, monitors } = thread.vm;
  const { i32 } = arena;
  const frame = thread.stack.topFrameAddress;
  const first = frame + FrameField.firstMonitor;
  let isBalanced = true;
  for (let slot = i32[frame + FrameField.stackBase]; slot <= first; slot += Word.units) {
    const isHeld = i32[slot] !== 0 && monitors.ownerOf(i32[slot]) === thread.id;
    if (isHeld) monitors.exit(thread, i32[slot]);
    if (isHeld !== (slot === first && method.isSynchronized)) isBalanced = false;
    i32[slot] = 0;
  }
  return isBalanced;
}
