import { quickSubtypeCheck, type Ref } from '@zerospot/arena';
import { Global, ObjectField, StackField, ThreadField } from '@zerospot/arena/constants';
import { bciOf, bcpOf } from '@zerospot/interpreter';
import { Instruction } from '@zerospot/interpreter/constants';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import { resolveClassAt } from '../classes/class-constants.js';
import type { Method } from '../oops/method.js';
import { inJavaTerms, materialize } from '../threads/exceptions.js';
import type { JavaThread } from '../threads/java-thread.js';
import { type Handle, javaLang, JavaThrowable } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';

/** Empties the top frame's expression stack, and forgets any call that it was about to make. */
function discardOperands({ vm, address, stack }: JavaThread): void {
  const { i32 } = vm.arena;
  stack.dropOperands();
  i32[address + ThreadField.callee] = 0;
  i32[address + ThreadField.noticed] = 0;
}

/** Throws, in the top frame, something that runtime code threw (JVMS §2.10). */
export function throwInJava(thread: JavaThread, error: unknown): Routine {
  const thrown = inJavaTerms(error);
  // This cannot wait for the routine's first step: a collection may come between.
  discardOperands(thread);
  return unwind(thread, thrown);
}

/** Throws the asynchronous exception, if the thread is between two instructions. */
export function deliverAsyncException(thread: JavaThread): void {
  if (!thread.isInJava || !thread.stack.topFrame!.isInterpreterFrame()) return;
  const mark = thread.handleMark;
  thread.begin(throwInJava(thread, takeAsyncException(thread)), mark);
}

/** The exception that another thread has thrown in this one, which is then no longer pending. */
export function takeAsyncException(thread: JavaThread): JavaThrowable {
  const exception = thread.handle(thread.asyncException);
  thread.asyncException = 0;
  if (thread.isInterruptedByStop) thread.isInterrupted = thread.isInterruptedByStop = false;
  return new JavaThrowable(exception);
}

/** Why `unwindFrames` stopped, if not at the index of a handler whose class is unresolved. */
const enum Unwound {
  done = -1,
  unbalancedLocks = -2,
}

/** Serves `Trap.athrow`, which seldom needs a routine. */
export function athrow(thread: JavaThread, exception: Ref): Routine | undefined {
  if (thread.asyncException !== 0) return throwInJava(thread, takeAsyncException(thread));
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
        yield* resolveClassAt(thread, method.holder, method.handlers[stop].catchType);
      } catch (failure) {
        exception = yield* materialize(thread, failure);
        next++;
      }
    }
    stop = unwindFrames(thread, exception.ref, next);
  }
}

/**
 * Pops frames until one catches, or an EntryFrame. The top frame's search starts at `first`. It
 * leaves no operands, but for the exception in a frame that catches it.
 */
function unwindFrames(thread: JavaThread, exception: Ref, first: number): number {
  const { vm, address } = thread;
  const { arena, klasses } = vm;
  const { i32 } = arena;
  const thrown = i32[exception + ObjectField.klass];
  i32[address + ThreadField.callee] = i32[address + ThreadField.noticed] = 0;
  for (let frame = i32[address + StackField.topFrame]; ; first = 0) {
    if (i32[frame + FrameField.frameType] === FrameType.entry) {
      thread.stack.dropOperands();
      thread.callWrappers.at(-1)!.exception = exception;
      i32[frame + FrameField.bcp] = Global.callStubCode + Instruction.units;
      return Unwound.done;
    }
    const stackBase = (i32[address + StackField.sp] = i32[frame + FrameField.stackBase]);
    const record = i32[frame + FrameField.method];
    const method = klasses.methodAt(record);
    const { handlers } = method;
    const bci = handlers.length > 0 ? bciOf(arena, record, i32[frame + FrameField.bcp]) : -1;
    for (let index = first; index < handlers.length; index++) {
      const { startPc, endPc, handlerPc, catchType } = handlers[index];
      if (bci < startPc || bci >= endPc) continue;
      if (catchType !== 0) {
        const caught = method.holder.constants.knownClass(catchType);
        if (caught === undefined) return index;
        // The records alone mostly tell, which spares a throw the search for its Klass.
        const answer = quickSubtypeCheck(i32, thrown, caught.address);
        if (answer === 0 || (answer < 0 && !klasses.at(thrown).isSubtypeOf(caught))) continue;
      }
      i32[frame + FrameField.bcp] = bcpOf(arena, record, handlerPc);
      i32[(i32[address + StackField.sp] = stackBase - Word.units)] = exception;
      return Unwound.done;
    }
    const hasMonitors = stackBase <= frame + FrameField.firstMonitor;
    if (hasMonitors && !unlockAll(thread, method)) return Unwound.unbalancedLocks;
    frame = i32[address + StackField.topFrame] = i32[frame + FrameField.nextFrame];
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
    const isHeld = i32[slot] !== 0 && monitors.isOwner(thread, i32[slot]);
    if (isHeld) monitors.exit(thread, i32[slot]);
    if (isHeld !== (slot === first && method.isSynchronized)) isBalanced = false;
    i32[slot] = 0;
  }
  return isBalanced;
}

/** Drops all that a thread is doing, and runs none of its handlers. Classes that it is initialising fail. */
export function abandon(thread: JavaThread): void {
  const { vm, stack } = thread;
  for (; ; thread.continuation.discard()) {
    for (let frame; (frame = stack.topFrame); stack.popFrame()) {
      discardOperands(thread);
      if (frame.isInterpreterFrame()) unlockAll(thread, vm.klasses.methodAt(frame.method));
    }
    if (!thread.continuation) break;
  }
  for (const { routine } of thread.activations.splice(0).reverse()) routine.return(undefined);
  thread.callWrappers.length = 0;
  thread.releaseHandles(0);
}
