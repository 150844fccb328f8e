/** What is worth inlining. Sizes are in instructions that have been seen to run. */
import type { MethodData } from '../method-data.js';
import type { Compilation } from './compilation.js';
import { mustInline, mustNotInline } from './library.js';
import type { Scope } from './scope.js';

/** No larger than the code of a call. */
const TRIVIAL_SIZE = 8;
const SMALL_SIZE = 24;
const HOT_SIZE = 160;

/** Beside the hottest block of the method that is being compiled. */
const COLD_FREQUENCY = 0.002;
const HOT_FREQUENCY = 0.04;

const MOST_DEPTH = 14;
const MOST_FORCED_DEPTH = 40;

/**
 * In nodes: how large a graph may grow, and the most that a callee's own optimised code may have.
 * Larger graphs make no benchmark quicker, and keep the engine's compiler busy for a large program's whole run.
 */
const GRAPH_BUDGET = 1200;
const FORCED_GRAPH_BUDGET = 8000;
const LARGEST_COMPILED = 250;

/** Why a method's bytecodes cannot be compiled at all, if they cannot. */
export function obstacleIn({ isExact }: Compilation, { flow }: MethodData): string | undefined {
  if (flow.hasSubroutines) return 'has subroutines';
  // An interpreter's frame keeps the slots of the monitors that it has left.
  return isExact && flow.entersMonitors ? 'enters monitors' : undefined;
}

/** Undefined if the callee is to be inlined, which makes `share` of the calls at this instruction. */
export function whyNotInline(scope: Scope, callee: MethodData, share: number): string | undefined {
  const { graph, compilation, depth } = scope;
  const { method } = callee;
  if (!callee.hasBytecodes) return method.isNative ? 'native' : 'never run';
  if (!compilation.environment.allows(method)) return 'excluded';
  if (graph.nodeCount > FORCED_GRAPH_BUDGET || depth >= MOST_FORCED_DEPTH) return 'no room';
  if (method.code!.code.length > 16 * HOT_SIZE) return 'too large';
  const obstacle = obstacleIn(compilation, callee);
  if (obstacle) return obstacle;
  if (mustNotInline(method)) return 'annotated not to be';

  let recursions = 0;
  for (let each: Scope | undefined = scope; each; each = each.caller) {
    if (each.data === callee) recursions++;
  }
  const frequency = scope.frequency * share;
  const isOptimising = compilation.task.tier === 2;
  // The forms of method handles are shared, so one may well occur twice with no recursion.
  if (mustInline(method) && (isOptimising ? frequency > 0 || depth > 0 : false)) return undefined;
  if (recursions > (isOptimising ? 1 : 0)) return 'recursive';
  if (callee.flow.length <= TRIVIAL_SIZE && (isOptimising || depth < 3)) return undefined;
  if (!isOptimising) return 'first tier';
  if (depth >= MOST_DEPTH) return 'too deep';
  if (graph.nodeCount > GRAPH_BUDGET) return 'no room';
  if (frequency < COLD_FREQUENCY) return 'cold';
  const size = callee.reachedLength;
  if (size > (frequency >= HOT_FREQUENCY ? HOT_SIZE : SMALL_SIZE)) return 'too large';
  if (callee.compiledSize > LARGEST_COMPILED && size > SMALL_SIZE) return 'already compiled large';
  return undefined;
}
