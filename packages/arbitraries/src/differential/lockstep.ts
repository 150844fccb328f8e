import { Card, ThreadField } from '@zerospot/arena/constants';
import { decodeInstruction, opcodes, printInstruction } from '@zerospot/classfile';
import { type Difference, Pair } from '@zerospot/compare';
import type { Harness, Outcome } from '@zerospot/harness';
import { bciOf, type JavaValue } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import type { Method } from '@zerospot/runtime';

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
    { what, values }: Difference,
  ) {
    const { holder, name, descriptor } = method;
    const signature = `${holder.name}.${name}${descriptor}`;
    const instruction = bci < 0 ? undefined : decodeInstruction(method.code!.code, bci);
    const text = instruction
      ? `@${bci}: ${printInstruction(instruction, holder.pool).replace(/\s+/g, ' ')}`
      : 'at its entry';
    const when = isExact
      ? 'differ after'
      : 'differ in normal dispatch, in the stretch that begins with';
    super(
      `${names.join(' and ')} ${when} ${signature} ${text}\n${what} is ${values.join(' against ')}`,
    );
    this.method = signature;
    this.bci = bci;
    this.bytecode = instruction && opcodes[instruction.op].name;
  }
}

interface Place {
  readonly method: Method;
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
  /** If false, the most frequent traps get only a look at the top frame. */
  readonly isThorough: boolean;
  /** What to call the two, if not by their backends' names. */
  readonly names?: readonly string[];
}

/** Drives two harnesses, which have the same classes, on the engine of `--compare`. */
export class Lockstep {
  private readonly pair: Pair;

  constructor(
    private readonly left: Harness,
    private readonly right: Harness,
    private readonly options: LockstepOptions,
  ) {
    this.pair = new Pair([left.vm, right.vm]);
    this.pair.leader.thread = left.javaThread;
    this.pair.follower.thread = right.javaThread;
  }

  /** Returns the outcome, or undefined if the two have agreed up to the limit. */
  call(signature: string, values: readonly JavaValue[], pace: Pace): Outcome | undefined {
    const { left, right, pair } = this;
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
      for (const { arena, thread } of [left, right]) {
        arena.i32[thread + ThreadField.budget] = pace === 'step' ? 1_000_000 : pace;
      }
      const isAlike = pair.run(pace === 'step' ? 'bytecode' : 'trap');
      const { trap } = pair.leader;
      const isFrequent = trap === Trap.step || trap === Trap.resolve;
      if (isAlike && (isThorough || !isFrequent) && pair.compareStacks() && pair.compareMemory()) {
        pair.difference = this.differingCard();
      }
      if (pair.difference)
        throw new DivergenceError(place, pace === 'step', names, pair.difference);
      const outcome = left.serve(trap);
      right.serve(trap);
      if (outcome) return outcome;
    }
    return undefined;
  }

  /** A Harness's collector reads no cards, so nothing else would show a missing mark. */
  private differingCard(): Difference | undefined {
    const { arena, vm } = this.left;
    const immortal = { start: arena.immortal.start, end: arena.immortal.top };
    for (const { start, end } of [immortal, ...vm.heap.usedRegions()]) {
      for (let card = start >> Card.shift; card <= end >> Card.shift; card++) {
        const [left, right] = [arena.u8[Card.table + card], this.right.arena.u8[Card.table + card]];
        if (left === right) continue;
        const what = `the card of the address ${card << Card.shift}`;
        return { what, values: [String(left), String(right)] };
      }
    }
    return undefined;
  }
}
