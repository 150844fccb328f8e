/** What a VM must have in common with one whose Shark keeps in lockstep with it. */
import type { Region } from '@zerospot/arena';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { type Vm, withdrawKinds } from '@zerospot/runtime';
import { isIntrinsic } from './compiler/intrinsics.js';

const CODE_CACHE_UNITS = 8 << 20;

/** Compiled code needs room on the stack, and in lockstep may not ask for it. */
const FREE_STACK_WORDS = 4096;

/**
 * Makes a VM that has not run yet keep everything at the addresses, and tick at the places, at which
 * one with Shark's option `lockstep` does. Call it where that one has `startShark` called.
 *
 * @returns The memory that it has set aside for a code cache.
 */
export function prepareForLockstep(vm: Vm): Region {
  // An entry that builds no frame takes no tick, where Shark would compile the bytecodes.
  const kinds = methodKindTraits.flatMap(({ fallback }, kind) =>
    fallback === MethodKind.zerolocals && !isIntrinsic(kind) ? [kind] : [],
  );
  withdrawKinds(vm, kinds);
  vm.scheduler.onSlice = ({ stack, stackBlock }) => {
    if (stack.availableWords < FREE_STACK_WORDS) stackBlock.resize(stack, FREE_STACK_WORDS);
  };
  const start = vm.arena.malloc.allocate(CODE_CACHE_UNITS);
  return { start, end: start && start + CODE_CACHE_UNITS };
}
