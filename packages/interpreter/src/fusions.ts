import type { Address } from '@zerospot/arena';
import { Bytecode, Instruction } from './constants.js';

/** One instruction of a fused sequence: any of these Bytecodes, which all do the same. */
export type FusionPart = readonly Bytecode[];

/** A fused Bytecode and the instructions that it stands for. A call or branch comes last. */
export interface Fusion {
  readonly bytecode: Bytecode;
  readonly parts: readonly FusionPart[];
}

const load: FusionPart = [Bytecode.iload, Bytecode.aload];
const getfield: FusionPart = [Bytecode.fast_igetfield, Bytecode.fast_agetfield];

/** Longer sequences come before those that they begin with. */
export const fusions: readonly Fusion[] = [
  { bytecode: Bytecode.load_load, parts: [load, load] },
  { bytecode: Bytecode.load_getfield, parts: [load, getfield] },
  { bytecode: Bytecode.iinc_goto, parts: [[Bytecode.iinc], [Bytecode.goto]] },
];

const LONGEST = 2 * Instruction.units;

function matches(
  u8: Uint8Array,
  parts: readonly FusionPart[],
  bcp: Address,
  end: Address,
): boolean {
  return parts.every((part, index) => {
    const at = bcp + index * Instruction.units;
    return at < end && part.includes(u8[at * 4 + 1]);
  });
}

/**
 * Chooses the opcodes of the instructions from `first` to `last`, whose plain Bytecodes have just
 * been set, and of those before them that may now fuse. The method's code is from `start` to `end`.
 */
export function fuse(
  u8: Uint8Array,
  start: Address,
  end: Address,
  first: Address,
  last: Address,
): void {
  for (let bcp = Math.max(start, first - LONGEST); bcp <= last; bcp += Instruction.units) {
    const fusion = fusions.find(({ parts }) => matches(u8, parts, bcp, end));
    if (fusion) u8[bcp * 4] = fusion.bytecode;
  }
}
