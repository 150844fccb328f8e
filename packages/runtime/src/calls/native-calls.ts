import type { Address } from '@zerospot/arena';
import { BasicType, MethodField, StackField } from '@zerospot/arena/constants';
import { type JavaValue, narrow, pushValue } from '@zerospot/interpreter';
import { InterpreterFrame } from '@zerospot/zero-stack';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { HeapExhausted, javaLang } from '../java-error.js';
import { retryAfterCollection } from '../memory/collection.js';
import type { Method } from '../oops/method.js';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Intrinsic, NativeFunction, NativeResult } from './natives.js';

/** A frame's header, a monitor, and the result. */
const NATIVE_FRAME_WORDS = 10;

/** The binding of a method. Only the JDK's own classes have any: there is no JNI. */
export function findBinding({
  holder,
  name,
  descriptor,
}: Method): NativeFunction | Intrinsic | undefined {
  return holder.isPrivileged ? holder.vm.natives.find(holder.name, name, descriptor) : undefined;
}

function bind(method: Method): NativeFunction {
  const binding = findBinding(method);
  const native = typeof binding === 'object' ? binding.fallback : binding;
  if (!native) throw javaLang('UnsatisfiedLinkError', `'${method.externalName}'`);
  return (method.native = native);
}

/** Calls the native whose frame is on top, with the arguments that lie there now. */
function invoke(thread: JavaThread, method: Method): ReturnType<NativeFunction> {
  const { i32, i64, f32, f64 } = thread.vm.arena;
  const native = (method.native ?? bind(method)) as (...values: unknown[]) => NativeResult;
  const types = method.parameterTypes;
  const values: unknown[] = [thread];
  let slot: Address = i32[i32[thread.address + StackField.topFrame] + FrameField.locals];
  for (let index = 0; index < types.length; index++) {
    const type = types[index];
    if (type === BasicType.long) values.push(i64[(slot -= Word.units) >> 1]);
    else if (type === BasicType.double) values.push(f64[(slot -= Word.units) >> 1]);
    else if (type === BasicType.float) values.push(f32[slot]);
    else values.push(type === BasicType.boolean ? i32[slot] !== 0 : i32[slot]);
    slot -= Word.units;
  }
  return native(...values);
}

/** Pops the top frame, gives its caller the result, and goes on after the call. */
export function returnFromFrame(thread: JavaThread, type: BasicType, result: NativeResult): void {
  const { stack } = thread;
  stack.popFrame();
  if (type <= BasicType.int && type !== BasicType.float && type !== BasicType.double) {
    stack.push(narrow(type, +(result as number | boolean)));
  } else if (type !== BasicType.void) {
    pushValue(stack, type, result as JavaValue);
  }
  thread.continueAfter();
}

function* finish(
  thread: JavaThread,
  type: BasicType,
  outcome: ReturnType<NativeFunction>,
): Routine {
  returnFromFrame(thread, type, typeof outcome === 'object' ? yield* outcome : outcome);
}

function* callSynchronized(thread: JavaThread, method: Method, frame: InterpreterFrame): Routine {
  const { monitors } = thread.vm;
  const lock = thread.handle(method.isStatic ? method.holder.mirror : frame.local(0));
  // If the native throws, unwinding finds the object in the frame and unlocks it.
  frame.addMonitor(lock.ref);
  yield* monitors.enter(thread, lock.ref);
  const outcome = invoke(thread, method);
  const result = typeof outcome === 'object' ? yield* outcome : outcome;
  monitors.exit(thread, lock.ref);
  returnFromFrame(thread, method.resultType, result);
}

/** Serves `Trap.native`. A native has a frame, as in Zero, so that stack walks see it. */
export function callNative(thread: JavaThread, record: Address): Routine | undefined {
  const { vm } = thread;
  const method = vm.klasses.methodAt(record);
  const type: BasicType = vm.arena.i32[record + MethodField.resultType];
  thread.reserveStack(NATIVE_FRAME_WORDS);
  const frame = InterpreterFrame.build(thread.stack, record);
  if (method.isSynchronized) return callSynchronized(thread, method, frame);
  let outcome: ReturnType<NativeFunction>;
  try {
    outcome = invoke(thread, method);
  } catch (error) {
    if (!(error instanceof HeapExhausted)) throw error;
    outcome = retryAfterCollection(vm, error, () => invoke(thread, method));
  }
  if (typeof outcome === 'object') return finish(thread, type, outcome);
  returnFromFrame(thread, type, outcome);
  return undefined;
}
