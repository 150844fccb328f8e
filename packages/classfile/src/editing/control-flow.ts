import { Label } from '../assembler/label.js';
import { Op } from '../constants.js';
import { opcodes } from '../opcodes.js';
import type { InstructionList } from './instruction-list.js';
import type { CodeItem, ListedInstruction } from './items.js';
import { targetsOf } from './write-code.js';

/** Instructions that are entered only at the first, and left only at the last or by an exception. */
export interface BasicBlock {
  /** Its place in {@link ControlFlowGraph.blocks}. */
  readonly index: number;
  readonly instructions: ListedInstruction[];
  /** Where its last instruction may lead. A `jsr` leads to its subroutine, and a `ret` to the callers. */
  readonly successors: BasicBlock[];
  /** The blocks that have this one as a successor. */
  readonly predecessors: BasicBlock[];
  /** The handlers that cover all of it, in the order in which they are tried. */
  readonly handlers: { className: string | undefined; block: BasicBlock }[];
}

/** The basic blocks of a method, as the list stood when the graph was made. */
export class ControlFlowGraph {
  /** In the order of the code. The first is the entry. */
  readonly blocks: BasicBlock[] = [];
  private readonly owners = new Map<CodeItem, BasicBlock>();

  constructor(list: InstructionList) {
    this.split(list);
    const { blocks } = this;
    for (const { start, end, handler, className } of list.handlers) {
      // A label after the last instruction has no block.
      const indexOf = (label: Label): number => this.owners.get(label)?.index ?? blocks.length;
      for (const covered of blocks.slice(indexOf(start), indexOf(end))) {
        covered.handlers.push({ className, block: this.blockOf(handler) });
      }
    }

    const returnsBySubroutine = new Map<BasicBlock, BasicBlock[]>();
    for (const block of blocks) {
      const last = lastOf(block);
      const { flow } = opcodes[last.op];
      const next = blocks.slice(block.index + 1, block.index + 2);
      const targets = targetsOf(last).map((label) => this.blockOf(label));
      connect(block, flow === 'next' || flow === 'branch' ? [...next, ...targets] : targets);
      if (flow !== 'jsr') continue;
      returnsBySubroutine.set(targets[0], [
        ...(returnsBySubroutine.get(targets[0]) ?? []),
        ...next,
      ]);
    }
    for (const [entry, returns] of returnsBySubroutine) {
      for (const exit of this.exitsOf(entry)) connect(exit, returns);
    }
  }

  /**
   * The block of an instruction, or of the instruction after a label.
   * @throws RangeError if there is none.
   */
  blockOf(item: CodeItem): BasicBlock {
    const block = this.owners.get(item);
    if (block !== undefined) return block;
    throw new RangeError(`${item instanceof Label ? item.name : 'The item'} is in no block`);
  }

  /** The blocks that some path from the entry leads to, with or without exceptions. */
  reachable(): Set<BasicBlock> {
    return walk(this.blocks.slice(0, 1), (block) => block.successors);
  }

  private split(list: InstructionList): void {
    const leaders = new Set<CodeItem>([
      ...list.instructions.flatMap(targetsOf),
      ...list.handlers.flatMap(({ start, end, handler }) => [start, end, handler]),
    ]);
    let block: BasicBlock | undefined;
    let labels: Label[] = [];
    for (const item of list) {
      if (item instanceof Label) {
        labels.push(item);
        if (leaders.has(item)) block = undefined;
        continue;
      }
      if (block === undefined) {
        const index = this.blocks.length;
        block = { index, instructions: [], successors: [], predecessors: [], handlers: [] };
        this.blocks.push(block);
      }
      block.instructions.push(item);
      for (const each of [...labels, item]) this.owners.set(each, block);
      labels = [];
      if (opcodes[item.op].flow !== 'next') block = undefined;
    }
  }

  /** The blocks that end in a subroutine's `ret`. It keeps its return address where it first stores it. */
  private exitsOf(entry: BasicBlock): BasicBlock[] {
    const [store] = entry.instructions;
    const body = walk([entry], (block) => {
      const { op } = lastOf(block);
      if (op === Op.jsr) return this.blocks.slice(block.index + 1, block.index + 2);
      return op === Op.ret ? [] : block.successors;
    });
    return [...body].filter((block) => {
      const last = lastOf(block);
      if (last.op !== Op.ret || !('local' in last)) return false;
      return store.op !== Op.astore || ('local' in store && store.local === last.local);
    });
  }
}

function lastOf({ instructions }: BasicBlock): ListedInstruction {
  return instructions[instructions.length - 1];
}

function connect(from: BasicBlock, targets: readonly BasicBlock[]): void {
  const known = new Set(from.successors);
  for (const to of new Set(targets)) {
    if (known.has(to)) continue;
    from.successors.push(to);
    to.predecessors.push(from);
  }
}

function walk(
  starts: BasicBlock[],
  successorsOf: (block: BasicBlock) => BasicBlock[],
): Set<BasicBlock> {
  const seen = new Set(starts);
  for (const block of seen) {
    for (const next of successorsOf(block)) seen.add(next);
    for (const handler of block.handlers) seen.add(handler.block);
  }
  return seen;
}
