import type { ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { frameCommands } from './frame-commands.js';
import type { FrameModel } from './frame-trial.js';
import { stackCommands, type StackModel } from './stack-commands.js';
import type { FrameStack, ValueStack } from './subjects.js';

/** A property of a stack's size in words, and of the commands that are run on it. */
export type StackProperty<Model extends object, Stack> = fc.IPropertyWithHooks<
  [words: number, commands: Iterable<fc.Command<Model, Stack>>]
>;

/**
 * For `fc.assert`: a stack with no frames behaves as a list of ints, floats, longs and doubles.
 *
 * @param create Makes an empty stack that holds so many words.
 */
export function stackProperty(
  create: (words: number) => ZeroStack | ValueStack,
): StackProperty<StackModel, ValueStack> {
  return fc.property(fc.nat(24), fc.commands(stackCommands()), (capacity, commands) => {
    fc.modelRun(() => ({ model: { capacity, values: [] }, real: create(capacity) }), commands);
  });
}

/**
 * For `fc.assert`: a stack behaves as a list of frames, through calls, returns, overflows and moves.
 *
 * @param create Makes an empty stack that holds so many words.
 * @example
 * fc.assert(frameProperty((words) => ZeroStack.create(words, arena)));
 */
export function frameProperty(
  create: (words: number) => ZeroStack | FrameStack,
): StackProperty<FrameModel, ZeroStack | FrameStack> {
  return fc.property(fc.nat(120), fc.commands(frameCommands()), (capacity, commands) => {
    fc.modelRun(() => ({ model: { capacity, frames: [] }, real: create(capacity) }), commands);
  });
}
