import { StackBoundsError, type ZeroStack } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import type fc from 'fast-check';
import { same } from '../same.js';

/** A command that prints as `text`. */
export function command<Model extends object>(
  text: string,
  run: (model: Model, stack: ZeroStack) => void,
  check: (model: Readonly<Model>) => boolean = () => true,
): fc.Command<Model, ZeroStack> {
  return { check, run, toString: () => text };
}

/** Fails unless `action` is refused, and leaves the stack as it was. */
export function expectRefusal(
  stack: ZeroStack,
  kind: StackBoundsError['kind'],
  action: () => unknown,
): void {
  const state = (): number[] => [stack.base, stack.sp, stack.top, stack.topFrameAddress];
  const before = state();
  try {
    action();
  } catch (error) {
    if (!(error instanceof StackBoundsError)) throw error;
    return same(
      [error.kind, ...state()],
      [kind, ...before],
      'the error, base, sp, top and top frame',
    );
  }
  throw new Error(`expected a stack ${kind}`);
}

/** Moves the stack to a new block, as a thread does when its stack grows. */
export function move(
  model: { capacity: number },
  stack: ZeroStack,
  usedWords: number,
  capacity: number,
): void {
  const block = stack.arena.malloc.allocate(capacity * Word.units);
  if (block === 0) throw new RangeError('the arena is full: use a new one now and then');
  if (usedWords > capacity)
    return expectRefusal(stack, 'overflow', () => stack.moveTo(block, capacity));
  stack.moveTo(block, (model.capacity = capacity));
}
