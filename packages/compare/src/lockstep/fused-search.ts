import { currentBcp } from '../debug/stepper.js';
import type { Divergence } from '../model.js';
import { FusedForms, type Match } from '../report/fused-forms.js';
import type { Position } from './lockstep.js';
import { differingAddresses } from './memory-check.js';
import type { Pair, WithPair } from './pair.js';

/** What normal dispatch runs as one. */
interface Dispatch {
  /** How many bytecodes of the stride come before it. */
  readonly steps: number;
  readonly match: Match | undefined;
}

/** Replays up to a moment at which a stride from tick to tick begins. */
function reach(pair: Pair, { traps, ticks }: Position): void {
  for (;;) {
    const readiness = pair.toBytecode();
    if (readiness === 'idle') continue;
    if (readiness !== 'ready' || (pair.traps >= traps && pair.leader.ticks >= ticks)) return;
    pair.run(pair.traps < traps ? 'trap' : 'tick');
  }
}

/** Steps through that stride, and cuts it up as each side's normal dispatch would. */
function dispatchesOf(pair: Pair, start: Position): Dispatch[][] {
  reach(pair, start);
  const bcps: number[] = [];
  while (pair.traps === start.traps && pair.leader.ticks === start.ticks) {
    bcps.push(currentBcp(pair.leader.thread!));
    pair.run('bytecode');
  }
  return pair.vms.map(({ interpreter, arena }) => {
    const forms = new FusedForms(interpreter.allFusions());
    const dispatches: Dispatch[] = [];
    for (let steps = 0; steps < bcps.length;) {
      const match = forms.at(arena.i32, bcps[steps]);
      dispatches.push({ steps, match });
      // A branch that is taken leaves a form early.
      const left = match?.bcps.findIndex((bcp, part) => bcp !== bcps[steps + part]) ?? 1;
      steps += left > 0 ? left : match!.bcps.length;
    }
    return dispatches;
  });
}

/** Steps as far as a dispatch. From there one side runs at full speed, and the other goes on stepping. */
function attempt(
  pair: Pair,
  start: Position,
  side: number,
  dispatch: Dispatch,
): Divergence | undefined {
  reach(pair, start);
  for (let step = 0; step < dispatch.steps; step++) pair.run('bytecode');
  const isAlike = side === 0 ? pair.run('tick', 'steppedTick') : pair.run('steppedTick', 'tick');
  const addresses = differingAddresses(pair.vms);
  if (isAlike && addresses.length === 0) return undefined;
  const form = dispatch.match && { name: dispatch.match.name, side };
  return { ...pair.describe('sequence', addresses), form };
}

/**
 * Finds the dispatch that goes wrong, in a stride whose bytecodes agree one by one. It is the last
 * from which running at full speed still makes a difference.
 */
export async function findWrongDispatch(
  withPair: WithPair,
  start: Position,
): Promise<Divergence | undefined> {
  const sides = await withPair((pair) => dispatchesOf(pair, start));
  for (const [side, dispatches] of sides.entries()) {
    const attemptAt = (index: number): Promise<Divergence | undefined> =>
      withPair((pair) => attempt(pair, start, side, dispatches[index]));
    let divergence = await attemptAt(0);
    if (!divergence) continue;
    for (let wrong = 0, right = dispatches.length; right - wrong > 1;) {
      const middle = (wrong + right) >> 1;
      const found = await attemptAt(middle);
      if (found) [wrong, divergence] = [middle, found];
      else right = middle;
    }
    return divergence;
  }
  return undefined;
}
