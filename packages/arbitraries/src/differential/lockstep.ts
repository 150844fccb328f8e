import { ThreadField } from '@zerospot/arena/constants';
import { decodeInstruction, opcodes, printInstruction } from '@zerospot/classfile';
import { type Harness, type HarnessMethod, type Outcome } from '@zerospot/harness';
import { bciOf, type JavaValue } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import type { FrameMapCache } from './frame-map-cache.js';
import { type Difference, differenceOf, StateComparison } from './state.js';

/** Two backends, given the same program, came to different states. */
export class DivergenceError extends Error {
  override readonly name = 'DivergenceError';
  /** The signature of the method, as in `Generated.m0(II)I`. */
  readonly method: string;
  /** The instruction after which they differ. It is -1 if they differ on entering the method. */
  readonly bci: number;
  /** Its JVMS name, such as `isub`. */
  readonly bytecode: string | undefined;

  /** @internal */
  constructor(
    { method, bci }: Place,
    /** If false, they ran freely from `bci` to the next trap, and single steps do not show it. */
    readonly isExact: boolean,
    names: readonly string[],
    { what, left, right }: Difference,
  ) {
    const { pool } = method.member;
    const instruction =
      bci < 0 ? undefined : decodeInstruction(method.member.attribute('Code')!.code, bci);
    const text = instruction
      ? `@${bci}: ${printInstruction(instruction, pool).replace(/\s+/g, ' ')}`
      : 'at its entry';
    const when = isExact
      ? 'differ after'
      : 'differ in normal dispatch, in the stretch that begins with';
    super(
      `${names.join(' and ')} ${when} ${method.signature} ${text}\n${what} is ${left} against ${right}`,
    );
    this.method = method.signature;
    this.bci = bci;
    this.bytecode = instruction && opcodes[instruction.op].name;
  }
}

interface Place {
  readonly method: HarnessMethod;
  readonly bci: number;
}

/** The method that the thread is about to enter, or else its next instruction. */
function placeOf({ arena, classes, stack, thread }: Harness): Place | undefined {
  const callee = arena.i32[thread + ThreadField.callee];
  if (callee !== 0) return { method: classes.methodAt(callee), bci: -1 };
  const frame = stack.topFrame!;
  if (!frame.isInterpreterFrame()) return undefined;
  return { method: classes.methodAt(frame.method), bci: bciOf(arena, frame.method, frame.bcp) };
}

/** How many ticks lie between two comparisons at most, or `step` for one instruction. */
export type Pace = number | 'step';

export interface LockstepOptions {
  /** How many traps and single steps a call may take. */
  readonly limit: number;
  readonly maps: FrameMapCache;
  /** If false, the most frequent traps get only a look at the top frame. */
  readonly isThorough: boolean;
  /** What to call the two, if not by their backends' names. */
  readonly names?: readonly string[];
}

/** Runs two harnesses, which have the same classes, and compares them at every trap. */
export class Lockstep {
  private readonly states: StateComparison;

  constructor(
    private readonly left: Harness,
    private readonly right: Harness,
    private readonly options: LockstepOptions,
  ) {
    this.states = new StateComparison(left, right, options.maps);
  }

  /** Returns the outcome, or undefined if the two have agreed up to the limit. */
  call(signature: string, values: readonly JavaValue[], pace: Pace): Outcome | undefined {
    const { left, right } = this;
    const {
      limit,
      isThorough,
      names = [left.interpreter.name, right.interpreter.name],
    } = this.options;
    left.start(signature, ...values);
    right.start(signature, ...values);
    let place = placeOf(left)!;
    for (let count = 0; count < limit; count++) {
      place = placeOf(left) ?? place;
      const [leftTrap, rightTrap] = [advance(left, pace), advance(right, pace)];
      const isFrequent = leftTrap === Trap.step || leftTrap === Trap.resolve;
      let difference = this.states.at(leftTrap, rightTrap, isThorough || !isFrequent);
      const outcome = difference ? undefined : left.serve(leftTrap);
      difference ??= differenceOf('the result', outcome?.value, right.serve(rightTrap)?.value);
      if (difference) throw new DivergenceError(place, pace === 'step', names, difference);
      if (outcome) return outcome;
    }
    return undefined;
  }
}

function advance({ arena, interpreter, thread }: Harness, pace: Pace): Trap {
  if (pace !== 'step') return interpreter.run(thread, pace);
  // An entry or a retry takes no step, and must not bring the next instruction with it.
  const isFree = arena.i32[thread + ThreadField.callee] || arena.i32[thread + ThreadField.noticed];
  return interpreter.step(thread, 1_000_000, isFree ? 0 : 1);
}
