import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { resolvedOperand } from '@zerospot/interpreter';
import { SlotKind } from '@zerospot/verifier/constants';
import { Word } from '@zerospot/zero-stack/constants';
import type { MethodData } from '../method-data.js';
import { Reason } from '../records.js';
import { isWide, type Type } from '../wasm/opcodes.js';
import type { Compilation, Place } from './compilation.js';
import type { Flow } from './flow.js';
import type { Graph } from './graph.js';
import { Exit, type FrameState, type Node, type Slot } from './ir.js';

/** A long or double lies in its second word. */
const VALUELESS = [SlotKind.dead, SlotKind.long, SlotKind.double];

/** The words that values take in a frame. */
export function wordsFor(values: readonly Node[]): Slot[] {
  const words: Slot[] = [];
  for (const value of values) {
    if (isWide(value.type)) words.push(undefined);
    words.push(value);
  }
  return words;
}

/** One activation, inlined or not, as the parser sees it: a frame whose words are nodes. */
export abstract class Scope implements Place {
  readonly graph: Graph;
  readonly flow: Flow;
  /** How deeply it is inlined. */
  readonly depth: number;
  locals: Slot[] = [];
  monitors: readonly Node[] = [];
  /** The current instruction. */
  index = 0;
  /** How often it runs, if the hottest block of the method that is being compiled runs once. */
  frequency = 1;
  /** Popping leaves the words in place, so that an exit can still see the instruction's operands. */
  protected operands: Slot[] = [];
  protected operandCount = 0;
  protected operandCountAtStart = 0;
  private readonly callerState: FrameState | undefined;

  constructor(
    readonly compilation: Compilation,
    readonly data: MethodData,
    readonly caller: Scope | undefined,
  ) {
    this.graph = compilation.graph;
    this.flow = data.flow;
    this.depth = caller ? caller.depth + 1 : 0;
    this.callerState = caller?.stateDuringCall();
  }

  /** Parses a callee in place. Its result is undefined if it is void, or never returns. */
  abstract inline(callee: MethodData, values: readonly Node[], share: number): Node | undefined;

  get bcp(): Address {
    return this.flow.bcpAt(this.index);
  }

  get bci(): number {
    return this.data.method.bciAt(this.bcp);
  }

  /** The current instruction's index into the constant pool. */
  get poolIndex(): number {
    return resolvedOperand(this.data.method.code!.code, this.bci);
  }

  push(value: Node): void {
    if (isWide(value.type)) this.operands[this.operandCount++] = undefined;
    this.operands[this.operandCount++] = value;
  }

  pop(type: Type): Node {
    const value = this.operands[this.operandCount - 1]!;
    this.operandCount -= isWide(type) ? 2 : 1;
    return this.graph.as(type, value);
  }

  /** The first of the types was pushed first. */
  popAll(types: readonly Type[]): Node[] {
    const values = new Array<Node>(types.length);
    for (let index = types.length - 1; index >= 0; index--) values[index] = this.pop(types[index]);
    return values;
  }

  readonly slowPath = (): Exit => (this.graph.checkpoint ??= this.exit(Reason.slowPath));

  /** For a wrong guess. The checkpoint's state keeps the fewest values alive. */
  uncommonTrap(reason: Reason, profile: Address): Exit {
    return new Exit(reason, this.slowPath().state, profile);
  }

  /** An exit to the start of the current instruction. */
  exit(reason: Reason): Exit {
    return new Exit(reason, this.stateAt(this.index, this.operandCountAtStart));
  }

  /** The frame without the arguments, which belong to the callee. */
  stateDuringCall(): FrameState {
    return this.stateAt(this.index, this.operandCount);
  }

  protected stateAt(index: number, operandCount: number): FrameState {
    const { i32 } = this.compilation.arena;
    const { monitors, callerState: caller } = this;
    const method = this.data.method.address;
    const units = i32[method + MethodField.parameterUnits] + i32[method + MethodField.frameUnits];
    return {
      method,
      bcp: this.flow.bcpAt(index),
      locals: this.liveLocalsAt(index),
      monitors,
      operands: this.operands.slice(0, operandCount),
      caller,
      units: (caller?.units ?? 0) + units + monitors.length * Word.units,
    };
  }

  protected liveLocalsAt(index: number): Slot[] {
    const { flow, locals } = this;
    const live = new Array<Slot>(flow.localCount);
    const kinds = this.compilation.isExact ? this.data.frameAt(index).locals : undefined;
    for (let local = 0; local < live.length; local++) {
      const isLive = kinds ? !VALUELESS.includes(kinds[local]) : flow.isLive(index, local);
      live[local] = isLive ? locals[local] : undefined;
    }
    return live;
  }
}
