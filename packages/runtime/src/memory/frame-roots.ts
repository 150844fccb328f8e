import type { Address, Ref } from '@zerospot/arena';
import { BasicType, MethodField, ThreadField } from '@zerospot/arena/constants';
import { trapTraits } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { stackBaseOf, StackFrameStream, type ZeroStack } from '@zerospot/zero-stack';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import { distancesOfReferences, FrameLayouts, kindsOf } from '../oops/frame-layouts.js';
import type { Method } from '../oops/method.js';
import type { Universe } from '../oops/universe.js';
import { resultTypeIn } from '../threads/java-call.js';
import type { JavaThread } from '../threads/java-thread.js';

/** After this many collections, all that an idle stack refers to is old. */
export const TENURE = 2;

/** A method that is running keeps its class alive. */
function keptMethod(vm: Universe, record: Address, visit: (ref: Ref) => Ref): Method {
  const method = vm.klasses.methodAt(record);
  visit(method.holder.mirror);
  return method;
}

/** Updates every reference on a stopped thread's stacks, and keeps the classes of their methods alive. */
export function visitStack(thread: JavaThread, visit: (ref: Ref) => Ref): void {
  const { vm, address, stack } = thread;
  const { i32 } = vm.arena;
  const update = (slot: Address): void => void (i32[slot] = visit(i32[slot]));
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
    const kinds = kindsOf(keptMethod(vm, callee, visit).parameterTypes);
    for (const distance of distancesOfReferences(kinds, Word.units)) update(sp - distance);
  }
  const top = stack.topFrameAddress;
  const hasResult =
    top !== 0 && i32[top + FrameField.frameType] === FrameType.entry && sp < stackBaseOf(i32, top);
  if (hasResult && resultTypeIn(thread, top) === BasicType.object) update(sp);
  visitFrames(vm, stack, visit, sp);
  for (let each = thread.continuation; each; each = each.parent) {
    visitFrames(vm, (each.parent?.block ?? thread.ownStackBlock).suspended, visit);
  }
}

/** The same for the frames of methods on one stack, whose youngest frame ends at `sp`. */
export function visitFrames(
  vm: Universe,
  stack: ZeroStack,
  visit: (ref: Ref) => Ref,
  sp: Address = stack.sp,
): void {
  const { i32 } = vm.arena;
  const update = (slot: Address): void => void (i32[slot] = visit(i32[slot]));
  const frame = new StackFrameStream(stack, stack.topFrameAddress, sp);
  for (; !frame.isDone; frame.next()) {
    if (!frame.isInterpreterFrame) continue;
    const { address: at, stackBase } = frame;
    const slots = FrameLayouts.of(keptMethod(vm, frame.method, visit)).referencesOf(at, frame.bcp);
    for (const distance of slots.locals) update(frame.highestAddress - distance);
    for (const distance of slots.operands) {
      if (stackBase - distance >= frame.sp) update(stackBase - distance);
    }
    for (let slot = at + FrameField.firstMonitor; slot >= stackBase; slot -= Word.units) {
      update(slot);
    }
  }
}
