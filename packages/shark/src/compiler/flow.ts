/** The first pass: a method's basic blocks, its loops, and which locals are live where. */
import type { Address, Arena } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { Op } from '@zerospot/classfile/constants';
import { bcpOf, bytecodeTraits } from '@zerospot/interpreter';
import { Bytecode, CacheEntry, Instruction, SwitchTable } from '@zerospot/interpreter/constants';
import type { Method } from '@zerospot/runtime';
import { Word } from '@zerospot/zero-stack/constants';

/** Instructions are named by their index in the method. */
export interface BasicBlock {
  readonly start: number;
  end: number;
  /** Those that are compiled with it. A jump to any other leaves compiled code. */
  successors: BasicBlock[];
  predecessors: BasicBlock[];
  /** Its place in reverse postorder. */
  rank: number;
  /** The header of the innermost loop around it. For a header, that is not its own loop. */
  loop: BasicBlock | undefined;
  /** Only a loop's header has it: the locals that the loop writes. */
  assigned: Set<number> | undefined;
}

/** An entry of the exception table, in instructions. */
export interface Handler {
  readonly start: number;
  readonly end: number;
  readonly target: number;
  readonly catchType: number;
}

const NO_SUCCESSORS: readonly number[] = [];

export const isReturn = (bytecode: Bytecode): boolean =>
  bytecodeTraits[bytecode].family === 'return' || bytecode === Bytecode.return_unlocking;

const STORES = new Set([
  Bytecode.istore,
  Bytecode.lstore,
  Bytecode.fstore,
  Bytecode.dstore,
  Bytecode.astore,
]);

/** What is true of a linked method's code, however far it has been resolved. */
export class Flow {
  readonly code: Address;
  readonly length: number;
  readonly localCount: number;
  /** Subroutines are not compiled: javac has made none since Java 6. */
  readonly hasSubroutines: boolean = false;
  readonly entersMonitors: boolean = false;
  /** 1 for each instruction that begins a block. */
  readonly leaders: Uint8Array;
  /** The targets of backward branches. */
  readonly loopHeads = new Set<number>();
  /** Where each instruction that does more than fall through may go on. */
  private readonly jumps: (readonly number[] | undefined)[];
  /** The local that each instruction reads, and the one that it writes, or -1. */
  private readonly reads: Int32Array;
  private readonly writes: Int32Array;
  private readonly handlers: readonly Handler[];
  private readonly rowLength: number;
  private readonly live: Int32Array;
  private whole: BasicBlock[] | undefined = undefined;

  constructor(
    private readonly arena: Arena,
    method: Method,
  ) {
    const { i32, u8 } = arena;
    const { address } = method;
    this.code = i32[address + MethodField.code];
    const length = (this.length = i32[address + MethodField.cacheOffset] / Instruction.units);
    this.localCount = i32[address + MethodField.localUnits] / Word.units;
    this.leaders = new Uint8Array(length + 1);
    this.jumps = new Array<undefined>(length);
    this.reads = new Int32Array(length).fill(-1);
    this.writes = new Int32Array(length).fill(-1);
    const indexAt = (bci: number): number =>
      bci === method.code!.code.length ? length : this.indexOf(bcpOf(arena, address, bci));
    this.handlers = method.handlers.map(({ startPc, endPc, handlerPc, catchType }) => ({
      start: indexAt(startPc),
      end: indexAt(endPc),
      target: indexAt(handlerPc),
      catchType,
    }));
    this.leaders[0] = this.leaders[length] = 1;
    for (let index = 0; index < length; index++) {
      const bcp = this.bcpAt(index);
      const bytecode: Bytecode = u8[bcp * 4 + 1];
      if (bytecode === Bytecode.jsr || bytecode === Bytecode.ret) this.hasSubroutines = true;
      if (bytecode === Bytecode.monitorenter) this.entersMonitors = true;
      if (bytecodeTraits[bytecode].family === 'local') {
        (STORES.has(bytecode) ? this.writes : this.reads)[index] = -i32[bcp + Instruction.b] >> 1;
        if (bytecode === Bytecode.iinc) this.writes[index] = this.reads[index];
      }
      const targets = (this.jumps[index] = this.targetsOf(bytecode, index));
      if (!targets) continue;
      this.leaders[index + 1] = 1;
      for (const target of targets) {
        this.leaders[target] = 1;
        if (target <= index) this.loopHeads.add(target);
      }
    }
    this.rowLength = (this.localCount + 31) >> 5;
    this.live = new Int32Array((length + 1) * this.rowLength);
    this.findLiveLocals();
  }

  bcpAt(index: number): Address {
    return this.code + index * Instruction.units;
  }

  indexOf(bcp: Address): number {
    return (bcp - this.code) / Instruction.units;
  }

  /** Whether a local may be read from this instruction on. A long counts as its second word. */
  isLive(index: number, local: number): boolean {
    return (this.live[index * this.rowLength + (local >> 5)] & (1 << local)) !== 0;
  }

  /** Those that cover an instruction, in the order in which they are tried. */
  handlersAt(index: number): Handler[] {
    return this.handlers.filter(({ start, end }) => index >= start && index < end);
  }

  /** The blocks of a call of the method. Only an athrow leads to a handler: any other exception leaves compiled code. */
  get blocks(): readonly BasicBlock[] {
    return (this.whole ??= this.order(0, () => true));
  }

  /**
   * The blocks that take over a frame at `entry`. From the head of a loop they leave out the loops
   * around it, and from anywhere else they stop at every loop. So few instructions are compiled twice.
   */
  blocksFrom(entry: number): readonly BasicBlock[] {
    const { loopHeads } = this;
    return loopHeads.has(entry)
      ? this.order(entry, (from, to) => to >= entry || to > from)
      : this.order(entry, (_, to) => !loopHeads.has(to));
  }

  callsIn(blocks: readonly BasicBlock[]): number {
    let count = 0;
    for (const { start, end } of blocks) {
      for (let index = start; index < end; index++) {
        const original =
          (this.arena.i32[this.bcpAt(this.length + index)] >> CacheEntry.originalShift) & 0xff;
        if (original >= Op.invokevirtual && original <= Op.invokedynamic) count++;
      }
    }
    return count;
  }

  private targetsOf(bytecode: Bytecode, index: number): readonly number[] | undefined {
    const { i32 } = this.arena;
    const { family } = bytecodeTraits[bytecode];
    if (isReturn(bytecode) || bytecode === Bytecode.ret) return NO_SUCCESSORS;
    if (bytecode === Bytecode.athrow)
      return [...new Set(this.handlersAt(index).map(({ target }) => target))];
    if (family !== 'branch') return undefined;
    const operand = i32[this.bcpAt(index) + Instruction.b];
    if (bytecode === Bytecode.goto) return [this.indexOf(operand)];
    if (bytecode !== Bytecode.tableswitch && bytecode !== Bytecode.lookupswitch) {
      return [this.indexOf(operand), index + 1];
    }
    const step = bytecode === Bytecode.tableswitch ? 1 : 2;
    const targets = new Set([this.indexOf(i32[operand + SwitchTable.default])]);
    for (let entry = i32[operand + SwitchTable.count]; entry > 0; entry--) {
      targets.add(this.indexOf(i32[operand + SwitchTable.entries + entry * step - 1]));
    }
    return [...targets];
  }

  private findLiveLocals(): void {
    const { live, rowLength, length, handlers } = this;
    const row = new Int32Array(rowLength);
    const include = (index: number): void => {
      for (let word = 0; word < rowLength; word++) row[word] |= live[index * rowLength + word];
    };
    for (let hasChanged = true; hasChanged;) {
      hasChanged = false;
      for (let index = length - 1; index >= 0; index--) {
        row.fill(0);
        const targets = this.jumps[index];
        if (targets) targets.forEach(include);
        else include(index + 1);
        const written = this.writes[index];
        const read = this.reads[index];
        if (written >= 0) row[written >> 5] &= ~(1 << written);
        if (read >= 0) row[read >> 5] |= 1 << read;
        for (const handler of handlers) {
          if (index >= handler.start && index < handler.end) include(handler.target);
        }
        for (let word = 0; word < rowLength; word++) {
          if (live[index * rowLength + word] !== row[word]) hasChanged = true;
          live[index * rowLength + word] = row[word];
        }
      }
      if (this.loopHeads.size + handlers.length === 0) return;
    }
  }

  /** Each block comes after all that jump forwards to it, and each loop lies in one piece. */
  private order(entry: number, follows: (from: number, to: number) => boolean): BasicBlock[] {
    const blocks = this.reversePostorder(entry, follows);
    for (let rank = blocks.length - 1; rank >= 0; rank--) this.findLoop(blocks[rank]);
    const members = new Map<BasicBlock | undefined, BasicBlock[]>();
    for (const block of blocks) {
      if (!members.get(block.loop)?.push(block)) members.set(block.loop, [block]);
    }
    const place = (loop: BasicBlock | undefined): BasicBlock[] =>
      members.get(loop)?.flatMap((block) => [block, ...place(block)]) ?? [];
    return members.size === 1 ? blocks : place(undefined);
  }

  private reversePostorder(
    entry: number,
    follows: (from: number, to: number) => boolean,
  ): BasicBlock[] {
    const found = new Map<number, BasicBlock>();
    const postorder: BasicBlock[] = [];
    const visit = (start: number): BasicBlock => {
      let end = start + 1;
      while (!this.leaders[end]) end++;
      // prettier-ignore
      const block: BasicBlock = {
        start, end, successors: [], predecessors: [], rank: 0, loop: undefined, assigned: undefined,
      };
      found.set(start, block);
      for (const target of this.jumps[end - 1] ?? [end]) {
        if (!follows(end - 1, target)) continue;
        const successor = found.get(target) ?? visit(target);
        block.successors.push(successor);
        successor.predecessors.push(block);
      }
      postorder.push(block);
      return block;
    };
    visit(entry);
    postorder.reverse().forEach((block, rank) => (block.rank = rank));
    return postorder;
  }

  /** WebAssembly has no loop with two ways in, so such a loop loses its backward edges. */
  private findLoop(header: BasicBlock): void {
    const latches = header.predecessors.filter(({ rank }) => rank >= header.rank);
    if (latches.length === 0) return;
    const body = new Set([header, ...latches]);
    for (const block of body) {
      if (block.rank < header.rank) {
        for (const latch of latches)
          latch.successors = latch.successors.filter((to) => to !== header);
        header.predecessors = header.predecessors.filter((from) => !latches.includes(from));
        return;
      }
      if (block !== header) for (const predecessor of block.predecessors) body.add(predecessor);
    }
    header.assigned = new Set();
    for (const block of body) {
      if (block !== header) block.loop ??= header;
      for (let index = block.start; index < block.end; index++)
        header.assigned.add(this.writes[index]);
    }
  }
}
