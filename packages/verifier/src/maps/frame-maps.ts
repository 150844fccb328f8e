import type { ClassFile, Code, Member } from '@zerospot/classfile';
import { type Blocks, findBlocks } from '../dataflow.js';
import { SlotKind } from '../constants.js';
import { select, slotKind, type State } from './contexts.js';
import { KindFlow } from './kind-flow.js';

/** What each slot of a frame holds. A long or double at n is followed by `secondHalf` at n + 1. */
export interface FrameMap {
  /** All `max_locals` of them. */
  readonly locals: SlotKind[];
  /** Bottom first. */
  readonly stack: SlotKind[];
}

/** Reads a return address in the running frame, and gives the bci that it returns to. */
export type ReadReturnAddress = (area: 'local' | 'stack', index: number) => number;

/**
 * The reference maps of one method, whose code must be verified or trusted. They come from a
 * dataflow that runs on first use, loads no class and needs no StackMapTable.
 *
 * As in HotSpot's interpreter, a local keeps its kind after its last use, so an object stays
 * reachable until its local is overwritten or paths that disagree about the local join.
 */
export class FrameMaps {
  private outline: Blocks | undefined;
  private flow: KindFlow | undefined;

  constructor(
    private readonly file: ClassFile,
    private readonly method: Member,
  ) {}

  /** Whether the method has a `jsr`. If not, a map depends on the bci alone and may be cached. */
  get hasSubroutines(): boolean {
    return this.blocks.hasSubroutines;
  }

  /**
   * The frame before the instruction at `bci` executes.
   * @param readReturnAddress is needed only if the method has subroutines, and is asked only about
   *   slots that are sure to hold a return address.
   * @throws RangeError if no reachable instruction starts at `bci`.
   */
  at(bci: number, readReturnAddress: ReadReturnAddress = cannotRead): FrameMap {
    const flow = (this.flow ??= new KindFlow(this.file, this.method, this.body, this.blocks));
    const { localCount } = flow;
    const state = select(flow.statesAt(bci), (slot) =>
      slot < localCount
        ? readReturnAddress('local', slot)
        : readReturnAddress('stack', slot - localCount),
    );
    const locals = kindsOf(state.slice(0, localCount));
    for (let left = this.body.maxLocals - localCount; left > 0; left--) locals.push(SlotKind.dead);
    return { locals, stack: kindsOf(state.slice(localCount)) };
  }

  private get body(): Code {
    const body = this.method.attribute('Code');
    if (body === undefined) throw new RangeError(`The method ${this.method.name} has no code`);
    return body;
  }

  private get blocks(): Blocks {
    return (this.outline ??= findBlocks(this.body));
  }
}

function cannotRead(): never {
  throw new TypeError('The map of a frame in a subroutine needs readReturnAddress');
}

/** Half of a long or double whose other half was overwritten is dead. */
function kindsOf(slots: State): SlotKind[] {
  const isWide = (slot: number): boolean => slot === SlotKind.long || slot === SlotKind.double;
  return slots.map((slot, at) => {
    if (isWide(slot) && slots[at + 1] !== SlotKind.secondHalf) return SlotKind.dead;
    if (slot === SlotKind.secondHalf && !isWide(slots[at - 1])) return SlotKind.dead;
    return slotKind(slot);
  });
}
