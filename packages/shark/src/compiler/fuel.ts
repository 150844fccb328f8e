/** The checks that bound how long and how deep compiled code runs. */
import { Fuel, NMethodField, Reason } from '../records.js';
import { Type, Wasm } from '../wasm/opcodes.js';
import type { Compilation } from './compilation.js';
import type { Graph } from './graph.js';
import { type Exit, Kind, type Node, type Site } from './ir.js';
import type { Scope } from './scope.js';

/** Of the places where `deoptimizeALot` can leave, it does at one in this many. */
const STRESS_PERIOD = 211;

/** Copying 2 to the power of this many elements counts as a tick. */
const COPY_SHIFT = 6;

/** First-tier code counts its own ticks, and leaves when it has earned the second. */
function spendCredit({ code, nmethod, exit, temporary }: Site): void {
  const credit = nmethod + NMethodField.credit;
  code.int(0).int(0).load(credit).with(Wasm.i32_sub, 1).tee(temporary(0)).store(credit);
  code.get(temporary(0)).with(Wasm.i32_lt_s, 0).rarely().branchIf(exit);
}

/** At the head of each loop; or in exact code, wherever an interpreter ticks. */
export function tick({ graph, task }: Compilation, exit: Exit): void {
  const snippet = (site: Site): void => {
    const { code, fuel } = site;
    code.get(fuel).with(Wasm.i32_sub, Fuel.tick).tee(fuel);
    code.with(Wasm.i32_lt_s, 0).rarely().branchIf(site.exit);
    if (task.tier === 1) spendCredit(site);
  };
  graph.snippet(Kind.effect, Type.none, [], snippet, exit);
  graph.checkpoint = undefined;
}

/** At the start of a function. A return gives the room back. */
export function takeRoom(compilation: Compilation, exit: Exit): void {
  const snippet = (site: Site): void => {
    const { code, fuel } = site;
    code
      .get(fuel)
      .with(Wasm.i32_sub, (compilation.isExact ? 0 : Fuel.tick) + compilation.room)
      .tee(fuel);
    code.with(Wasm.i32_and, Fuel.exhausted).rarely().branchIf(site.exit);
    if (compilation.task.tier === 1) spendCredit(site);
  };
  compilation.graph.snippet(Kind.effect, Type.none, [], snippet, exit);
}

/** After a copy, which takes time in proportion to its length. The next tick does the leaving. */
export function payForCopy(graph: Graph, length: Node): void {
  graph.snippet(Kind.effect, Type.none, [length], (site) => {
    const { code, fuel } = site;
    const ticks = site.temporary(0);
    site
      .input(0)
      .with(Wasm.i32_shr_u, COPY_SHIFT)
      .tee(ticks)
      .when(() => {
        code.get(fuel).with(Wasm.i32_and, Fuel.maximumRoom);
        code.get(fuel).get(ticks).with(Wasm.i32_shl, Fuel.tickShift).op(Wasm.i32_sub);
        code.get(ticks).get(fuel).with(Wasm.i32_shr_u, Fuel.tickShift).op(Wasm.i32_gt_u);
        code.op(Wasm.select).set(fuel);
      });
  });
}

/** For `deoptimizeALot`. */
export function leaveNowAndThen(scope: Scope): void {
  const counter = scope.compilation.environment.stressCounter;
  if (counter === 0) return;
  const snippet = ({ code, exit }: Site): void => {
    code.increment(counter);
    code.int(0).load(counter).with(Wasm.i32_rem_u, STRESS_PERIOD).op(Wasm.i32_eqz).branchIf(exit);
  };
  scope.graph.snippet(Kind.effect, Type.none, [], snippet, scope.exit(Reason.slowPath));
}
