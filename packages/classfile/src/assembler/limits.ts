import type { ConstantPool } from '../constant-pool.js';
import { ConstantTag, Op } from '../constants.js';
import { parameterSlots, parseMethodDescriptor, slotsOf } from '../descriptors.js';
import { branchTargets, type Instruction } from '../instructions.js';
import { opcodes } from '../opcodes.js';

/** The slots in one side of an opcode's stack effect, where `?` stands for `variable` slots. */
function slotsIn(types: string, variable = 0): number {
  let slots = 0;
  for (const type of types) slots += type === '?' ? variable : slotsOf(type);
  return slots;
}

/** How many slots an instruction takes from the operand stack, and how many it then leaves. */
export function stackEffect(
  instruction: Instruction,
  pool: ConstantPool,
): { pops: number; pushes: number } {
  const { pops, pushes } = opcodes[instruction.op];
  let [taken, left] = [0, 0];
  if (instruction.format === 'multianewarray') {
    taken = instruction.dimensions;
  } else if ('index' in instruction && (pops + pushes).includes('?')) {
    const { index, op } = instruction;
    const isCallSite = pool.tag(index) === ConstantTag.invokeDynamic;
    const { descriptor } = isCallSite ? pool.dynamic(index) : pool.memberReference(index);
    const isField = op <= Op.putfield;
    taken = isField ? slotsOf(descriptor) : parameterSlots(descriptor);
    left = isField ? taken : slotsOf(parseMethodDescriptor(descriptor).returns);
  }
  return { pops: slotsIn(pops, taken), pushes: slotsIn(pushes, left) };
}

/** One more than the highest slot of the locals that the instructions touch. */
export function localsUsed(instructions: Instruction[]): number {
  let used = 0;
  for (const instruction of instructions) {
    if (!('local' in instruction)) continue;
    const { pops, pushes } = opcodes[instruction.op];
    used = Math.max(used, instruction.local + (slotsIn(pops + pushes) || 1));
  }
  return used;
}

/**
 * The deepest that the operand stack gets on any path from `entries`. In verifiable code all paths
 * reach an instruction at one depth, so each is visited once; other code gets an answer too.
 */
export function deepestStack(
  instructions: Instruction[],
  pool: ConstantPool,
  entries: [bci: number, depth: number][],
): number {
  const unvisited = new Map(instructions.map((instruction) => [instruction.bci, instruction]));
  const pending = entries.toReversed();
  let deepest = 0;
  for (let entry = pending.pop(); entry !== undefined; entry = pending.pop()) {
    const [bci, before] = entry;
    deepest = Math.max(deepest, before);
    const instruction = unvisited.get(bci);
    if (instruction === undefined) continue;
    unvisited.delete(bci);

    const { pops, pushes } = stackEffect(instruction, pool);
    const after = Math.max(before - pops, 0) + pushes;
    deepest = Math.max(deepest, after);
    for (const target of branchTargets(instruction)) pending.push([target, after]);
    const { flow } = opcodes[instruction.op];
    if (flow === 'next' || flow === 'branch') pending.push([bci + instruction.length, after]);
    // A subroutine takes its return address off the stack before it returns.
    if (flow === 'jsr') pending.push([bci + instruction.length, before]);
  }
  return deepest;
}
