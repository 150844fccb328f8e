import {
  type ClassFile,
  type Code,
  instructionLength,
  type Member,
  opcodes,
  parameterSlots,
  parseMethodDescriptor,
  slotsOf,
} from '@zerospot/classfile';
import { ConstantTag, Op } from '@zerospot/classfile/constants';
import {
  type Blocks,
  branchTarget,
  isStatic,
  isStore,
  localIndex,
  localsTouched,
  plainOpcode,
  shuffle,
  switchTargets,
  u2,
} from '../dataflow.js';
import { SlotKind } from '../constants.js';
import { errorAt } from '../errors.js';
import { covers, returnAddressTo, returnBci, separate, slotKind, type State } from './contexts.js';

/** A forward dataflow that finds the kind of every slot at the start of each basic block. */
export class KindFlow {
  /** How many of a state's slots are locals. Those that no instruction touches are left out. */
  readonly localCount: number;
  private readonly code: Uint8Array;
  private readonly entries = new Map<number, State[]>();
  private readonly pending: Uint8Array;

  /** @param spend is told of the work done, in slots visited, and may throw to put an end to it. */
  constructor(
    private readonly file: ClassFile,
    private readonly method: Member,
    private readonly body: Code,
    private readonly blocks: Blocks,
    private readonly spend: (bci: number, work: number) => void = () => {},
  ) {
    this.code = body.code;
    this.pending = new Uint8Array(body.code.length);
    const entry: State = isStatic(method) ? [] : [SlotKind.reference];
    for (const type of parseMethodDescriptor(method.descriptor).parameters) push(entry, type[0]);
    while (entry.length < blocks.localsUsed) entry.push(SlotKind.dead);
    this.localCount = entry.length;
    this.flowTo(0, entry);
    this.solve();
  }

  /** The states before the instruction at `bci`, one per calling context. */
  statesAt(bci: number): State[] {
    let at = this.blocks.leaders.lastIndexOf(1, bci);
    const states = this.entries.get(at)?.map((state) => state.slice());
    for (; states !== undefined && at < bci; at += instructionLength(this.code, at)) {
      for (const state of states) this.execute(state, at, plainOpcode(this.code, at));
    }
    if (states === undefined || at !== bci) {
      throw new RangeError(`No reachable instruction of ${this.method.name} is at bci ${bci}`);
    }
    return states;
  }

  /** Sweeps in code order, in which most blocks come after all that lead to them. */
  private solve(): void {
    const { pending } = this;
    for (let bci = 0; bci >= 0;) {
      pending[bci] = 0;
      const handlers = this.handlersAt(bci);
      for (const state of this.entries.get(bci)!) this.runBlock(bci, state.slice(), handlers);
      const later = pending.indexOf(1, bci);
      if (later < 0) this.spend(bci, pending.length >> 4);
      bci = later >= 0 ? later : pending.indexOf(1);
    }
  }

  private handlersAt(bci: number): number[] {
    const handlers: number[] = [];
    for (const { startPc, endPc, handlerPc } of this.body.exceptionTable) {
      if (startPc <= bci && bci < endPc) handlers.push(handlerPc);
    }
    this.spend(bci, this.body.exceptionTable.length);
    return handlers;
  }

  private runBlock(start: number, state: State, handlers: number[]): void {
    const { code } = this;
    for (let bci = start, localsChanged = true; ;) {
      if (localsChanged && handlers.length > 0) {
        const thrown = state.slice(0, this.localCount);
        thrown.push(SlotKind.reference);
        for (const handler of handlers) this.flowTo(handler, thrown);
      }
      const opcode = plainOpcode(code, bci);
      const next = bci + instructionLength(code, bci);
      this.execute(state, bci, opcode);
      if (this.blocks.leaders[next]) {
        this.spend(bci, 8 * (next - start));
        return this.leaveBlock(state, bci, opcode, next);
      }
      localsChanged = isStore(opcode);
      bci = next;
    }
  }

  private leaveBlock(state: State, bci: number, opcode: Op, next: number): void {
    const { code } = this;
    const { flow } = opcodes[opcode];
    if (flow === 'next' || flow === 'branch') this.flowTo(next, state);
    if (flow === 'branch' || flow === 'goto' || flow === 'jsr') {
      this.flowTo(branchTarget(code, bci), state);
    } else if (flow === 'switch') {
      for (const target of switchTargets(code, bci)) this.flowTo(target, state);
    } else if (flow === 'ret') {
      const address = state[localIndex(code, bci)];
      if (slotKind(address) !== SlotKind.returnAddress) this.fail(bci, 'Bad return address');
      // An address can be used only once. Forgetting it lets the contexts join again.
      const returned = state.map((slot) => (slot === address ? SlotKind.dead : slot));
      this.flowTo(returnBci(address), returned);
    }
  }

  private flowTo(bci: number, state: State): void {
    const known = this.entries.get(bci) ?? [];
    this.spend(bci, (known.length + 1) * (state.length + 8));
    for (const other of known) {
      if (other.length !== state.length) this.fail(bci, 'Inconsistent stack height');
      if (covers(other, state)) return;
    }
    this.spend(bci, known.length * state.length);
    this.entries.set(bci, known.length === 0 ? [state.slice()] : separate([...known, state]));
    this.pending[bci] = 1;
  }

  private execute(state: State, bci: number, opcode: Op): void {
    const { code } = this;
    const { pool } = this.file;
    if (isStore(opcode)) {
      const index = localIndex(code, bci);
      for (let at = localsTouched(opcode) - 1; at >= 0; at--) state[index + at] = state.pop()!;
    } else if (opcode >= Op.pop && opcode <= Op.swap) {
      state.length = shuffle(opcode, state, state.length);
    } else if (opcode >= Op.ldc && opcode <= Op.ldc2_w) {
      push(state, this.constantType(opcode === Op.ldc ? code[bci + 1] : u2(code, bci + 1)));
    } else if (opcode >= Op.getstatic && opcode <= Op.putfield) {
      const { descriptor } = pool.memberReference(u2(code, bci + 1));
      if (opcode >= Op.getfield) state.pop();
      if (opcode === Op.getstatic || opcode === Op.getfield) push(state, descriptor[0]);
      else drop(state, slotsOf(descriptor));
    } else if (opcode >= Op.invokevirtual && opcode <= Op.invokedynamic) {
      const index = u2(code, bci + 1);
      const isDynamic = opcode === Op.invokedynamic;
      const { descriptor } = isDynamic ? pool.dynamic(index) : pool.memberReference(index);
      drop(state, parameterSlots(descriptor) + (isDynamic || opcode === Op.invokestatic ? 0 : 1));
      push(state, returnLetter(descriptor));
      this.spend(bci, descriptor.length >> 2);
    } else if (opcode === Op.multianewarray) {
      drop(state, code[bci + 3]);
      state.push(SlotKind.reference);
    } else if (opcode === Op.jsr || opcode === Op.jsr_w) {
      state.push(returnAddressTo(bci + opcodes[opcode].length));
    } else {
      // The collector would not have kept such a local up to date.
      if (opcode === Op.aload && state[localIndex(code, bci)] !== SlotKind.reference) {
        this.fail(bci, 'Bad local variable type');
      }
      const { pops, pushes } = opcodes[opcode];
      for (let at = 0; at < pops.length; at++) drop(state, slotsOf(pops[at]));
      if (pushes !== '') push(state, pushes);
    }
  }

  private constantType(index: number): string {
    switch (this.file.pool.tag(index)) {
      case ConstantTag.integer:
        return 'I';
      case ConstantTag.float:
        return 'F';
      case ConstantTag.long:
        return 'J';
      case ConstantTag.double:
        return 'D';
      case ConstantTag.dynamic:
        return this.file.pool.dynamic(index).descriptor[0];
      default:
        return 'A';
    }
  }

  private fail(bci: number, reason: string): never {
    throw errorAt('java/lang/VerifyError', this.file, this.method, bci, reason);
  }
}

/** The kind of a value's first slot, by the first letter of its descriptor or the opcode table's. */
function kindOf(letter: string): SlotKind {
  switch (letter) {
    case 'J':
      return SlotKind.long;
    case 'D':
      return SlotKind.double;
    case 'F':
      return SlotKind.float;
    case 'A':
    case 'L':
    case '[':
      return SlotKind.reference;
    default:
      return SlotKind.int;
  }
}

/** `V`, a primitive type's letter, or `A`. It reads from the end, as a class name may contain `)`. */
function returnLetter(descriptor: string): string {
  const last = descriptor[descriptor.length - 1];
  return last !== ';' && descriptor[descriptor.length - 2] === ')' ? last : 'A';
}

function push(state: State, letter: string): void {
  const slots = slotsOf(letter);
  if (slots > 0) state.push(kindOf(letter));
  if (slots > 1) state.push(SlotKind.secondHalf);
}

function drop(state: State, count: number): void {
  for (let left = count; left > 0; left--) state.pop();
}
