import type { Code } from '../attributes/types.js';
import type { Member } from '../class-file.js';
import { type Op, Type } from '../constants.js';
import { opcodes } from '../opcodes.js';
import {
  type Blocks,
  branchTarget,
  findBlocks,
  localIndex,
  plainOpcode,
  switchTargets,
  zeros,
} from './bytecode.js';
import type { FlowContext } from './context.js';
import type { TypeState } from './frame.js';
import { InstructionRules } from './instructions.js';
import { mergeTypes } from './merge.js';
import { mergeSubroutines, type Subroutines, touch } from './subroutines.js';
import { isReturnAddress, isUninitialized, isWide } from './types.js';

interface BlockEntry extends TypeState {
  readonly subroutines: Subroutines;
}

/** What has been seen of the calls to one subroutine. */
interface Calls {
  /** The locals at each `jsr`, by the bci to which it returns. */
  readonly callers: Map<number, readonly Type[]>;
  /** The bci of the subroutine's one `ret`. */
  ret?: number;
}

/** Finds the types in a method by dataflow (JVMS §4.10.2), to verify it or to declare them. */
export class TypeInferrer extends InstructionRules {
  readonly blocks: Blocks;
  /** The types at the start of each block that has been reached. */
  protected readonly entries = new Map<number, BlockEntry>();
  private readonly calls = new Map<number, Calls>();
  /** 1 for each block whose entry has changed since it was last run. */
  private readonly pending: number[];
  private block = 0;
  private subroutines: Subroutines = [];

  constructor(context: FlowContext, method: Member, body: Code, blocks?: Blocks) {
    super(context, method, body);
    this.blocks = blocks ?? findBlocks(body);
    this.pending = zeros(body.code.length);
  }

  /**
   * Runs until nothing changes. If a merge throws for want of a class, call it again once that is
   * loaded: to run a block twice does no harm.
   */
  run(): void {
    const { pending } = this;
    if (this.entries.size === 0) this.flowTo(0, this.locals, this.stack);
    while (this.block >= 0) {
      pending[this.block] = 0;
      this.runBlock(this.block);
      const later = pending.indexOf(1, this.block);
      if (later < 0) this.context.spend(this, pending.length >> 4);
      this.block = later >= 0 ? later : pending.indexOf(1);
    }
  }

  private runBlock(start: number): void {
    const entry = this.entries.get(start)!;
    this.adopt(entry);
    this.subroutines = entry.subroutines;
    for (let bci = start; ; bci = this.successors[bci]) {
      this.bci = bci;
      if (this.localsChanged) this.flowToHandlers();
      const opcode = plainOpcode(this.code, bci);
      this.execute(opcode);
      const next = this.successors[bci];
      if (this.blocks.leaders[next]) {
        this.context.spend(this, 8 * (next - start));
        return this.leaveBlock(opcode, next);
      }
    }
  }

  private leaveBlock(opcode: Op, next: number): void {
    const { code, bci, locals, stack } = this;
    const { flow } = opcodes[opcode];
    if (flow === 'next' || flow === 'branch') this.flowTo(next, locals, stack);
    if (flow === 'branch' || flow === 'goto') {
      this.jumpTo(branchTarget(code, bci), stack);
    } else if (flow === 'switch') {
      for (const target of switchTargets(code, bci)) this.jumpTo(target, stack);
    } else if (flow === 'jsr') {
      this.callSubroutine(branchTarget(code, bci), next);
    } else if (flow === 'ret') {
      this.returnFromSubroutine(this.local(localIndex(code, bci)));
    }
  }

  protected override flowToHandlers(): void {
    const { exceptionTable } = this.body;
    this.context.spend(this, exceptionTable.length);
    for (const handler of exceptionTable) {
      if (this.bci < handler.startPc || this.bci >= handler.endPc) continue;
      if (this.maxStack === 0) this.overflow(1);
      this.jumpTo(handler.handlerPc, [this.caughtBy(handler)]);
    }
    this.localsChanged = false;
  }

  protected override local(index: number): Type {
    this.touch(index);
    return super.local(index);
  }

  protected override setLocal(index: number, type: Type): void {
    this.touch(index);
    if (isWide(type)) this.touch(index + 1);
    super.setLocal(index, type);
  }

  private touch(index: number): void {
    if (this.subroutines.length === 0) return;
    this.context.spend(this, this.subroutineWork());
    this.subroutines = touch(this.subroutines, index);
    this.localsChanged = true;
  }

  private subroutineWork(): number {
    const depth = this.subroutines.length;
    return depth * (depth + 16 + (this.blocks.localsUsed >> 6));
  }

  private callSubroutine(entry: number, returnsTo: number): void {
    if (this.subroutines.some((active) => active.entry === entry)) {
      this.fail('Recursive call to jsr entry');
    }
    const calls: Calls = this.calls.get(entry) ?? { callers: new Map() };
    this.calls.set(entry, calls);
    calls.callers.set(returnsTo, this.locals);
    if (calls.ret !== undefined) this.pending[this.blocks.leaders.lastIndexOf(1, calls.ret)] = 1;

    this.push(Type.returnAddress + entry);
    this.subroutines = [...this.subroutines, { entry, touched: 0n }];
    this.flowTo(entry, withoutNewObjects(this.locals), withoutNewObjects(this.stack));
  }

  /** Each caller gets back its own types for the locals that the subroutine has not touched. */
  private returnFromSubroutine(address: Type): void {
    if (!isReturnAddress(address)) {
      this.unexpected('Bad local variable type', address, 'a return address');
    }
    const entry = address - Type.returnAddress;
    const depth = this.subroutines.findIndex((active) => active.entry === entry);
    if (depth < 0) this.fail('Illegal return from subroutine');
    const calls = this.calls.get(entry)!;
    if ((calls.ret ??= this.bci) !== this.bci) this.fail('Multiple returns to single jsr');

    const bits = this.subroutines[depth].touched.toString(2);
    const own = withoutNewObjects(this.locals);
    const stack = withoutNewObjects(this.stack);
    this.subroutines = this.subroutines.slice(0, depth);
    for (const [returnsTo, callers] of calls.callers) {
      const locals: Type[] = [];
      for (let at = 0; at < Math.max(own.length, callers.length); at++) {
        locals.push((bits[bits.length - 1 - at] === '1' ? own[at] : callers[at]) ?? Type.top);
      }
      this.flowTo(returnsTo, locals, stack);
    }
  }

  /** A branch or an exception, as opposed to going on to the next instruction. */
  protected jumpTo(bci: number, stack: readonly Type[]): void {
    this.flowTo(bci, this.locals, stack);
  }

  protected flowTo(bci: number, locals: readonly Type[], stack: readonly Type[]): void {
    if (bci === this.code.length) this.fail('Falling off the end of the code');
    this.context.spend(this, locals.length + stack.length + this.subroutineWork() + 8);
    const { subroutines, thisUninitialized } = this;
    const known = this.entries.get(bci);
    if (known === undefined) {
      this.enter(bci, {
        locals: locals.slice(),
        stack: stack.slice(),
        thisUninitialized,
        subroutines,
      });
      return;
    }
    if (known.stack.length !== stack.length) this.fail('Inconsistent stack height');
    const merged: BlockEntry = {
      stack: this.merge(known.stack, stack),
      locals: this.merge(known.locals, locals),
      thisUninitialized: known.thisUninitialized || thisUninitialized,
      subroutines: mergeSubroutines(known.subroutines, subroutines),
    };
    if (merged.stack !== known.stack && merged.stack.includes(Type.top)) {
      this.fail('Mismatched stack types');
    }
    if (
      merged.stack !== known.stack ||
      merged.locals !== known.locals ||
      merged.thisUninitialized !== known.thisUninitialized ||
      merged.subroutines !== known.subroutines
    ) {
      this.enter(bci, merged);
    }
  }

  private enter(bci: number, entry: BlockEntry): void {
    this.entries.set(bci, entry);
    this.pending[bci] = 1;
  }

  /** Returns `known` itself if nothing changes. */
  private merge(known: readonly Type[], incoming: readonly Type[]): readonly Type[] {
    let merged = known.length > incoming.length ? known.slice(0, incoming.length) : undefined;
    for (let at = 0; at < known.length && at < incoming.length; at++) {
      if (known[at] === incoming[at] || known[at] === Type.top) continue;
      const type = mergeTypes(this.context, this, known[at], incoming[at]);
      if (type !== known[at]) (merged ??= known.slice())[at] = type;
    }
    return merged ?? known;
  }
}

/** An object that awaits its constructor cannot be taken into a subroutine or out of one. */
function withoutNewObjects(types: readonly Type[]): Type[] {
  return types.map((type) =>
    isUninitialized(type) && type !== Type.uninitializedThis ? Type.top : type,
  );
}
