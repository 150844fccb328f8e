import type { Address } from '@zerospot/arena';
import type { Divergence } from '../model.js';
import type { Stride } from './cursor.js';
import { findWrongDispatch } from './fused-search.js';
import type { LockstepResult, Position } from './lockstep.js';
import { differenceTest, differingAddresses } from './memory-check.js';
import type { Pair, WithPair } from './pair.js';

/** Stepping starts this far before the last agreement, for a fault whose first trace was erased. */
const LEAD_TICKS = 50_000;
/** Each replay follows the difference back through one collection, or one copy by the runtime. */
const MAXIMUM_REPLAYS = 12;

/** What one replay looks at. */
interface Search {
  readonly stride: Stride;
  /** In traps: where to begin to take small strides, and where to give up. */
  readonly from: number;
  readonly to: number;
  /** Units of memory that are compared after every stride. */
  readonly watched: readonly Address[];
}

/** A divergence, and where the stride that made it began. */
interface Found {
  readonly divergence: Divergence;
  readonly start: Position;
}

/** Gives the divergence, or else a better search, or nothing if this stride shows no difference. */
function replay(pair: Pair, search: Search): Found | Search | undefined {
  const { vms } = pair;
  const { stride, from, to, watched } = search;
  const isWatchedChanged = (): boolean => watched.some(differenceTest(vms));

  while (pair.traps < to) {
    const readiness = pair.toBytecode();
    if (readiness === 'idle') continue;
    if (readiness !== 'ready') return undefined;
    const isSearching = pair.traps >= from;
    // The runtime moved or copied the wrong value here. See where it lay before.
    if (isSearching && isWatchedChanged()) return { ...search, to: pair.traps, watched: [] };
    const start = { traps: pair.traps, ticks: pair.leader.ticks };
    const isAlike = pair.run(isSearching ? stride : 'trap');
    if (isAlike && !(isSearching && isWatchedChanged())) continue;
    if (!isSearching) return undefined;

    // Memory that nobody watched may have differed for some time, and be the cause.
    const addresses = differingAddresses(vms);
    const unwatched = addresses.filter((address) => !watched.includes(address));
    if (unwatched.length > 0) return { ...search, watched: [...watched, ...unwatched] };
    return {
      divergence: pair.describe(stride === 'bytecode' ? 'bytecode' : 'sequence', addresses),
      start,
    };
  }
  const addresses = differingAddresses(vms);
  return addresses.length > 0 ? { ...search, watched: addresses } : undefined;
}

/**
 * Finds the first bytecode after which the two differ, by replays that step through the last part
 * of the run. Single steps run unfused and cache nothing, so if those agree it tries normal
 * dispatch from tick to tick. Undefined if the difference does not show again.
 */
export async function narrowDown(
  withPair: WithPair,
  { checkpoints, addresses = [] }: LockstepResult,
  end: Position,
): Promise<Divergence | undefined> {
  const lastTick = checkpoints.at(-1)!.ticks;
  const start = checkpoints.findLast(({ ticks }) => ticks <= lastTick - LEAD_TICKS);
  for (const stride of ['bytecode', 'tick'] as const) {
    let search: Search = { stride, from: start?.traps ?? 0, to: end.traps, watched: addresses };
    for (let replays = 0; replays < MAXIMUM_REPLAYS; replays++) {
      const outcome = await withPair((pair) => replay(pair, search));
      if (outcome === undefined) break;
      if ('stride' in outcome) search = outcome;
      else if (stride === 'bytecode') return outcome.divergence;
      else return (await findWrongDispatch(withPair, outcome.start)) ?? outcome.divergence;
    }
  }
  return undefined;
}
