/**
 * Which loops have their first round parsed apart. What that round has checked, computed or loaded is
 * then at hand in all the others, which is how invariant code leaves a loop.
 */
import type { BasicBlock } from './flow.js';
import type { Scope } from './scope.js';

const MOST_INSTRUCTIONS = 100;
const MOST_CALLS = 3;
const MOST_NODES = 1000;
const LEAST_FREQUENCY = 0.25;
const LEAST_ROUNDS = 8;

/** A later round has stored to something that the first left alone. The compilation is repeated. */
export class WrongInvariant extends Error {}

/**
 * The blocks of the loop that begins at `header`, if it is worth peeling: hot, small and innermost.
 *
 * @param frequency That of the header.
 */
export function blocksToPeel(
  { compilation, data, flow, graph }: Scope,
  blocks: readonly BasicBlock[],
  header: BasicBlock,
  frequency: number,
): BasicBlock[] | undefined {
  if (!compilation.peelsLoops || graph.nodeCount > MOST_NODES) return undefined;
  const members = blocks.filter((block) => block === header || block.loop === header);
  if (members.some((block) => block !== header && block.assigned)) return undefined;
  // Under stress every loop is, so that small tests try this too.
  if (compilation.environment.stressCounter !== 0) return members;
  const sumOf = (list: readonly BasicBlock[], count: (block: BasicBlock) => number): number =>
    list.reduce((sum, block) => sum + count(block), 0);
  const entries = header.predecessors.filter((block) => !members.includes(block));
  const isWorthIt =
    frequency >= LEAST_FREQUENCY &&
    sumOf(members, ({ start, end }) => end - start) <= MOST_INSTRUCTIONS &&
    flow.callsIn(members) <= MOST_CALLS &&
    data.countAt(header.start) >= LEAST_ROUNDS * sumOf(entries, ({ start }) => data.countAt(start));
  return isWorthIt ? members : undefined;
}
