import type { Address, Ref } from '@zerospot/arena';
import { ArrayField, KlassField, KlassFlag, ObjectField } from '@zerospot/arena/constants';
import { Instruction } from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import { allocateOrCollect, retryAfterCollection } from '../memory/collection.js';
import { checkedArraySize } from '../oops/objects.js';
import type { JavaThread } from '../threads/java-thread.js';
import { HeapExhausted } from '../utilities/java-error.js';

export function currentBcp({ vm, stack }: JavaThread): Address {
  return vm.arena.i32[stack.topFrameAddress + FrameField.bcp];
}

/** Serves `Trap.allocate`: does the `new` or `newarray` that did not fit in the TLAB. */
export function allocate(thread: JavaThread): void {
  const { vm, stack } = thread;
  const { arena, heap } = vm;
  const { i32 } = arena;
  const klass = i32[currentBcp(thread) + Instruction.b];
  const isArray = (i32[klass + KlassField.flags] & KlassFlag.array) !== 0;
  const length = isArray ? stack.pop() : 0;
  const units = isArray
    ? checkedArraySize(arena, klass, length)
    : i32[klass + KlassField.instanceSize];
  const attempt = (): Ref =>
    units * 4 > heap.maximumBytes ? 0 : heap.tryAllocate(thread.address, units);
  let object = attempt();
  if (object === 0 && vm.gcLocker.isLocked && units * 4 <= heap.maximumBytes) {
    object = heap.allocate(thread.address, units);
    // The scheduler makes the thread wait for a collection, and the instruction then runs again.
    if (object === 0 && vm.gcLocker.mustStall(thread))
      return isArray ? stack.push(length) : undefined;
  }
  object ||= retryAfterCollection(vm, new HeapExhausted(units), () => attempt() || fail(units));
  i32[object + ObjectField.klass] = klass;
  if (isArray) i32[object + ArrayField.length] = length;
  stack.push(object);
  thread.continueAfter();
}

function fail(units: number): never {
  throw new HeapExhausted(units);
}

export function multianewarray(thread: JavaThread): void {
  const { vm, stack } = thread;
  const bcp = currentBcp(thread);
  const klass = vm.klasses.at(vm.arena.i32[bcp + Instruction.b]);
  const dimensions = vm.arena.i32[bcp] >>> Instruction.aShift;
  const lengths: number[] = [];
  while (lengths.length < dimensions) lengths.unshift(stack.pop());
  stack.push(allocateOrCollect(vm, () => vm.objects.newMultiArray(klass, lengths)));
  thread.continueAfter();
}
