import type { Address, Arena } from '@zerospot/arena';
import { StackField, ThreadField } from '@zerospot/arena/constants';
import { trapTraits } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Vm } from '@zerospot/runtime';
import { SlotKind } from '@zerospot/verifier/constants';
import type { ZeroFrame } from '@zerospot/zero-stack';
import { FrameType, Word } from '@zerospot/zero-stack/constants';
import type { Both, Difference } from '../model.js';
import { operandBase, type SlotKinds } from '../stacks/slot-kinds.js';
import { describeReference, describeValue, hex } from '../stacks/values.js';

/** The fields of a thread's record that both must leave alike. */
const THREAD_FIELDS = [
  ['the youngest frame', StackField.topFrame],
  ['the method to enter', ThreadField.callee],
  ['the top of the TLAB', ThreadField.tlabTop],
] as const;

const METHOD_FRAMES = [FrameType.interpreter, FrameType.shark];

/** Whether a slot of this kind holds the same in both. All NaNs count as one. */
function isSameValue(a: Arena, b: Arena, kind: SlotKind, address: Address): boolean {
  switch (kind) {
    case SlotKind.long:
      return a.i32[address] === b.i32[address] && a.i32[address + 1] === b.i32[address + 1];
    case SlotKind.double:
      return Object.is(a.f64[address >> 1], b.f64[address >> 1]);
    case SlotKind.float:
      return Object.is(a.f32[address], b.f32[address]);
    default:
      return a.i32[address] === b.i32[address];
  }
}

/**
 * Compares a thread of the leader with its twin. Two VMs that have agreed so far keep everything at
 * the same addresses, so the leader's frames say where to look in both.
 */
export class ThreadCheck {
  private readonly leader: Arena;
  private readonly follower: Arena;

  constructor(
    private readonly vms: Both<Vm>,
    private readonly kinds: SlotKinds,
  ) {
    [this.leader, this.follower] = vms.map(({ arena }) => arena);
  }

  /** What differs in the record and the youngest frame of a thread that has just stopped. */
  afterTrap(thread: JavaThread, trap: Trap): Difference | undefined {
    const { address } = thread;
    // The operands of an instruction that throws are discarded, so they may be anything.
    const hasOperands = !trapTraits[trap].throws;
    for (const [what, field] of THREAD_FIELDS) {
      if (this.differs(address + field)) return this.difference(what, address + field);
    }
    if (this.differs(address + ThreadField.budget)) {
      const budget = ({ arena }: Vm): string => String(arena.i32[address + ThreadField.budget]);
      return { what: 'the budget', values: this.both(budget) };
    }
    if (hasOperands && this.differs(address + StackField.sp)) {
      const depth = ({ arena: { i32 } }: Vm): string =>
        `${(i32[address + StackField.top] - i32[address + StackField.sp]) / Word.units} words`;
      return { what: 'the depth of the stack', values: this.both(depth) };
    }
    for (let index = 0; index < trapTraits[trap].argumentCount; index++) {
      const argument = address + ThreadField.trapArgument + index;
      if (this.differs(argument)) return this.difference(`an argument of ${Trap[trap]}`, argument);
    }
    return this.inFrame(thread, thread.stack.topFrame!, hasOperands);
  }

  /** What differs in the frames of a thread, which the runtime may be at work on. */
  inStack(thread: JavaThread): Difference | undefined {
    let depth = 0;
    for (const frame of thread.stack.frames()) {
      const found = this.inFrame(thread, frame, depth > 0);
      if (found) return { ...found, what: `${found.what} of frame ${depth} of "${thread.name}"` };
      depth++;
    }
    return undefined;
  }

  private inFrame(
    thread: JavaThread,
    frame: ZeroFrame,
    hasOperands: boolean,
  ): Difference | undefined {
    const base = operandBase(frame);
    // The header, and then the monitors.
    for (let word = frame.address; word >= base; word -= Word.units) {
      if (!this.differs(word)) continue;
      const index = (frame.address - word) / Word.units;
      // A SharkFrame has the words of an InterpreterFrame.
      if (index === 1 && this.vms.every(({ arena }) => METHOD_FRAMES.includes(arena.i32[word])))
        continue;
      if (index <= 5) return this.difference(`word ${index} of the frame's header`, word);
      const values = this.both((vm) => describeReference(vm, vm.arena.i32[word]));
      return { what: `monitor ${index - 6}`, values };
    }
    const { locals, stack } = this.kinds.of(thread, frame);
    const operandCount = hasOperands ? Math.min(stack.length, (base - frame.sp) / Word.units) : 0;
    return (
      this.inSlots('operand', stack, base - Word.units, operandCount) ??
      this.inSlots('local', locals, frame.highestAddress, locals.length)
    );
  }

  private inSlots(
    area: string,
    kinds: readonly SlotKind[],
    first: Address,
    count: number,
  ): Difference | undefined {
    for (let index = 0; index < count; index++) {
      let kind = kinds[index];
      if (kind === SlotKind.dead || kind === SlotKind.long || kind === SlotKind.double) continue;
      // A long or double lies in its second slot.
      if (kind === SlotKind.secondHalf) kind = kinds[index - 1];
      const address = first - index * Word.units;
      if (isSameValue(this.leader, this.follower, kind, address)) continue;
      const values = this.both((vm) => describeValue(vm, kind, vm.arena.i32, address));
      return { what: `${area} ${index}`, values };
    }
    return undefined;
  }

  private differs(address: Address): boolean {
    return this.leader.i32[address] !== this.follower.i32[address];
  }

  private difference(what: string, address: Address): Difference {
    return { what, values: this.both(({ arena }) => hex(arena.i32[address])) };
  }

  private both(describe: (vm: Vm) => string): Both<string> {
    return [describe(this.vms[0]), describe(this.vms[1])];
  }
}
