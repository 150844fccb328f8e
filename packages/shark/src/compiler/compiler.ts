/** Runs the passes in turn. */
import type { Address } from '@zerospot/arena';
import { Fuel, SpillField } from '../records.js';
import { Signature } from '../signature.js';
import type { Assembler } from '../wasm/assembler.js';
import type { ModuleBuilder } from '../wasm/module-builder.js';
import { Bailout, Compilation, type Environment, type Task } from './compilation.js';
import { removeDeadCode } from './dead-code.js';
import { Emitter } from './emitter.js';
import { buildGraph } from './entries.js';
import { describeExit } from './exits.js';
import type { Exit } from './ir.js';
import { allocateLocals } from './locals.js';
import { WrongInvariant } from './peeling.js';

/** WebAssembly allows a function 1,000 parameters, and an exit passes each value as one. */
const MOST_LIVE_VALUES = 900;

/** A larger share of the Fuel would leave callers too little. */
const MOST_ROOM = Fuel.maximumRoom >> 2;

/** What the engine's frame may take besides the locals. */
const NATIVE_HEADER_BYTES = 64;

/** A graph that is ready to be written. */
export interface Optimized {
  readonly compilation: Compilation;
  readonly exits: readonly Exit[];
  /** A function that takes over a frame has no parameters. */
  readonly signature: Signature;
}

/** @throws Bailout */
export function optimize(environment: Environment, task: Task): Optimized {
  let compilation = new Compilation(environment, task, task.tier === 2);
  try {
    buildGraph(compilation);
  } catch (error) {
    if (!(error instanceof WrongInvariant)) throw error;
    buildGraph((compilation = new Compilation(environment, task, false)));
  }
  const exits = removeDeadCode(compilation.graph);
  let units = 0;
  for (const { state, values } of exits) {
    if (values!.length > MOST_LIVE_VALUES) throw new Bailout('too many live values');
    units = Math.max(units, state.units + SpillField.values + 2 * values!.length);
  }
  compilation.room = Math.ceil((units + compilation.argumentUnits) / Fuel.roomUnits);
  if (compilation.room > MOST_ROOM) throw new Bailout('too large a frame');
  const { signature } = task.data;
  return {
    compilation,
    exits,
    signature: task.bcp === 0 ? signature : new Signature([], signature.result),
  };
}

/** @param store Puts a record in the arena. */
export function emit(
  { compilation, exits }: Optimized,
  module: ModuleBuilder,
  code: Assembler,
  nmethod: Address,
  store: (record: readonly number[]) => Address,
): void {
  const { graph } = compilation;
  allocateLocals(graph, code);
  const nativeBytes = NATIVE_HEADER_BYTES + 8 * (code.type.parameters.length + code.locals.length);
  compilation.room = Math.min(
    Math.max(compilation.room, Math.ceil(nativeBytes / Fuel.nativeBytes)),
    Fuel.maximumRoom,
  );
  for (const exit of exits) exit.record = store(describeExit(exit, nmethod));
  new Emitter(module, code, nmethod, compilation.room).emit(graph.blocks, exits);
}
