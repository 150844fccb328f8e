import type { Address, Ref } from '@zerospot/arena';
import { BasicType, Global, MethodField } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { FakeStubFrame } from '@zerospot/zero-stack';
import { EntryFrameField, FrameField, FrameType } from '@zerospot/zero-stack/constants';
import type { Method } from '../oops/method.js';
import { type Handle, JavaThrowable } from '../utilities/java-error.js';
import { type Routine, Suspension } from '../utilities/routine.js';
import type { JavaThread } from './java-thread.js';

/** A raw reference is safe here too: the call takes it before anything can yield. */
export type JavaArgument = JavaValue | boolean | Handle;

/** The runtime's side of one call into Java, for as long as its EntryFrame is on the stack. */
export interface JavaCallWrapper {
  /** Its result type tells the collector what the EntryFrame holds after the return. */
  readonly method: Method;
  /** What has unwound to the EntryFrame, or 0. */
  exception: Ref;
}

/** A FakeStubFrame and an EntryFrame, with room to spare. */
const ENTRY_WORDS = 8;

/** The value that Java gets for an argument. */
export function argumentValue(argument: JavaArgument): JavaValue {
  if (typeof argument === 'object') return argument.ref;
  return typeof argument === 'boolean' ? +argument : argument;
}

/** Whether the stack is empty, or this frame is a native's: one whose method has no code. */
function isCallersFrame(i32: Int32Array, frame: Address): boolean {
  return (
    frame === 0 ||
    (i32[frame + FrameField.frameType] === FrameType.interpreter &&
      i32[i32[frame + FrameField.method] + MethodField.code] === 0)
  );
}

/**
 * Builds an EntryFrame, and waits until the interpreter has returned to it.
 *
 * A native that calls Java has a frame. The code that serves any other trap has none, so a
 * FakeStubFrame stands for it: the stack then shows that the frame below did not make this call.
 */
export function* callJava<Result extends JavaValue = number>(
  thread: JavaThread,
  method: Method,
  values: readonly JavaArgument[],
): Routine<Result> {
  const { stack, callWrappers } = thread;
  const { address, parameterTypes, resultType } = method;
  thread.reserveStack(ENTRY_WORDS + 2 * values.length);
  const lacksFrame = !isCallersFrame(thread.vm.arena.i32, stack.topFrameAddress);
  if (lacksFrame) FakeStubFrame.build(stack);
  const index = callWrappers.push({ method, exception: 0 }) - 1;
  thread.interpreter.callStub(stack, index, address, parameterTypes, values.map(argumentValue));
  yield Suspension.call;
  const { exception } = callWrappers.pop()!;
  const result = thread.interpreter.resultHandler(stack, exception ? BasicType.void : resultType);
  if (lacksFrame) stack.popFrame();
  if (exception !== 0) throw new JavaThrowable(thread.handle(exception));
  return result as Result;
}

/** The type of what lies in an EntryFrame: void until its call has returned. */
export function resultTypeIn({ vm, callWrappers }: JavaThread, entryFrame: Address): BasicType {
  const { i32 } = vm.arena;
  if (i32[entryFrame + FrameField.bcp] === Global.callStubCode) return BasicType.void;
  return callWrappers[i32[entryFrame + EntryFrameField.callWrapper]].method.resultType;
}
