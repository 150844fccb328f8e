import type { Address, Ref } from '@zerospot/arena';
import { BasicType, MethodField, ThreadField } from '@zerospot/arena/constants';
import { trapTraits } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { stackBaseOf, StackFrameStream } from '@zerospot/zero-stack';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { distancesOfReferences, FrameLayouts, kindsOf } from '../oops/frame-layouts.js';
import type { Method } from '../oops/method.js';
import { resultTypeIn } from '../threads/java-call.js';
import type { JavaThread } from '../threads/java-thread.js';

/** Updates every reference on a stopped thread's stack, and keeps the classes of its methods alive. */
export function visitStack(thread: JavaThread, visit: (ref: Ref) => Ref): void {
  const { vm, address, stack } = thread;
  const { i32 } = vm.arena;
  const update = (slot: Address): void => void (i32[slot] = visit(i32[slot]));
  const keptMethod = (record: Address): Method => {
    const method = vm.klasses.methodAt(record);
    visit(method.holder.mirror);
    return method;
  };
  let { sp } = stack;
  const callee = i32[address + ThreadField.callee];
  const trap = thread.osThread?.pendingTrap;
  if (trap !== undefined && trapTraits[trap].throws) {
    const argument = address + ThreadField.trapArgument;
    if (trap === Trap.athrow) update(argument);
    if (trap === Trap.classCast || trap === Trap.arrayStore)
      visit(vm.klasses.at(i32[argument]).mirror);
    sp = stackBaseOf(i32, stack.topFrameAddress);
  } else if (callee !== 0) {
    // The linkers push and pop arguments, so only the callee knows what they are.
    sp += i32[callee + MethodField.parameterUnits];
    const kinds = kindsOf(keptMethod(callee).parameterTypes);
    for (const distance of distancesOfReferences(kinds, Word.units)) update(sp - distance);
  }
  const frame = new StackFrameStream(stack, stack.topFrameAddress, sp);
  for (; !frame.isDone; frame.next()) {
    const { address: at, stackBase } = frame;
    if (frame.isInterpreterFrame) {
      const slots = FrameLayouts.of(keptMethod(frame.method)).referencesOf(at, frame.bcp);
      for (const distance of slots.locals) update(frame.highestAddress - distance);
      for (const distance of slots.operands) {
        if (stackBase - distance >= frame.sp) update(stackBase - distance);
      }
      for (let slot = at + FrameField.firstMonitor; slot >= stackBase; slot -= Word.units) {
        update(slot);
      }
    } else if (frame.sp < stackBase && resultTypeIn(thread, at) === BasicType.object) {
      update(frame.sp);
    }
  }
}
