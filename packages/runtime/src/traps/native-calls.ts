import type { Address, Arena, Ref } from '@zerospot/arena';
import { BasicType, MethodField, StackField, ThreadField } from '@zerospot/arena/constants';
import { type JavaValue, narrow, wordsOf } from '@zerospot/interpreter';
import { Instruction } from '@zerospot/interpreter/constants';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import { retryAfterCollection } from '../memory/collection.js';
import type { Method } from '../oops/method.js';
import type { NativeFunction, NativeResult } from '../oops/native-lookup.js';
import type { JavaThread } from '../threads/java-thread.js';
import { HeapExhausted, JavaError, javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { enterWithoutFrame } from './declined-kinds.js';
import { takeAsyncException } from './unwinding.js';

/** A frame's header, a monitor, and the result. */
const NATIVE_FRAME_WORDS = 10;

function bind({ vm }: JavaThread, method: Method): NativeFunction {
  const { binding } = method;
  const native =
    typeof binding === 'function'
      ? binding
      : (binding?.fallback ?? vm.library.findNative?.(method));
  if (!native) throw javaLang('UnsatisfiedLinkError', `'${method.externalName}'`);
  return (method.native = native);
}

/** The argument whose first word is at `slot`. */
function argumentAt(arena: Arena, slot: Address, type: BasicType): JavaValue | boolean {
  if (type === BasicType.object || type === BasicType.int) return arena.i32[slot];
  if (type === BasicType.long) return arena.i64[(slot - Word.units) >> 1];
  if (type === BasicType.double) return arena.f64[(slot - Word.units) >> 1];
  if (type === BasicType.float) return arena.f32[slot];
  return type === BasicType.boolean ? arena.i32[slot] !== 0 : arena.i32[slot];
}

/** Calls the native whose frame is on top, with the arguments that lie there now. */
function invoke(thread: JavaThread, method: Method): ReturnType<NativeFunction> {
  const { i32 } = thread.vm.arena;
  return invokeAt(
    thread,
    method,
    i32[i32[thread.address + StackField.topFrame] + FrameField.locals],
  );
}

/** @param slot The word of the first argument. */
function invokeAt(thread: JavaThread, method: Method, slot: Address): ReturnType<NativeFunction> {
  const { arena } = thread.vm;
  const native = (method.native ?? bind(thread, method)) as (...values: unknown[]) => NativeResult;
  const types = method.parameterTypes;
  // Most have few arguments, and spreading an array costs more than many a native does.
  if (types.length === 0 || method.readsOwnArguments) return native(thread);
  const first = argumentAt(arena, slot, types[0]);
  if (types.length === 1) return native(thread, first);
  slot -= wordsOf(types[0]) * Word.units;
  const second = argumentAt(arena, slot, types[1]);
  if (types.length === 2) return native(thread, first, second);
  slot -= wordsOf(types[1]) * Word.units;
  const third = argumentAt(arena, slot, types[2]);
  if (types.length === 3) return native(thread, first, second, third);
  slot -= wordsOf(types[2]) * Word.units;
  const fourth = argumentAt(arena, slot, types[3]);
  if (types.length === 4) return native(thread, first, second, third, fourth);
  const values: unknown[] = [thread, first, second, third, fourth];
  for (let index = 4; index < types.length; index++) {
    slot -= wordsOf(types[index - 1]) * Word.units;
    values.push(argumentAt(arena, slot, types[index]));
  }
  return native(...values);
}

function storeResult(arena: Arena, slot: Address, type: BasicType, result: NativeResult): void {
  if (type === BasicType.object || type === BasicType.int) arena.i32[slot] = result as number;
  else if (type === BasicType.long) arena.i64[slot >> 1] = result as bigint;
  else if (type === BasicType.double) arena.f64[slot >> 1] = result as number;
  else if (type === BasicType.float) arena.f32[slot] = result as number;
  else arena.i32[slot] = narrow(type, +(result as number | boolean));
}

/**
 * For compiled code: calls a native that needs no frame, with the arguments that lie at the base of
 * the stack, and leaves the result there. False if it throws, for the caller to repeat it in full.
 */
export function callLeafNative(thread: JavaThread, method: Method): boolean {
  const { arena } = thread.vm;
  const base = arena.i32[thread.address + StackField.base];
  const type: BasicType = arena.i32[method.address + MethodField.resultType];
  const first = base + arena.i32[method.address + MethodField.parameterUnits] - Word.units;
  try {
    const result = invokeAt(thread, method, first);
    if (typeof result === 'object') return false;
    if (type !== BasicType.void) storeResult(arena, base, type, result);
    return true;
  } catch (error) {
    if (error instanceof JavaError) return false;
    throw error;
  }
}

/** Pops the top frame, which is a method's, gives its caller the result, and goes on after the call. */
export function returnFromFrame(thread: JavaThread, type: BasicType, result: NativeResult): void {
  const { vm, address } = thread;
  const { arena } = vm;
  const { i32 } = arena;
  // As `popFrame` and `push` do, less their checks: the result takes less room than the frame did.
  const frame = i32[address + StackField.topFrame];
  const caller = i32[frame + FrameField.nextFrame];
  const sp = i32[frame + FrameField.locals] + (1 - wordsOf(type)) * Word.units;
  if (type !== BasicType.void) storeResult(arena, sp, type, result);
  i32[address + StackField.sp] = sp;
  i32[address + StackField.topFrame] = caller;
  i32[caller + FrameField.bcp] += Instruction.units;
}

function returnFromNative(
  thread: JavaThread,
  method: Method,
  type: BasicType,
  result: NativeResult,
): void {
  if (method.isSynchronized) {
    const { arena, monitors } = thread.vm;
    monitors.exit(thread, arena.i32[thread.stack.topFrameAddress + FrameField.firstMonitor]);
  }
  returnFromFrame(thread, type, result);
}

function* finish(thread: JavaThread, method: Method, routine: Routine<NativeResult>): Routine {
  const result = yield* routine;
  if (thread.asyncException !== 0) throw takeAsyncException(thread);
  returnFromNative(thread, method, method.resultType, result);
}

function* lockAndInvoke(thread: JavaThread, method: Method, lock: Ref): Routine<NativeResult> {
  yield* thread.vm.monitors.enter(thread, lock);
  const outcome = invoke(thread, method);
  return typeof outcome === 'object' ? yield* outcome : outcome;
}

/** As `InterpreterFrame.push`, less its checks: the room has been reserved. */
function pushNativeFrame(i32: Int32Array, stack: Address, method: Address): Address {
  const locals = i32[stack + StackField.sp] + i32[method + MethodField.parameterUnits] - Word.units;
  const frame = locals - i32[method + MethodField.localUnits];
  i32[frame + FrameField.nextFrame] = i32[stack + StackField.topFrame];
  i32[frame + FrameField.frameType] = FrameType.interpreter;
  i32[frame + FrameField.method] = method;
  i32[frame + FrameField.bcp] = i32[method + MethodField.code];
  i32[frame + FrameField.locals] = locals;
  i32[stack + StackField.sp] = i32[frame + FrameField.stackBase] = frame + FrameField.stackBase;
  return (i32[stack + StackField.topFrame] = frame);
}

/** Serves `Trap.native`. A native has a frame, as in Zero, so that stack walks see it. */
export function callNative(thread: JavaThread): Routine | undefined {
  const { vm, stack, address } = thread;
  const { i32 } = vm.arena;
  const record = i32[address + ThreadField.callee];
  i32[address + ThreadField.callee] = 0;
  const method = vm.klasses.methodAt(record);
  if (!method.native && enterWithoutFrame(thread, method)) return undefined;
  const type: BasicType = i32[record + MethodField.resultType];
  thread.reserveStack(NATIVE_FRAME_WORDS);
  const frame = pushNativeFrame(i32, address, record);
  const { isSynchronized } = method;
  if (isSynchronized) {
    const lock = i32[record + MethodField.staticLock] || i32[i32[frame + FrameField.locals]];
    // It becomes the frame's first monitor, where unwinding finds it if the native throws.
    stack.push(lock);
    i32[frame + FrameField.stackBase] = stack.sp;
    if (!vm.monitors.tryEnter(thread, lock))
      return finish(thread, method, lockAndInvoke(thread, method, lock));
  }
  let outcome: ReturnType<NativeFunction>;
  try {
    outcome = invokeAt(thread, method, i32[frame + FrameField.locals]);
  } catch (error) {
    if (!(error instanceof HeapExhausted)) throw error;
    outcome = invokeAfterCollection(thread, method, error);
  }
  if (typeof outcome === 'object') return finish(thread, method, outcome);
  // One that has mounted or unmounted a continuation returns when its stack is next run.
  if (i32[address + StackField.topFrame] !== frame) return undefined;
  if (isSynchronized) returnFromNative(thread, method, type, outcome);
  else returnFromFrame(thread, type, outcome);
  return undefined;
}

/** Apart from `callNative`, whose variables would otherwise be copied to the heap for a closure. */
function invokeAfterCollection(
  thread: JavaThread,
  method: Method,
  failure: HeapExhausted,
): ReturnType<NativeFunction> {
  const { vm } = thread;
  const retry = (): ReturnType<NativeFunction> =>
    retryAfterCollection(vm, failure, () => invoke(thread, method));
  function* retryOnceUnlocked(): Routine<NativeResult> {
    yield* vm.gcLocker.stall(thread);
    const outcome = retry();
    return typeof outcome === 'object' ? yield* outcome : outcome;
  }
  return vm.gcLocker.mustStall(thread) ? retryOnceUnlocked() : retry();
}
