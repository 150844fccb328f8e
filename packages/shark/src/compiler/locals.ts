/**
 * The fourth pass: gives each value a local, by a linear scan. The engine allocates the registers, but
 * its time and its frames grow with the number of locals.
 */
import type { Assembler } from '../wasm/assembler.js';
import { Type } from '../wasm/opcodes.js';
import { loopOf, resolve } from './dead-code.js';
import type { Graph } from './graph.js';
import { type Block, edgesOf, type Exit, type Node } from './ir.js';

/** Keeps a value until `position`, and through every loop that uses it but does not define it. */
function keep(input: Node, user: Block, position: number): void {
  const node = resolve(input);
  if (node.isDeferred) {
    for (const each of node.inputs) keep(each, user, position);
    return;
  }
  for (let loop = loopOf(user); loop && loop.id > node.block.id; loop = loop.loop) {
    position = loop.loopEnd!.to;
  }
  if (position > node.to) node.to = position;
}

function keepAll(exit: Exit | undefined, user: Block, position: number): void {
  if (exit) for (const value of exit.values!) keep(value, user, position);
}

export function allocateLocals({ blocks }: Graph, code: Assembler): void {
  let position = 0;
  for (const block of blocks) {
    for (const node of block.nodes) node.to = node.from = ++position;
    block.to = ++position;
  }

  const values: Node[] = [];
  for (const block of blocks) {
    for (const node of block.nodes) {
      if (node.type !== Type.none && node.uses > 0) values.push(node);
      for (const input of node.inputs) keep(input, block, node.from);
      keepAll(node.exit, block, node.from);
    }
    const terminator = block.terminator!;
    if (terminator.kind === 'exit') keepAll(terminator.exit, block, block.to);
    else if (terminator.kind !== 'goto' && terminator.value)
      keep(terminator.value, block, block.to);
    for (const { to, index } of edgesOf(block)) {
      for (const phi of to!.phis) {
        keep(phi.inputs[index], block, block.to);
        phi.to = Math.max(phi.to, block.to);
        if (phi.from >= 0) continue;
        phi.from = block.to;
        values.push(phi);
      }
    }
  }

  /** For each local, the value that had it last. */
  const holders: Node[] = [];
  for (const node of values) {
    const free = holders.findIndex(({ type, to }) => to < node.from && type === node.type);
    node.local = free < 0 ? code.newLocal(node.type) : holders[free].local;
    holders[free < 0 ? holders.length : free] = node;
  }
}
