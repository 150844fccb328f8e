import { ThreadField } from '@zerospot/arena/constants';
import { decodeInstruction, opcodes, printInstruction } from '@zerospot/classfile';
import {
  bciOf,
  type Harness,
  type HarnessMethod,
  type JavaValue,
  type Outcome,
} from '@zerospot/interpreter';
import type { Trap } from '@zerospot/interpreter/constants';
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

/** Runs two harnesses, which have the same classes, and compares them at every trap. */
export class Lockstep {
  private readonly states: StateComparison;

  /** @param limit How many traps and single steps a call may take. */
  constructor(
    private readonly left: Harness,
    private readonly right: Harness,
    private readonly limit: number,
    private readonly names: readonly string[] = [left.interpreter.name, right.interpreter.name],
  ) {
    this.states = new StateComparison(left, right);
  }

  /**
   * Returns the outcome, or undefined if the two have agreed up to the limit.
   * @param pace How many ticks lie between two comparisons at most, or `step` for one instruction.
   */
  call(
    signature: string,
    values: readonly JavaValue[],
    pace: number | 'step',
  ): Outcome | undefined {
    const { left, right } = this;
    left.start(signature, ...values);
    right.start(signature, ...values);
    let place = placeOf(left)!;
    for (let count = 0; count < this.limit; count++) {
      place = placeOf(left) ?? place;
      const [leftTrap, rightTrap] = [advance(left, pace), advance(right, pace)];
      let difference = this.states.at(leftTrap, rightTrap);
      const outcome = difference ? undefined : left.serve(leftTrap);
      difference ??= differenceOf('the result', outcome?.value, right.serve(rightTrap)?.value);
      if (difference) throw new DivergenceError(place, pace === 'step', this.names, difference);
      if (outcome) return outcome;
    }
    return undefined;
  }
}

function advance({ arena, interpreter, thread }: Harness, pace: number | 'step'): Trap {
  if (pace !== 'step') return interpreter.run(thread, pace);
  // An entry or a retry takes no step, and must not bring the next instruction with it.
  const isFree = arena.i32[thread + ThreadField.callee] || arena.i32[thread + ThreadField.noticed];
  return interpreter.step(thread, 2, isFree ? 0 : 1);
}
