import {
  branchTargets,
  type Code,
  type ConstantPool,
  decodeInstructions,
  type Instruction,
  opcodes,
  stackEffect,
} from '@zerospot/classfile';
import { Op } from '@zerospot/classfile/constants';

/** What is known just before an instruction. */
export interface OperandSources {
  /** For each slot of the stack, deepest first, what pushed it; undefined where paths disagree. */
  readonly stack: readonly (Instruction | undefined)[];
  /** The locals stored to on some path that leads here. */
  readonly written: ReadonlySet<number>;
}

function after(
  instruction: Instruction,
  before: OperandSources,
  pool: ConstantPool,
): OperandSources {
  const { op } = instruction;
  if (op === Op.checkcast) return before;
  const stack = [...before.stack];
  const { pops, pushes } = stackEffect(instruction, pool);
  const taken = stack.splice(stack.length - pops);
  const isShuffle = op >= Op.dup && op <= Op.swap;
  const row = opcodes[op];
  for (let slot = 0; slot < pushes; slot++) {
    stack.push(isShuffle ? taken[row.pops.indexOf(row.pushes[slot])] : instruction);
  }
  if (!('local' in instruction) || pops === 0) return { stack, written: before.written };
  return {
    stack,
    written: new Set(before.written).add(instruction.local).add(instruction.local + pops - 1),
  };
}

/** Finds out where each instruction's operands come from, by bci. */
export function traceOperands(code: Code, pool: ConstantPool): Map<number, OperandSources> {
  const instructions = decodeInstructions(code.code);
  const states = new Map<number, OperandSources>([[0, { stack: [], written: new Set() }]]);
  for (const { handlerPc } of code.exceptionTable) {
    states.set(handlerPc, { stack: [undefined], written: new Set() });
  }
  const flowTo = (bci: number, state: OperandSources): void => {
    const known = states.get(bci) ?? state;
    states.set(bci, {
      stack: known.stack.map((source, slot) => (source === state.stack[slot] ? source : undefined)),
      written:
        known.written === state.written
          ? known.written
          : new Set([...known.written, ...state.written]),
    });
  };
  // As in HotSpot, it is enough to reach every instruction: loops are not followed round again.
  for (let reached = 0, hasGaps = true; hasGaps && states.size > reached;) {
    reached = states.size;
    hasGaps = false;
    for (const instruction of instructions) {
      const before = states.get(instruction.bci);
      hasGaps ||= !before;
      if (!before) continue;
      const state = after(instruction, before, pool);
      const { flow } = opcodes[instruction.op];
      const next = instruction.bci + instruction.length;
      if (flow === 'next' || flow === 'branch') flowTo(next, state);
      else if (flow === 'jsr') flowTo(next, before);
      for (const target of branchTargets(instruction)) flowTo(target, state);
    }
  }
  return states;
}
