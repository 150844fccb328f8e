import { ArenaExhaustedError, type Ref } from '@zerospot/arena';
import { asLinkageError } from '../oops/class-definition.js';
import type { Universe } from '../oops/universe.js';
import {
  type Handle,
  HeapExhausted,
  JavaError,
  javaLang,
  JavaThrowable,
  VmError,
} from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import type { JavaThread } from './java-thread.js';

/** How V8 and Node refuse a string, a buffer or a table that is too large for them. */
const TOO_LARGE =
  /^(Invalid string length|Cannot create a string longer|Array buffer allocation failed|(Map|Set) maximum size)/;

/** What Java sees of something that runtime code threw. A fault of the VM itself is thrown on. */
export function inJavaTerms(error: unknown): JavaError | JavaThrowable {
  if (error instanceof JavaError || error instanceof JavaThrowable) return error;
  if (error instanceof ArenaExhaustedError) return javaLang('OutOfMemoryError', 'Metaspace');
  if (error instanceof RangeError && error.message.includes('call stack')) {
    return javaLang('StackOverflowError');
  }
  if (error instanceof Error && TOO_LARGE.test(error.message)) {
    return javaLang('OutOfMemoryError', `Requested size exceeds VM limit: ${error.message}`);
  }
  const linkageError = asLinkageError(error, undefined);
  if (linkageError instanceof JavaError) return linkageError;
  throw error;
}

/** Whether something caught by runtime code is a Java exception of a boot class, or of a subclass. */
export function isThrown(vm: Universe, error: unknown, className: string): boolean {
  const thrown = inJavaTerms(error);
  const klass =
    thrown instanceof JavaError
      ? vm.dictionary.bootClass(thrown.className)
      : vm.objects.klassOf(thrown.exception.ref);
  return klass.isSubtypeOf(vm.dictionary.bootClass(className));
}

/** An exception's class and message, found without running Java code. */
export function describeThrowable(vm: Universe, exception: Ref): string {
  const detail = vm.strings.readOrUndefined(vm.library.throwableMessage.get(vm, exception));
  return vm.objects.klassOf(exception).externalName + (detail ? `: ${detail}` : '');
}

function* construct(thread: JavaThread, { className, message, cause }: JavaError): Routine<Handle> {
  const { vm } = thread;
  const exception = yield* vm.library.newThrowable(
    thread,
    vm.dictionary.bootClass(className),
    message,
  );
  if (cause) vm.library.throwableCause.set(vm, exception.ref, cause.ref);
  return exception;
}

function* constructInReservedZone(thread: JavaThread, error: JavaError): Routine<Handle> {
  thread.vm.library.threads?.onStackOverflow?.(thread);
  thread.stackBlock.setReservedZone(thread.stack, true);
  try {
    return yield* construct(thread, error);
  } finally {
    thread.stackBlock.setReservedZone(thread.stack, false);
  }
}

/** The exception object for something caught by runtime code, or for what building it threw. */
export function* materialize(thread: JavaThread, error: unknown): Routine<Handle> {
  const { vm } = thread;
  for (let thrown = inJavaTerms(error); ;) {
    if (thrown instanceof JavaThrowable) return thrown.exception;
    const isOverflow = thrown.className === 'java/lang/StackOverflowError';
    const isOutOfMemory = thrown.className === 'java/lang/OutOfMemoryError';
    // As in HotSpot, a thread that cannot be started does not end the VM.
    const isFatal = isOutOfMemory && !thrown.message?.includes('native thread');
    if (isFatal && vm.flags.exitOnOutOfMemoryError) {
      vm.host.print(`Terminating due to java.lang.OutOfMemoryError: ${thrown.message}\n`);
      vm.halt(3);
      yield* thread.block();
    }
    // There is no room to report that there is no room.
    if (thread.isBuildingOutOfMemoryError || (isOverflow && thread.stackBlock.isReservedZoneOpen)) {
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
