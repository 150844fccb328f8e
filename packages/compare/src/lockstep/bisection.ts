import type { Method } from '@zerospot/runtime';
import { differingAddresses } from './memory-check.js';
import type { Pair } from './pair.js';

/** A fault may need several methods to be compiled together. No more than this many are sought. */
const MOST_CULPRITS = 3;

/** The methods that a compiler has asked to compile or inline, and which of them it now may. */
export class CompiledMethods {
  private readonly asked = new Set<string>();
  private allowed: ReadonlySet<string> | undefined = undefined;

  readonly mayCompile = (method: Method): boolean =>
    this.allowed?.has(String(method)) ?? !!this.asked.add(String(method));

  /**
   * Finds by bisection those that must be compiled for the two VMs to differ. There are none if they
   * differ all the same, and nothing may be compiled from then on.
   *
   * @param differs Replays the run.
   */
  async findCulprits(differs: () => Promise<boolean>): Promise<string[]> {
    const culprits: string[] = [];
    const differsWith = (others: readonly string[]): Promise<boolean> => {
      this.allowed = new Set([...culprits, ...others]);
      return differs();
    };
    let suspects = [...this.asked];
    while (suspects.length > 0 && culprits.length < MOST_CULPRITS && !(await differsWith([]))) {
      let [agreeing, differing] = [0, suspects.length];
      while (differing - agreeing > 1) {
        const middle = (agreeing + differing) >> 1;
        if (await differsWith(suspects.slice(0, middle))) differing = middle;
        else agreeing = middle;
      }
      culprits.push(suspects[agreeing]);
      suspects = suspects.slice(0, agreeing);
    }
    return culprits;
  }
}

/** Whether a fresh pair differs by the time that it has had so many traps. */
export function differsWithin(pair: Pair, traps: number): boolean {
  for (;;) {
    const readiness = pair.toBytecode();
    if (readiness === 'parted' || (readiness === 'ready' && !pair.run('trap'))) return true;
    if (readiness === 'halted' || pair.traps >= traps) break;
  }
  return differingAddresses(pair.vms).length > 0 || !pair.compareStacks();
}
