/** The third pass: counts the uses of each node, drops what has none, and decides where each is computed. */
import { isWide, Wasm } from '../wasm/opcodes.js';
import type { Graph } from './graph.js';
import {
  type Block,
  edgesOf,
  type Exit,
  type FrameState,
  Kind,
  type Node,
  type Slot,
} from './ir.js';

/** The node, or what has replaced it. */
export function resolve(node: Node): Node {
  while (node.replacement) node = node.replacement;
  return node;
}

/** Whether a frame can be given a value without compiled code's help. */
export function isSmallConstant({ int }: Node): boolean {
  return int !== undefined && (int << 2) >> 2 === int;
}

/** The innermost loop that runs a block, by its header. */
export function loopOf(block: Block): Block | undefined {
  return block.loopEnd ? block : block.loop;
}

/** Makes loops nest, and tells each block its own. */
function nestLoops({ blocks }: Graph): void {
  for (let id = blocks.length - 1; id >= 0; id--) {
    const header = blocks[id];
    for (let inner = id + 1; inner <= (header.loopEnd?.id ?? 0); inner++) {
      const block = blocks[inner];
      block.loop ??= header;
      if (block.loopEnd && block.loopEnd.id > header.loopEnd!.id) header.loopEnd = block.loopEnd;
    }
  }
}

/** A loop's phi is needless if no path through the loop changes it. */
function replaceNeedlessPhis({ blocks }: Graph): void {
  for (let hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (const block of blocks) {
      for (const phi of block.phis) {
        if (phi.replacement) continue;
        const first = resolve(phi.inputs[0]);
        if (first.type !== phi.type) continue;
        if (phi.inputs.every((input) => resolve(input) === first || resolve(input) === phi)) {
          phi.replacement = first;
          hasChanged = true;
        }
      }
    }
  }
}

/** Cheaper to compute at each use than to keep. */
function isRecomputed(node: Node): boolean {
  if (node.kind !== Kind.pure) return node.kind === Kind.constant;
  return node.object !== 0 || (node.op === Wasm.i32_shl && node.inputs[1].int === 2);
}

function valuesOf(state: FrameState): Node[] {
  const values = new Set<Node>();
  const add = (slot: Slot): void => {
    if (slot && !isSmallConstant(resolve(slot))) values.add(resolve(slot));
  };
  for (let each: FrameState | undefined = state; each; each = each.caller) {
    each.locals.forEach(add);
    each.monitors.forEach(add);
    each.operands.forEach(add);
  }
  return [...values].sort((one, other) => +isWide(one.type) - +isWide(other.type));
}

/** Gives the exits that are left. */
export function removeDeadCode(graph: Graph): Exit[] {
  nestLoops(graph);
  replaceNeedlessPhis(graph);
  const exits: Exit[] = [];
  const pending: Node[] = [];
  const phiSources = new Map<Block, Block[]>();
  for (const block of graph.blocks) {
    for (const { to, index } of edgesOf(block)) {
      if (to!.phis.length > 0)
        (phiSources.get(to!) ?? phiSources.set(to!, []).get(to!)!)[index] = block;
    }
  }

  /** A value with one use is computed there, unless that would move it into a loop. */
  const use = (input: Node, user: Block | undefined, isOnce: boolean): Node => {
    const node = resolve(input);
    if (isRecomputed(node)) {
      node.isDeferred = true;
      node.inputs.forEach((each, index) => (node.inputs[index] = use(each, user, isOnce)));
      return node;
    }
    const isFirst = node.uses++ === 0;
    if (isFirst && node.kind !== Kind.effect) pending.push(node);
    node.isDeferred =
      isFirst &&
      isOnce &&
      node.kind === Kind.pure &&
      (!user || loopOf(user) === loopOf(node.block));
    return node;
  };
  const useExit = (exit: Exit | undefined): void => {
    if (!exit || exit.values) return;
    exits.push(exit);
    exit.values = valuesOf(exit.state);
    for (const value of exit.values) use(value, undefined, true);
  };
  const useInputs = ({ inputs, block, kind, readsInputsOnce, exit, initializers }: Node): void => {
    for (let index = 0; index < inputs.length; index++) {
      const user = kind === Kind.phi ? phiSources.get(block)![index] : block;
      inputs[index] = use(inputs[index], user, readsInputsOnce);
    }
    useExit(exit);
    for (const store of initializers ?? []) use(store, block, false);
  };

  for (const block of graph.blocks) {
    for (const node of block.nodes) if (node.kind === Kind.effect) useInputs(node);
    const terminator = block.terminator!;
    if (terminator.kind === 'exit') useExit(terminator.exit);
    else if (terminator.kind !== 'goto' && terminator.value) use(terminator.value, block, true);
  }
  for (let node; (node = pending.pop());) useInputs(node);
  for (const block of graph.blocks) {
    block.phis = block.phis.filter(({ uses }) => uses > 0);
    block.nodes = block.nodes.filter(
      ({ kind, uses, isDeferred }) => kind === Kind.effect || (uses > 0 && !isDeferred),
    );
  }
  return exits;
}
