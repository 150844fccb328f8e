import type { Address } from '@zerospot/arena';
import { Instruction } from './constants.js';
import { fusions } from './fusions.js';

/** Finds `fusions` in rewritten code. It runs at every link, so it walks a trie of them. */
export class Fuser {
  /** By `state * 256 + plain Bytecode`: the next state, or 0. The root is state 0. */
  private readonly transitions = new Uint8Array(256 * 256);
  /** The fused Bytecode that ends in each state, or 0. */
  private readonly fused = new Uint8Array(256);
  /** How far before an instruction a sequence that holds it may start. */
  private readonly reach: number = 0;

  constructor(private readonly u8: Uint8Array) {
    let states = 1;
    for (const { bytecode, parts } of fusions) {
      let state = 0;
      for (const part of parts) {
        const row = state << 8;
        state = this.transitions[row + part[0]] || states++;
        for (const plain of part) this.transitions[row + plain] = state;
      }
      this.fused[state] = bytecode;
      this.reach = Math.max(this.reach, (parts.length - 1) * Instruction.units);
    }
  }

  /**
   * Chooses the opcodes of the instructions from `first` to `last`, whose plain Bytecodes have just
   * been set, and of those before them that may now fuse. The method's code is from `start` to `end`.
   */
  fuse(start: Address, end: Address, first: Address, last: Address): void {
    const { u8, transitions, fused } = this;
    for (let bcp = Math.max(start, first - this.reach); bcp <= last; bcp += Instruction.units) {
      let longest = 0;
      for (let at = bcp, state = 0; at < end; at += Instruction.units) {
        state = transitions[(state << 8) + u8[at * 4 + 1]];
        if (state === 0) break;
        longest = fused[state] || longest;
      }
      if (longest !== 0) u8[bcp * 4] = longest;
    }
  }
}
