import type { Address, Arena } from '@zerospot/arena';
import { Global, MethodField, StackField } from '@zerospot/arena/constants';
import { Bytecode, Instruction } from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import { fusions } from './fusions.js';

/**
 * Chooses the opcode of each instruction when it first runs: the longest fused form that starts
 * there, or else its plain Bytecode. The records after it stay whole, so a jump may land on them.
 *
 * The choice is one byte that any other choice could stand in for, so OS threads need no lock.
 */
export class Fuser {
  /** A trie of `fusions`. By `state * 256 + plain Bytecode`: the next state, or 0. The root is 0. */
  private readonly transitions = new Uint8Array(256 * 256);
  /** The fused form that ends in each state, or 0. */
  private readonly fused = new Uint8Array(256);
  /** How far before an instruction a sequence that holds it may start. */
  private readonly reach: number = 0;

  constructor(private readonly arena: Arena) {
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
   * Chooses for the thread's next instruction and the run of new ones after it. Those just before it
   * choose again, since it may have been unresolved when they did.
   */
  chooseOpcodes(thread: Address): void {
    const { transitions, fused } = this;
    const { i32, u8 } = this.arena;
    const frame = i32[thread + StackField.topFrame];
    const next = i32[frame + FrameField.bcp];
    const method = i32[frame + FrameField.method];
    const start = i32[method + MethodField.code];
    const end = start + i32[method + MethodField.cacheOffset];
    const fusesUntil = i32[Global.unfused] === 0 ? end : start;
    for (let bcp = Math.max(start, next - this.reach); bcp < end; bcp += Instruction.units) {
      let opcode = u8[bcp * 4 + 1];
      if (bcp > next && (opcode === Bytecode.resolve || u8[bcp * 4] !== 0)) return;
      for (let at = bcp, state = 0; at < fusesUntil; at += Instruction.units) {
        state = transitions[(state << 8) + u8[at * 4 + 1]];
        if (state === 0) break;
        opcode = fused[state] || opcode;
      }
      u8[bcp * 4] = opcode;
    }
  }
}
