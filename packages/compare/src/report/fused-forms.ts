import type { Address } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import type { Fusion } from '@zerospot/interpreter';
import { Bytecode, Instruction } from '@zerospot/interpreter/constants';

/** A fused form, and the instructions that it runs. */
export interface Match {
  readonly name: string;
  readonly bcps: readonly Address[];
}

interface TrieNode {
  name?: string;
  readonly children: Map<Bytecode, TrieNode>;
}

/**
 * Tells which fused form a backend's normal dispatch would choose. Single steps run unfused, so it
 * cannot be seen. Both interpreters take the longest that matches, and follow a goto.
 */
export class FusedForms {
  private readonly root: TrieNode = { children: new Map() };

  constructor(fusions: readonly Fusion[]) {
    for (const { name, parts } of fusions) {
      let node = this.root;
      for (const part of parts) {
        const child = node.children.get(part[0]) ?? { children: new Map() };
        for (const bytecode of part) node.children.set(bytecode, child);
        node = child;
      }
      node.name = name;
    }
  }

  /** The form that starts at `start`, as its method is now rewritten. */
  at(i32: Int32Array, start: Address): Match | undefined {
    if (i32[Global.unfused] !== 0) return undefined;
    const bcps: Address[] = [];
    let match: Match | undefined;
    for (let bcp = start, node = this.root; ;) {
      const plain: Bytecode = (i32[bcp] >> Instruction.plainShift) & 0xff;
      const child = node.children.get(plain);
      if (!child) return match;
      node = child;
      bcps.push(bcp);
      if (node.name !== undefined) match = { name: node.name, bcps: bcps.slice() };
      bcp = plain === Bytecode.goto ? i32[bcp + Instruction.b] : bcp + Instruction.units;
    }
  }
}
