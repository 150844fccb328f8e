import {
  EntryFrame,
  FakeStubFrame,
  InterpreterFrame,
  newMethodRecord,
  type ZeroFrame,
  type ZeroStack,
} from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import fc from 'fast-check';
import { same } from '../same.js';
import { command, expectRefusal, move } from './commands.js';

/** A frame as plain data. Only an interpreter frame has locals and monitors. */
export interface FrameDescription {
  readonly type: 'entry' | 'interpreter' | 'fakeStub';
  readonly locals: number[];
  readonly monitors: number[];
  /** The top is last. */
  readonly operands: number[];
}

/** What `frameCommands` expect of a ZeroStack. Start with its size in words, and no frames. */
export interface FrameModel {
  capacity: number;
  /** The youngest is last. */
  readonly frames: FrameDescription[];
}

const HEADER_WORDS = { entry: 5, interpreter: 6, fakeStub: 2 };

const wordsOf = (frames: readonly FrameDescription[]): number =>
  frames.reduce(
    (sum, { type, locals, monitors, operands }) =>
      sum + HEADER_WORDS[type] + locals.length + monitors.length + operands.length,
    0,
  );

const bare = (type: FrameDescription['type'], locals: number[] = []): FrameDescription => ({
  type,
  locals,
  monitors: [],
  operands: [],
});

const youngest = (stack: ZeroStack): InterpreterFrame => stack.topFrame!.asInterpreterFrame();

/** Builds a frame, whose first `parameterWords` locals are on the stack already. */
function open(stack: ZeroStack, { type, locals }: FrameDescription, parameterWords: number): void {
  if (type !== 'interpreter')
    return void (type === 'entry' ? EntryFrame : FakeStubFrame).build(stack);
  const frame = InterpreterFrame.build(
    stack,
    newMethodRecord(stack.arena, { parameterWords, maxLocals: locals.length }),
  );
  for (let index = parameterWords; index < locals.length; index++)
    frame.setLocal(index, locals[index]);
}

/** Builds frames on a stack, the oldest first. */
export function pushFrames(stack: ZeroStack, frames: readonly FrameDescription[]): void {
  for (const frame of frames) {
    open(stack, frame, 0);
    for (const object of frame.monitors) youngest(stack).addMonitor(object);
    for (const operand of frame.operands) stack.push(operand);
  }
}

function describe(frame: ZeroFrame): FrameDescription {
  const times = (length: number, read: (index: number) => number): number[] =>
    Array.from({ length }, (_, index) => read(index));
  if (frame.isInterpreterFrame()) {
    return {
      type: 'interpreter',
      locals: times(frame.localCount, (index) => frame.local(index)),
      monitors: times(frame.monitorCount, (index) => frame.monitor(index)),
      operands: times(frame.operandCount, (index) => frame.operand(index)),
    };
  }
  const type = frame.isEntryFrame() ? 'entry' : 'fakeStub';
  const first = frame.address - HEADER_WORDS[type] * Word.units;
  const operands = times(
    (first - frame.sp) / Word.units + 1,
    (index) => frame.stack.arena.i32[first - index * Word.units],
  );
  return { ...bare(type), operands };
}

/** Walks a stack and describes its frames, the oldest first. */
export function describeFrames(stack: ZeroStack): FrameDescription[] {
  return [...stack.frames()].map(describe).reverse();
}

/**
 * Frames in an order that a thread could have them, the oldest first: an entry frame, the methods
 * that were called from it, perhaps a stub, and so on. Each takes at most 24 words.
 */
export function frameSequences(): fc.Arbitrary<FrameDescription[]> {
  const words = fc.array(fc.integer(), { maxLength: 6 });
  const activation = fc.record(
    { type: fc.constant('interpreter' as const), locals: words, monitors: words, operands: words },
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

type FrameCommand = fc.Command<FrameModel, ZeroStack>;

/** `modelled` says what `real` does to the frames, which it is refused if they no longer fit. */
function change(
  text: string,
  applies: (top: FrameDescription | undefined) => boolean,
  modelled: (frames: FrameDescription[], top: FrameDescription) => unknown,
  real: (stack: ZeroStack, top: FrameDescription) => unknown,
): FrameCommand {
  const run = (model: FrameModel, stack: ZeroStack): void => {
    const frames = structuredClone(model.frames);
    modelled(frames, frames.at(-1)!);
    if (wordsOf(frames) > model.capacity) {
      expectRefusal(stack, 'overflow', () => real(stack, frames.at(-1)!));
    } else {
      real(stack, frames.at(-1)!);
      model.frames.splice(0, Infinity, ...frames);
    }
    expectFrames(model, stack);
  };
  return command(text, run, ({ frames }) => applies(frames.at(-1)));
}

function expectFrames({ frames, capacity }: FrameModel, stack: ZeroStack): void {
  const rows = (all: readonly FrameDescription[]): unknown[] =>
    all.map(({ type, locals, monitors, operands }) => [type, locals, monitors, operands]);
  same(rows(describeFrames(stack)), rows(frames), 'the frames');
  same(stack.availableWords, capacity - wordsOf(frames), 'the words available');
}

/** For `fc.commands`: calls, returns, operands, monitors and moves, with overflows. */
export function frameCommands(): fc.Arbitrary<FrameCommand>[] {
  const exists = (top?: FrameDescription): boolean => top !== undefined;
  const opens = fc.constantFrom('entry' as const, 'fakeStub' as const).map((type) =>
    change(
      `build ${type} frame`,
      () => true,
      (frames) => frames.push(bare(type)),
      (stack, top) => open(stack, top, 0),
    ),
  );
  const calls = fc
    .tuple(fc.nat(3), fc.array(fc.integer(), { maxLength: 3 }))
    .map(([parameters, others]) =>
      change(
        `call with ${parameters} parameters and the locals [${others}]`,
        (top) => top !== undefined && top.operands.length >= parameters,
        (frames, { operands }) =>
          frames.push(
            bare('interpreter', [...operands.splice(operands.length - parameters), ...others]),
          ),
        (stack, top) => open(stack, top, parameters),
      ),
    );
  const pushes = fc.integer().map((value) =>
    change(
      `push ${value}`,
      exists,
      (_, top) => top.operands.push(value),
      (stack) => stack.push(value),
    ),
  );
  const locks = fc.nat().map((object) =>
    change(
      `add a monitor for ${object}`,
      (top) => top?.type === 'interpreter',
      (_, top) => top.monitors.push(object),
      (stack) => youngest(stack).addMonitor(object),
    ),
  );
  const pop = change(
    'pop the frame',
    exists,
    (frames) => frames.pop(),
    (stack) => stack.popFrame(),
  );
  const moves = fc.integer({ min: 1, max: 80 }).map((capacity) =>
    command<FrameModel>(`move to ${capacity} words`, (model, stack) => {
      move(model, stack, wordsOf(model.frames), capacity);
      expectFrames(model, stack);
    }),
  );
  return [opens, calls, pushes, locks, fc.constant(pop), moves];
}
