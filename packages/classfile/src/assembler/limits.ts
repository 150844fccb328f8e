// `max_stack` and `max_locals`, from the sizes of values alone.
import type { Code } from '../attributes/types.js';
import type { Member } from '../class-file.js';
import type { ConstantPool } from '../constant-pool.js';
import { Op } from '../constants.js';
import {
  type Blocks,
  branchTarget,
  findBlocks,
  isStatic,
  localIndex,
  localsTouched,
  plainOpcode,
  switchTargets,
  u2,
} from '../dataflow/bytecode.js';
import { parameterSlots, resultSlots, slotsOf } from '../descriptors.js';
import type { Instruction } from '../instructions.js';
import { instructionLength, opcodes } from '../opcodes.js';

/** How many slots an instruction takes from the operand stack, and how many it then leaves. */
export function stackEffect(
  instruction: Instruction,
  pool: ConstantPool,
): { pops: number; pushes: number } {
  const index = 'index' in instruction ? instruction.index : 0;
  const operand = 'dimensions' in instruction ? instruction.dimensions : index;
  return {
    pops: slotsPopped(instruction.op, operand, pool),
    pushes: slotsPushed(instruction.op, operand, pool),
  };
}

/** @param operand a member's index, or the dimensions of a `multianewarray`. */
function slotsPopped(op: Op, operand: number, pool: ConstantPool): number {
  const { popped } = opcodes[op];
  if (op === Op.putstatic || op === Op.putfield)
    return popped + slotsOf(pool.descriptorOf(operand));
  if (op >= Op.invokevirtual && op <= Op.invokedynamic)
    return popped + parameterSlots(pool.descriptorOf(operand));
  return op === Op.multianewarray ? operand : popped;
}

function slotsPushed(op: Op, operand: number, pool: ConstantPool): number {
  if (op === Op.getstatic || op === Op.getfield) return slotsOf(pool.descriptorOf(operand));
  if (op >= Op.invokevirtual && op <= Op.invokedynamic)
    return resultSlots(pool.descriptorOf(operand));
  return opcodes[op].pushed;
}

function depthAfter(
  code: Uint8Array,
  bci: number,
  op: Op,
  depth: number,
  pool: ConstantPool,
): number {
  const operand =
    op < Op.getstatic || opcodes[op].length < 3
      ? 0
      : op === Op.multianewarray
        ? code[bci + 3]
        : u2(code, bci + 1);
  return Math.max(depth - slotsPopped(op, operand, pool), 0) + slotsPushed(op, operand, pool);
}

/** A place at which the operand stack has a known depth. */
export type Entry = [bci: number, depth: number];

/**
 * The deepest that the operand stack gets from the start, a handler or `others`. In verifiable code all
 * paths reach an instruction at one depth, so each is visited once; other code gets an answer too.
 */
export function deepestStack(
  { code, pool, exceptionTable }: Code,
  leaders: readonly number[],
  others: Entry[] = [],
): number {
  const pending: Entry[] = others.toReversed();
  for (const { handlerPc } of exceptionTable.toReversed()) pending.push([handlerPc, 1]);
  pending.push([0, 0]);
  const starts = leaders.slice(0, code.length + 1);
  for (const [bci] of others) starts[bci] = 1;
  const visited = new Set<number>();
  let deepest = 0;
  for (let entry = pending.pop(); entry !== undefined; entry = pending.pop()) {
    let [bci, depth] = entry;
    deepest = Math.max(deepest, depth);
    if (bci < 0 || bci >= code.length || visited.has(bci)) continue;
    visited.add(bci);

    let op: Op;
    let next = bci;
    do {
      bci = next;
      next += instructionLength(code, bci);
      op = plainOpcode(code, bci);
      depth = depthAfter(code, bci, op, depth, pool);
      deepest = Math.max(deepest, depth);
    } while (next < code.length && !starts[next]);

    const { flow } = opcodes[op];
    if (flow === 'switch')
      for (const target of switchTargets(code, bci)) pending.push([target, depth]);
    if (flow === 'branch' || flow === 'goto' || flow === 'jsr')
      pending.push([branchTarget(code, bci), depth]);
    if (flow === 'next' || flow === 'branch') pending.push([next, depth]);
    // A subroutine takes its return address off the stack before it returns.
    if (flow === 'jsr') pending.push([next, depth - 1]);
  }
  return deepest;
}

/** Sets `max_stack`, and raises `max_locals` to what the code needs. */
export function computeSizes(method: Member, body: Code, blocks: Blocks = findBlocks(body)): void {
  setSizes(method, body, deepestStack(body, blocks.leaders), blocks.localsUsed);
}

/** As {@link computeSizes}, in one pass, if the code has no branch or handler. Returns whether it is so. */
export function computeSizesIfStraight(method: Member, body: Code): boolean {
  const { code, pool } = body;
  if (body.exceptionTable.length > 0) return false;
  let depth = 0;
  let deepest = 0;
  let localsUsed = 0;
  for (let bci = 0, next; bci < code.length; bci = next) {
    next = bci + instructionLength(code, bci);
    const op = plainOpcode(code, bci);
    const touched = localsTouched(op);
    if (touched > 0) localsUsed = Math.max(localsUsed, localIndex(code, bci) + touched);
    const { flow } = opcodes[op];
    if (flow !== 'next') {
      if (next < code.length || (flow !== 'return' && flow !== 'throw')) break;
      setSizes(method, body, deepest, localsUsed);
      return true;
    }
    depth = depthAfter(code, bci, op, depth, pool);
    deepest = Math.max(deepest, depth);
  }
  return false;
}

function setSizes(method: Member, body: Code, maxStack: number, localsUsed: number): void {
  const argumentSlots = parameterSlots(method.descriptor) + (isStatic(method) ? 0 : 1);
  body.maxStack = maxStack;
  body.maxLocals = Math.max(body.maxLocals, argumentSlots, localsUsed);
}
