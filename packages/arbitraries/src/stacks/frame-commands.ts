import type { ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { type FrameModel, FrameTrial } from './frame-trial.js';
import type { FrameStack } from './subjects.js';
import { commandOf, counts, move, moves, type Step, upTo, weighted } from './trial.js';
import { ints, longs, stackValues, textOf } from './values.js';
import { ZeroFrames } from './zero-frames.js';

type FrameStep = Step<FrameTrial>;

const step = (text: string, run: FrameStep['run']): FrameStep => ({ text, run });

const call = (parameters: number, others: number): FrameStep =>
  step(`call with ${parameters} parameters and ${others} other locals`, (trial) =>
    trial.call(parameters, others),
  );

/** Each kind of step, and series of them that belong together. */
function generators() {
  const pushes = ints().map((value) =>
    step(`push int ${value}`, (trial) => trial.push({ type: 'int', value })),
  );
  const opens = fc
    .constantFrom('entry' as const, 'fakeStub' as const)
    .map((type) => step(`build ${type} frame`, (trial) => trial.pushFrame(type)));
  // 0 is a free slot.
  const locks = weighted([4, fc.nat()], [1, fc.constant(0)]).map((object) =>
    step(`add a monitor for ${object}`, (trial) => trial.addMonitor(object)),
  );
  const otherLocals = weighted(
    [40, fc.nat(3)],
    [8, fc.nat(16)],
    [2, fc.integer({ min: 250, max: 300 })],
  );
  const calls = fc.tuple(fc.nat(3), otherLocals).map((sizes) => call(...sizes));
  const returns = fc.constant(step('pop the frame', (trial) => trial.shed()));
  const visits = opens.map(({ text, run }) =>
    step(`${text} and pop it`, (trial) => run(trial) && trial.shed()),
  );
  const carries = fc
    .tuple(stackValues(), fc.oneof<fc.Arbitrary<FrameStep>[]>(locks, moves(), visits))
    .map(([value, { text, run }]) =>
      step(`with ${textOf(value)} on top ${text}`, (trial) => trial.carry(value, () => run(trial))),
    );
  const passes = fc
    .tuple(longs(), fc.nat(2))
    .map(([value, before]) =>
      step(`pass ${before} words and long ${value}`, (trial) => trial.passLong(value, before)),
    );
  const stores = fc
    .tuple(counts(), ints())
    .map(([index, value]) =>
      step(`set local ${index} to ${value}`, (trial) => trial.setLocal(index, value)),
    );
  const probe = step('probe the frames', ({ real }) => real instanceof ZeroFrames && real.probe());
  const any = weighted<FrameStep>(
    [6, pushes],
    [3, opens],
    [4, calls],
    [6, returns],
    [4, locks],
    [3, moves()],
    [4, carries],
    [1, passes],
    [3, stores],
    [3, fc.constant(step('pop', (trial) => trial.pop()))],
    [2, counts().map((depth) => step(`peek ${depth}`, (trial) => trial.peek(depth)))],
    [2, counts().map((words) => step(`drop ${words}`, (trial) => trial.drop(words)))],
    [2, fc.constant(step('drop the operands', (trial) => trial.dropOperands()))],
    [1, fc.constant(probe)],
  );
  const some = (item: fc.Arbitrary<FrameStep>, usually: number) =>
    weighted([9, upTo(usually, item)], [1, upTo(4 * usually, item)]);
  /** Pushes arguments, calls, and gives the new frame monitors and operands. */
  const activations = fc
    .tuple(some(pushes, 3), otherLocals, some(fc.oneof(locks, pushes), 5))
    .map(([args, others, body]) => [...args, call(args.length, others), ...body]);
  const frames = weighted<FrameStep[]>([1, opens.map((open) => [open])], [3, activations]);
  /** Leaves just enough room for a value or a frame, or not quite. */
  const squeezes = fc.oneof(
    fc.tuple(fc.nat(2).map(move), fc.oneof(carries, locks)),
    fc.tuple(fc.nat(9).map(move), fc.oneof(opens, calls)),
  );
  return { any: weighted<FrameStep[]>([8, any.map((one) => [one])], [1, squeezes]), frames };
}

/**
 * For `fc.commands`: calls, returns, operands, locals, monitors and moves, with overflows and
 * underflows. Each command is a series of steps, so that fast-check's defaults reach deep states.
 */
export function frameCommands(): fc.Arbitrary<fc.Command<FrameModel, ZeroStack | FrameStack>>[] {
  const { any, frames } = generators();
  /** Builds up to `depth` frames, perhaps after a move to a larger block, and then does anything. */
  const series = (room: fc.Arbitrary<number>, depth: number) =>
    fc
      .tuple(room, upTo(depth, frames), upTo(16, any))
      .map(([spare, built, rest]) => [...(spare > 0 ? [[move(spare)]] : []), ...built, ...rest]);
  const newTrial = (model: FrameModel, stack: ZeroStack | FrameStack) =>
    new FrameTrial(model, stack);
  return [
    upTo(24, any),
    series(fc.constant(0), 2),
    series(fc.nat(100), 4),
    series(fc.nat(700), 20),
  ].map((steps) => steps.map((each) => commandOf(each.flat(), newTrial)));
}
