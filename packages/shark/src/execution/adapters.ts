/** Two functions for each Signature, which carry a call between the ZeroStack and compiled code. */
import type { Address } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { removeDeadCode } from '../compiler/dead-code.js';
import { Emitter } from '../compiler/emitter.js';
import { pendingCall } from '../compiler/entries.js';
import { describeExit } from '../compiler/exits.js';
import { Graph } from '../compiler/graph.js';
import { Exit, Kind } from '../compiler/ir.js';
import { allocateLocals } from '../compiler/locals.js';
import { Reason } from '../records.js';
import type { Signature } from '../signature.js';
import type { ModuleBuilder } from '../wasm/module-builder.js';
import { isWide, loadOf, storeOf, Type, Wasm } from '../wasm/opcodes.js';
import { ADAPTER_TYPE } from './stubs.js';

/** Calls a slot with the words below an address, and leaves the result in their place. */
export function addAdapter(module: ModuleBuilder, signature: Signature, ownSlot: number): void {
  const { parameters, result, functionType } = signature;
  const code = module.addFunction('adapter', ADAPTER_TYPE, ownSlot);
  const [slot, fuel, end] = [0, 1, 2];
  const below = (words: number): void =>
    void code
      .get(end)
      .with(Wasm.i32_sub, words * Word.units)
      .toBytes();
  if (result !== Type.none) below(isWide(result) ? 2 : 1);
  code.get(fuel);
  let words = 0;
  for (const type of parameters) {
    below((words += isWide(type) ? 2 : 1));
    code.access(loadOf(type), 0);
  }
  code.get(slot).callSlot(functionType).set(fuel);
  if (result !== Type.none) code.access(storeOf(result), 0);
  code.get(fuel);
}

/** Stands in for the thread's `callee`, which has no compiled code, and leaves with the call yet to be made. */
export function addPendingCall(
  module: ModuleBuilder,
  { parameters, functionType }: Signature,
  slot: number,
  store: (record: readonly number[]) => Address,
): void {
  const graph = new Graph();
  const values = parameters.map((type, index) => graph.parameter(type, index + 1));
  const callee = graph.snippet(Kind.read, Type.i32, [], ({ code }) =>
    code.thread().load(ThreadField.callee),
  );
  const exit = new Exit(Reason.call, pendingCall(values, callee));
  graph.leave(exit);
  removeDeadCode(graph);
  exit.record = store(describeExit(exit, 0));
  const code = module.addFunction('pendingCall', functionType, slot);
  allocateLocals(graph, code);
  new Emitter(module, code, 0, 0).emit(graph.blocks, [exit]);
}
