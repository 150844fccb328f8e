/** The three ways in which a compiled function can begin. */
import { StackField } from '@zerospot/arena/constants';
import { SlotKind } from '@zerospot/verifier/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { Reason } from '../records.js';
import { isWide, loadOf, Type, Wasm } from '../wasm/opcodes.js';
import { Bailout, type Compilation, type Place } from './compilation.js';
import { takeRoom } from './fuel.js';
import { obstacleIn } from './inlining.js';
import { intrinsicFor } from './intrinsics.js';
import { Exit, type FrameState, Kind, type Node, type Slot } from './ir.js';
import { lock } from './objects.js';
import { Parser } from './parser.js';
import { wordsFor } from './scope.js';

/** As HotSpot's HugeMethodLimit, but in instructions. The engine is slow on larger functions. */
const HUGE_METHOD = 8000;

const TYPE_OF_KIND: Readonly<Partial<Record<SlotKind, Type>>> = {
  [SlotKind.int]: Type.i32,
  [SlotKind.reference]: Type.i32,
  [SlotKind.float]: Type.f32,
  [SlotKind.long]: Type.i64,
  [SlotKind.double]: Type.f64,
};

/** The state of a call that has yet to be made. The caller has room for its arguments. */
export function pendingCall(values: readonly Node[], method: Node): FrameState {
  const operands = wordsFor([...values, method]);
  return { method: 0, bcp: 0, locals: [], monitors: [], operands, caller: undefined, units: 0 };
}

/** Builds the graph of a Task. */
export function buildGraph(compilation: Compilation): void {
  const { graph, task } = compilation;
  const { data } = task;
  const intrinsic = task.bcp === 0 ? intrinsicFor(compilation, data) : undefined;
  if (!intrinsic) {
    if (!data.hasBytecodes) throw new Bailout('native');
    if (data.flow.length > HUGE_METHOD) throw new Bailout('too large');
    const obstacle = obstacleIn(compilation, data);
    if (obstacle) throw new Bailout(obstacle);
  }
  if (task.bcp !== 0) return takeOverFrame(compilation);

  const values = data.signature.parameters.map((type, index) => graph.parameter(type, index + 1));
  const state = pendingCall(values, graph.int(data.method.address));
  const slowPath = new Exit(Reason.slowPath, state);
  const place: Place = { compilation, graph, slowPath: () => slowPath };
  takeRoom(compilation, new Exit(Reason.poll, state));
  if (!data.method.isStatic) graph.assume(values[0], false);
  if (intrinsic) return graph.return(intrinsic(place, values, data));

  const parser = new Parser(compilation, data, undefined);
  if (data.method.isSynchronized) lock(place, (parser.monitors = [parser.lockOf(values)])[0]);
  parser.parseCall(values, 1, data.highestCount);
}

/** On-stack replacement, at any instruction: it loads the top frame, which the runner then pops. */
function takeOverFrame(compilation: Compilation): void {
  const { graph, task } = compilation;
  const index = task.data.flow.indexOf(task.bcp);
  const map = task.data.frameAt(index);
  const fieldOfThread = (field: StackField): Node =>
    graph.snippet(Kind.read, Type.i32, [], ({ code }) => code.thread().load(field));
  const wordAt = (type: Type, address: Node, units: number): Node =>
    graph.load(loadOf(type), type, graph.bytesOf(graph.binary(Wasm.i32_add, address, units)), 0);
  const wordsBelow = (first: Node, kinds: readonly SlotKind[]): Slot[] => {
    const words = new Array<Slot>(kinds.length).fill(undefined);
    kinds.forEach((kind, at) => {
      const type = TYPE_OF_KIND[kind];
      const word = type && isWide(type) ? at + 1 : at;
      if (type) words[word] = wordAt(type, first, -word * Word.units);
    });
    return words;
  };

  const frame = fieldOfThread(StackField.topFrame);
  const sp = fieldOfThread(StackField.sp);
  const parser = new Parser(compilation, task.data, undefined);
  parser.monitors = Array.from({ length: task.monitors }, (_, slot) =>
    wordAt(Type.i32, frame, FrameField.firstMonitor - slot * Word.units),
  );
  const locals = wordsBelow(wordAt(Type.i32, frame, FrameField.locals), map.locals);
  const operands = wordsBelow(
    graph.binary(Wasm.i32_add, sp, (map.stack.length - 1) * Word.units),
    map.stack,
  );
  parser.parseFrom(index, locals, operands);
}
