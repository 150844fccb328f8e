import type { Address, Arena } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import type { Method } from '@zerospot/runtime';
import { type FrameMap, FrameMaps } from '@zerospot/verifier';
import { Flow } from './compiler/flow.js';
import { ReceiverField } from './records.js';
import { Signature } from './signature.js';

/** How a Method record is entered by an interpreter, whether or not it has compiled code. */
export function kindOf({ i32 }: Arena, method: Address): MethodKind {
  const kind = i32[method + MethodField.kind];
  return kind === MethodKind.counted ? i32[method + MethodField.countedKind] : kind;
}

/** One class of receiver that a call has seen. */
export interface ReceiverRow {
  readonly klass: Address;
  readonly count: number;
}

/** What Shark knows of one method: its shape, and the profile that first-tier code keeps of it. */
export class MethodData {
  readonly signature: Signature;
  /** As in `java/lang/Math.min(II)I`. */
  readonly key: string;
  /** How many nodes its last optimised code had. */
  compiledSize = 0;
  private analysis: Flow | undefined = undefined;
  private maps: FrameMaps | undefined = undefined;
  /** Where the counters lie, by the index of their instruction. */
  private readonly blockCounters = new Map<number, Address>();
  private readonly receiverCounters = new Map<number, Address>();
  private readonly arena: Arena;

  /** @param allocate Gives zeroed units. */
  constructor(
    readonly method: Method,
    private readonly allocate: (units: number) => Address,
  ) {
    this.arena = method.holder.universe.arena;
    this.signature = Signature.of(method);
    this.key = `${method.holder.name}.${method.name}${method.descriptor}`;
  }

  get kind(): MethodKind {
    return kindOf(this.arena, this.method.address);
  }

  /** Whether it has been linked, and means what its bytecodes say. */
  get hasBytecodes(): boolean {
    const { kind } = this;
    const isRewritten = this.arena.i32[this.method.address + MethodField.code] !== 0;
    return isRewritten && methodKindTraits[kind].fallback !== MethodKind.native;
  }

  get flow(): Flow {
    return (this.analysis ??= new Flow(this.arena, this.method));
  }

  /** What the words of a frame hold before an instruction. */
  frameAt(index: number): FrameMap {
    const { method } = this;
    this.maps ??= new FrameMaps(method.holder.file!, method.member!);
    return this.maps.at(method.bciAt(this.flow.bcpAt(index)));
  }

  /** The counter of the block that begins at an instruction. */
  blockCounter(index: number): Address {
    return this.counters(this.blockCounters, index, 1);
  }

  /** How often the block of an instruction has run. */
  countAt(index: number): number {
    while (!this.flow.leaders[index]) index--;
    return this.arena.i32[this.blockCounters.get(index) ?? 0] >>> 0;
  }

  get highestCount(): number {
    let highest = 0;
    for (const index of this.blockCounters.keys()) highest = Math.max(highest, this.countAt(index));
    return highest;
  }

  /** How many of its instructions have run, or all if it has no profile. */
  get reachedLength(): number {
    const { flow } = this;
    if (this.countAt(0) === 0) return flow.length;
    let length = 0;
    for (const { start, end } of flow.blocks) if (this.countAt(start) > 0) length += end - start;
    return length;
  }

  /** The ReceiverFields of a call. */
  receiverCounter(index: number): Address {
    return this.counters(this.receiverCounters, index, ReceiverField.size);
  }

  /** The most frequent first, and how often a call has seen any other. */
  receiversAt(index: number): { rows: ReceiverRow[]; others: number } {
    const { i32 } = this.arena;
    const first = this.receiverCounters.get(index) ?? 0;
    const rows: ReceiverRow[] = [];
    for (let row = first; row < first + ReceiverField.others; row += ReceiverField.rowUnits) {
      if (i32[row] !== 0) rows.push({ klass: i32[row], count: i32[row + 1] >>> 0 });
    }
    rows.sort((one, other) => other.count - one.count);
    return { rows, others: i32[first + ReceiverField.others] >>> 0 };
  }

  /** Empties the rows of classes that are being unloaded. */
  forgetReceivers(dead: ReadonlySet<Address>): void {
    const { i32 } = this.arena;
    for (const first of this.receiverCounters.values()) {
      for (let row = first; row < first + ReceiverField.others; row += ReceiverField.rowUnits) {
        if (dead.has(i32[row])) i32.fill(0, row, row + ReceiverField.rowUnits);
      }
    }
  }

  private counters(table: Map<number, Address>, index: number, units: number): Address {
    let address = table.get(index);
    if (address === undefined) table.set(index, (address = this.allocate(units)));
    return address;
  }
}
