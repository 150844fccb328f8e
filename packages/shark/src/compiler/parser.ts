/** The second pass: runs a method's blocks on nodes in place of values, and so builds the graph. */
import { BasicType, MethodField } from '@zerospot/arena/constants';
import { bytecodeTraits } from '@zerospot/interpreter';
import { Bytecode, Instruction, SwitchTable } from '@zerospot/interpreter/constants';
import type { MethodData } from '../method-data.js';
import { Reason } from '../records.js';
import { Type, Wasm } from '../wasm/opcodes.js';
import { Bailout } from './compilation.js';
import { type BasicBlock, isReturn } from './flow.js';
import { leaveNowAndThen, takeRoom, tick } from './fuel.js';
import type { Jump, KnownField, Loop } from './graph.js';
import { compileInstruction, resolvedBytecode } from './instructions.js';
import { Exit, Kind, type Node, type Slot } from './ir.js';
import { instanceOf, lock, nullCheck, unlock } from './objects.js';
import { blocksToPeel, WrongInvariant } from './peeling.js';
import { Scope, wordsFor } from './scope.js';

const MOST_NODES = 60_000;

/** Each conditional branch as a comparison, whether it is negated, and how many operands it has. */
// prettier-ignore
const CONDITIONS: Readonly<Partial<Record<Bytecode, readonly [Wasm, boolean, number]>>> = {
  [Bytecode.ifeq]: [Wasm.i32_eq, false, 1], [Bytecode.ifne]: [Wasm.i32_eq, true, 1],
  [Bytecode.iflt]: [Wasm.i32_lt_s, false, 1], [Bytecode.ifge]: [Wasm.i32_lt_s, true, 1],
  [Bytecode.ifgt]: [Wasm.i32_gt_s, false, 1], [Bytecode.ifle]: [Wasm.i32_gt_s, true, 1],
  [Bytecode.ifnull]: [Wasm.i32_eq, false, 1], [Bytecode.ifnonnull]: [Wasm.i32_eq, true, 1],
  [Bytecode.if_icmpeq]: [Wasm.i32_eq, false, 2], [Bytecode.if_icmpne]: [Wasm.i32_eq, true, 2],
  [Bytecode.if_icmplt]: [Wasm.i32_lt_s, false, 2], [Bytecode.if_icmpge]: [Wasm.i32_lt_s, true, 2],
  [Bytecode.if_icmpgt]: [Wasm.i32_gt_s, false, 2], [Bytecode.if_icmple]: [Wasm.i32_gt_s, true, 2],
  [Bytecode.if_acmpeq]: [Wasm.i32_eq, false, 2], [Bytecode.if_acmpne]: [Wasm.i32_eq, true, 2],
};

/** How many words each takes from the stack, and which of those it pushes. */
// prettier-ignore
const SHUFFLES: Readonly<Partial<Record<Bytecode, readonly [number, readonly number[]]>>> = {
  [Bytecode.nop]: [0, []], [Bytecode.pop]: [1, []], [Bytecode.pop2]: [2, []], [Bytecode.swap]: [2, [1, 0]],
  [Bytecode.dup]: [1, [0, 0]], [Bytecode.dup_x1]: [2, [1, 0, 1]], [Bytecode.dup_x2]: [3, [2, 0, 1, 2]],
  [Bytecode.dup2]: [2, [0, 1, 0, 1]], [Bytecode.dup2_x1]: [3, [1, 2, 0, 1, 2]],
  [Bytecode.dup2_x2]: [4, [2, 3, 0, 1, 2, 3]],
};

/** The way into one basic block. */
interface Arrival {
  readonly jumps: Jump[];
  /** All ways in must hold the same monitors. */
  readonly monitors: readonly Node[];
  loop: Loop | undefined;
}

/** Of a loop that is peeled: its first round, or else a test of the fields that it leaves alone. */
type Round = 'first' | ((field: KnownField) => boolean);

export class Parser extends Scope {
  private readonly arrivals = new Map<number, Arrival>();
  private readonly returns: Jump[] = [];
  private block!: BasicBlock;

  inline(callee: MethodData, values: readonly Node[], share: number): Node | undefined {
    const parser = new Parser(this.compilation, callee, this);
    if (callee.method.isSynchronized) lock(this, (parser.monitors = [parser.lockOf(values)])[0]);
    parser.parseCall(values, this.frequency * share, callee.countAt(0));
    return this.graph.bind(parser.returns)?.[0];
  }

  /** What a synchronized method locks. */
  lockOf(values: readonly Node[]): Node {
    const mirror = this.compilation.arena.i32[this.data.method.address + MethodField.staticLock];
    return mirror ? this.graph.int(mirror) : values[0];
  }

  /** Parses the whole method. A block that has run `count` times has this `frequency`. */
  parseCall(values: readonly Node[], frequency: number, count: number): void {
    this.locals = wordsFor(values);
    if (this.compilation.isExact) tick(this.compilation, this.exit(Reason.poll));
    this.parse(this.flow.blocks, frequency, count);
  }

  /** Parses what is left of a frame from an instruction on. */
  parseFrom(index: number, locals: Slot[], operands: Slot[]): void {
    this.locals = locals;
    this.operands = operands;
    this.operandCountAtStart = this.operandCount = operands.length;
    this.index = index;
    takeRoom(this.compilation, this.exit(Reason.poll));
    this.parse(this.flow.blocksFrom(index), 1, this.data.highestCount);
  }

  private parse(blocks: readonly BasicBlock[], frequency: number, count: number): void {
    const { graph, data, arrivals } = this;
    const frequencyOf = ({ start }: BasicBlock): number =>
      count > 0 ? (frequency * data.countAt(start)) / count : frequency / 2;
    const parseAll = (list: readonly BasicBlock[], round?: Round): void => {
      for (const block of list) if (this.enter(block, round)) this.parseBlock(frequencyOf(block));
    };
    this.jumpTo(blocks[0].start, undefined);
    for (let rank = 0; rank < blocks.length; rank++) {
      const block = blocks[rank];
      const members =
        block.assigned && count > 0 && blocksToPeel(this, blocks, block, frequencyOf(block));
      if (!members) {
        parseAll([block]);
        continue;
      }
      const isInvariant = graph.watchStores();
      parseAll(members, 'first');
      for (const { start } of members.slice(1)) arrivals.delete(start);
      parseAll(members, isInvariant);
      if (arrivals.get(block.start)?.loop?.fields.every(isInvariant) === false)
        throw new WrongInvariant();
      rank += members.length - 1;
    }
  }

  private parseBlock(frequency: number): void {
    const { graph, block } = this;
    this.frequency = frequency;
    for (this.index = block.start; this.index < block.end && graph.isReachable; this.index++) {
      this.operandCountAtStart = this.operandCount;
      this.parseInstruction();
    }
    if (graph.isReachable) this.follow(block.end, undefined);
    if (graph.nodeCount > MOST_NODES) throw new Bailout('too large');
  }

  /** Takes up the frame that the jumps to a block bring. False if there is none. */
  private enter(block: BasicBlock, round: Round | undefined): boolean {
    const { graph, compilation, flow } = this;
    const { localCount } = flow;
    const arrival = this.arrivals.get(block.start);
    let slots: readonly Slot[] | undefined = arrival && graph.bind(arrival.jumps);
    if (!arrival || !slots) return false;
    const { assigned } = block;
    // The first round's jumps back are the way into the loop proper.
    if (assigned && round === 'first') arrival.jumps.length = 0;
    else if (assigned && round !== 'first') {
      arrival.loop = graph.beginLoop(
        slots,
        (slot) => slot >= localCount || assigned.has(slot),
        round,
      );
      slots = arrival.loop.slots;
    }
    this.block = block;
    this.index = block.start;
    this.monitors = arrival.monitors;
    this.locals = slots.slice(0, localCount);
    this.operands = slots.slice(localCount);
    this.operandCountAtStart = this.operandCount = this.operands.length;
    if (arrival.loop && !compilation.isExact) tick(compilation, this.exit(Reason.poll));
    if (compilation.task.tier === 1 && flow.leaders[block.start]) {
      const counter = this.data.blockCounter(block.start);
      graph.snippet(Kind.effect, Type.none, [], ({ code }) => code.increment(counter));
    }
    return true;
  }

  private parseInstruction(): void {
    const { graph, bcp } = this;
    const { i32 } = this.compilation.arena;
    if (this.index % 3 === 0) leaveNowAndThen(this);
    const bytecode = resolvedBytecode(this);
    if (bytecode === Bytecode.resolve) return graph.leave(this.exit(Reason.unresolved));
    const a = i32[bcp] >>> Instruction.aShift;
    const b = i32[bcp + Instruction.b];
    const { family } = bytecodeTraits[bytecode];
    if (isReturn(bytecode)) return this.parseReturn(bytecode, a);
    if (bytecode === Bytecode.athrow) return this.parseThrow();
    if (family === 'stack') return this.shuffle(bytecode);
    if (family !== 'branch') return compileInstruction(this, bytecode, a, b);
    if (bytecode === Bytecode.goto) return this.branchTo(this.flow.indexOf(b), undefined);
    const condition = CONDITIONS[bytecode];
    if (condition) this.parseIf(this.flow.indexOf(b), ...condition);
    else this.parseSwitch(b, bytecode === Bytecode.lookupswitch);
  }

  /** Copies or drops words, whatever they hold. */
  private shuffle(bytecode: Bytecode): void {
    const { operands } = this;
    const count = (operands.length = this.operandCount);
    const [taken, left] = SHUFFLES[bytecode]!;
    const words = operands.splice(count - taken);
    for (const word of left) operands.push(words[word]);
    this.operandCount = operands.length;
  }

  private parseIf(target: number, op: Wasm, isNegated: boolean, operandCount: number): void {
    const { graph } = this;
    const right = operandCount === 2 ? this.pop(Type.i32) : graph.int(0);
    const left = this.pop(Type.i32);
    const holds =
      (right.int === 0 && left.compareBy?.(op)) ||
      (op === Wasm.i32_eq ? graph.equal(left, right) : graph.binary(op, left, right));
    const [taken, notTaken] = isNegated ? [graph.not(holds), holds] : [holds, graph.not(holds)];
    const next = this.index + 1;
    if (graph.isZero(taken) === undefined && this.isUnreached(next)) {
      graph.check(notTaken, () => this.unreached(next));
      return this.branchTo(target, undefined);
    }
    if (graph.isZero(taken) === undefined && this.isUnreached(target)) {
      return graph.check(taken, () => this.unreached(target));
    }
    this.branchTo(target, taken);
  }

  private parseSwitch(table: number, hasKeys: boolean): void {
    const { graph, flow } = this;
    const { i32 } = this.compilation.arena;
    const key = this.pop(Type.i32);
    const count = i32[table + SwitchTable.count];
    const entries = table + SwitchTable.entries;
    const labels = new Map<number, Jump[]>();
    const labelAt = (entry: number): Jump[] => {
      const target = flow.indexOf(i32[entry]);
      return labels.get(target) ?? labels.set(target, []).get(target)!;
    };
    const otherwise = labelAt(table + SwitchTable.default);
    const search = (low: number, high: number): void => {
      if (high - low > 4) {
        const middle = (low + high) >> 1;
        const below: Jump[] = [];
        graph.branch(graph.binary(Wasm.i32_lt_s, key, i32[entries + 2 * middle]), below);
        search(middle, high);
        if (graph.bind(below)) search(low, middle);
        return;
      }
      for (let pair = entries + 2 * low; pair < entries + 2 * high; pair += 2) {
        graph.branch(graph.equal(key, graph.int(i32[pair])), labelAt(pair + 1));
      }
      graph.goto(otherwise);
    };
    if (hasKeys) search(0, count);
    else {
      const cases = Array.from({ length: count }, (_, index) => labelAt(entries + index));
      graph.switch(graph.binary(Wasm.i32_sub, key, i32[table + SwitchTable.low]), [
        ...cases,
        otherwise,
      ]);
    }
    for (const [target, label] of labels) {
      if (!graph.bind(label)) continue;
      if (key.int === undefined && this.isUnreached(target)) graph.leave(this.unreached(target));
      else this.branchTo(target, undefined);
    }
  }

  private parseReturn(bytecode: Bytecode, a: number): void {
    const { graph, data, monitors } = this;
    const { result } = data.signature;
    let value = result === Type.none ? undefined : this.pop(result);
    if (bytecode === Bytecode.return_unlocking) {
      // The interpreter throws IllegalMonitorStateException (JVMS §2.11.10).
      if (monitors.length !== a) return graph.leave(this.slowPath());
      if (a > 0) unlock(this, monitors[0]);
    }
    if (bytecode === Bytecode.return_unlocking || bytecode === Bytecode.ireturn_narrow) {
      const type = data.method.resultType;
      if (type === BasicType.boolean) value = graph.binary(Wasm.i32_and, value!, 1);
      if (type === BasicType.char) value = graph.binary(Wasm.i32_and, value!, 0xffff);
      if (type === BasicType.byte) value = graph.pure(Wasm.i32_extend8_s, Type.i32, value!);
      if (type === BasicType.short) value = graph.pure(Wasm.i32_extend16_s, Type.i32, value!);
    }
    if (this.caller) graph.goto(this.returns, [value]);
    else graph.return(value);
  }

  /** A handler of the same method is a branch, if its class is resolved. Else the runtime unwinds. */
  private parseThrow(): void {
    const { graph, compilation, data, flow } = this;
    const exception = nullCheck(this, this.pop(Type.i32));
    const branches: [target: number, catches: Node][] = [];
    for (const { target, catchType } of compilation.isExact ? [] : flow.handlersAt(this.index)) {
      const caught = data.method.holder.constants.knownClass(catchType);
      if (catchType !== 0 && !caught) break;
      branches.push([
        target,
        caught ? instanceOf(this, exception, graph.int(caught.address)) : graph.int(1),
      ]);
    }
    const uncaught = this.exit(Reason.throw);
    this.operandCount = 0;
    this.push(exception);
    for (const [target, catches] of branches) if (graph.isReachable) this.follow(target, catches);
    graph.leave(uncaught);
  }

  private isUnreached(target: number): boolean {
    const { data } = this;
    const { conclusiveCount } = this.compilation.task;
    if (this.ticksOnWayTo(target)) return false;
    return data.countAt(target) === 0 && data.countAt(this.index) >= conclusiveCount;
  }

  private unreached(target: number): Exit {
    return this.uncommonTrap(Reason.unreached, this.data.blockCounter(target));
  }

  private exitTo(target: number, reason: Reason): Exit {
    return new Exit(reason, this.stateAt(target, this.operandCount));
  }

  private ticksOnWayTo(target: number): boolean {
    return this.compilation.isExact && target <= this.index;
  }

  /** As `follow`, for a branch of the current instruction. */
  private branchTo(target: number, condition: Node | undefined): void {
    if (!this.ticksOnWayTo(target)) return this.follow(target, condition);
    const { graph } = this;
    const notTaken: Jump[] = [];
    if (condition) graph.branch(graph.not(condition), notTaken);
    tick(this.compilation, this.exitTo(target, Reason.poll));
    this.follow(target, undefined);
    graph.bind(notTaken);
  }

  /** Goes on at `target`, always or else if a condition is not 0. */
  private follow(target: number, condition: Node | undefined): void {
    const { graph, monitors } = this;
    const expected = this.arrivals.get(target)?.monitors ?? monitors;
    const agrees =
      expected.length === monitors.length &&
      expected.every((each, index) => each === monitors[index]);
    if (agrees && this.block.successors.some(({ start }) => start === target)) {
      return this.jumpTo(target, condition);
    }
    graph.check(condition ?? graph.int(1), () => this.exitTo(target, Reason.transfer));
  }

  private jumpTo(target: number, condition: Node | undefined): void {
    const { graph, arrivals } = this;
    let arrival = arrivals.get(target);
    if (!arrival)
      arrivals.set(target, (arrival = { jumps: [], monitors: this.monitors, loop: undefined }));
    const slots = this.liveLocalsAt(target);
    for (let index = 0; index < this.operandCount; index++) slots.push(this.operands[index]);
    const jumps = arrival.loop ? [] : arrival.jumps;
    if (condition) graph.branch(condition, jumps, slots);
    else graph.goto(jumps, slots);
    if (arrival.loop && jumps.length > 0) graph.closeLoop(arrival.loop, jumps[0]);
  }
}
