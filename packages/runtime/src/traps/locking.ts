import { BasicType, MethodField } from '@zerospot/arena/constants';
import { popValue, wordsOf } from '@zerospot/interpreter';
import type { InterpreterFrame } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import type { JavaThread } from '../threads/java-thread.js';
import { javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { returnFromFrame } from './native-calls.js';
import { enterMonitor } from './preemption.js';

// The locking instructions, when the lock is contended or inflated, or the code is unbalanced.

const topFrame = ({ stack }: JavaThread): InterpreterFrame => stack.topFrame!.asInterpreterFrame();

function slotsOf(frame: InterpreterFrame): number[] {
  const objects: number[] = [];
  for (let index = 0; index < frame.monitorCount; index++) objects.push(frame.monitor(index));
  return objects;
}

export function lockMethod(thread: JavaThread): Routine | void {
  return enterMonitor(thread, topFrame(thread).monitor(0), () => {});
}

export function monitorenter(thread: JavaThread): Routine | void {
  const { i32 } = thread.vm.arena;
  const free = slotsOf(topFrame(thread)).indexOf(0);
  // One more slot pushes the operands down, past what was reserved when the method was entered.
  if (free < 0)
    thread.reserveStack(i32[topFrame(thread).method + MethodField.frameUnits] / Word.units);
  return enterMonitor(thread, thread.stack.peek(), (owner) => {
    const object = owner.stack.pop();
    if (free < 0) topFrame(owner).addMonitor(object);
    else i32[topFrame(owner).monitorAddress(free)] = object;
    owner.continueAfter();
  });
}

export function monitorexit(thread: JavaThread): void {
  const frame = topFrame(thread);
  const object = thread.stack.pop();
  const slot = slotsOf(frame).lastIndexOf(object);
  if (slot < 0) throw javaLang('IllegalMonitorStateException');
  thread.vm.monitors.exit(thread, object);
  thread.vm.arena.i32[frame.monitorAddress(slot)] = 0;
  thread.continueAfter();
}

export function returnUnlocking(thread: JavaThread): void {
  const { vm, stack } = thread;
  const frame = topFrame(thread);
  const { isSynchronized, resultType } = vm.klasses.methodAt(frame.method);
  const objects = slotsOf(frame);
  if (objects.some((object, index) => (object !== 0) !== (index === 0 && isSynchronized))) {
    throw javaLang('IllegalMonitorStateException');
  }
  if (isSynchronized) vm.monitors.exit(thread, objects[0]);
  // Floating-point results move as bits, which keeps a NaN's payload.
  const type =
    wordsOf(resultType) === 2
      ? BasicType.long
      : resultType === BasicType.float
        ? BasicType.int
        : resultType;
  returnFromFrame(thread, type, type === BasicType.void ? undefined : popValue(stack, type));
}
