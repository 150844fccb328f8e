import {
  EntryFrame,
  FakeStubFrame,
  InterpreterFrame,
  newMethodRecord,
  SharkFrame,
  type ZeroFrame,
  type ZeroStack,
} from '@zerospot/zero-stack';
import fc from 'fast-check';
import type { FrameDescription } from './subjects.js';

/** A frame that holds nothing but, perhaps, locals. */
export function bare(type: FrameDescription['type'], locals: number[] = []): FrameDescription {
  return { type, locals, monitors: [], operands: [] };
}

/** Builds frames on a stack, the oldest first. */
export function pushFrames(stack: ZeroStack, frames: readonly FrameDescription[]): void {
  for (const { type, locals, monitors, operands } of frames) {
    if (type === 'interpreter' || type === 'shark') {
      const method = newMethodRecord(stack.arena, { parameterWords: 0, maxLocals: locals.length });
      let frame: InterpreterFrame = (type === 'shark' ? SharkFrame : InterpreterFrame).build(
        stack,
        method,
      );
      locals.forEach((value, index) => frame.setLocal(index, value));
      for (const object of monitors) frame = frame.addMonitor(object);
    } else {
      (type === 'entry' ? EntryFrame : FakeStubFrame).build(stack);
    }
    for (const operand of operands) stack.push(operand);
  }
}

/** The frames, the oldest first. A broken stack, whose links may form a ring, throws. */
export function framesOf(stack: ZeroStack): ZeroFrame[] {
  const frames: ZeroFrame[] = [];
  let lowest = stack.sp;
  for (const frame of stack.frames()) {
    if (frame.address < lowest || frame.address >= stack.top) {
      throw new Error(`the frame at ${frame.address} is not between ${lowest} and ${stack.top}`);
    }
    frames.push(frame);
    lowest = frame.address + 1;
  }
  return frames.reverse();
}

/** What one frame holds. */
export function describeFrame(frame: ZeroFrame): FrameDescription {
  const times = (count: number, read: (index: number) => number): number[] => {
    if (!Number.isInteger(count) || count < 0 || count > frame.stack.usedWords) {
      throw new Error(`the frame at ${frame.address} claims to hold ${count} words`);
    }
    const words: number[] = [];
    for (let index = 0; index < count; index++) words.push(read(index));
    return words;
  };
  const operands = times(frame.operandCount, (index) => frame.operand(index));
  if (!frame.isInterpreterFrame()) {
    return {
      type: frame.isEntryFrame() ? 'entry' : 'fakeStub',
      locals: [],
      monitors: [],
      operands,
    };
  }
  const locals = times(frame.localCount, (index) => frame.local(index));
  const monitors = times(frame.monitorCount, (index) => frame.monitor(index));
  return { type: frame.isSharkFrame() ? 'shark' : 'interpreter', locals, monitors, operands };
}

/** Walks a stack and describes its frames, the oldest first. */
export function describeFrames(stack: ZeroStack): FrameDescription[] {
  return framesOf(stack).map(describeFrame);
}

/**
 * Frames in an order that a thread could have them, the oldest first: an entry frame, the methods
 * that were called from it, perhaps a stub, and so on. Each takes at most 24 words.
 *
 * @param options With `shark`, some of the methods have SharkFrames.
 */
export function frameSequences(
  options: { readonly shark?: boolean } = {},
): fc.Arbitrary<FrameDescription[]> {
  const type: fc.Arbitrary<'interpreter' | 'shark'> = options.shark
    ? fc.constantFrom('interpreter', 'shark')
    : fc.constant('interpreter');
  const words = fc.array(fc.integer(), { maxLength: 6 });
  const activation = fc.record(
    { type, locals: words, monitors: words, operands: words },
    { noNullPrototype: true },
  );
  const javaCall = fc
    .tuple(fc.array(activation, { maxLength: 4 }), fc.boolean())
    .map(([activations, hasStub]) => [
      bare('entry'),
      ...activations,
      ...(hasStub ? [bare('fakeStub')] : []),
    ]);
  return fc.array(javaCall, { maxLength: 4 }).map((calls) => calls.flat());
}
