import type { Address, Ref } from '@zerospot/arena';
import { Global, MethodField } from '@zerospot/arena/constants';
import { EntryFrameField, FrameField, FrameType, Word } from './constants.js';
import type { ZeroStack } from './zero-stack.js';

/** A view of one frame. It is valid until the stack changes. */
export abstract class ZeroFrame {
  constructor(
    readonly stack: ZeroStack,
    readonly address: Address,
    /** The lowest word that the frame owns. Arguments of a call belong to the callee. */
    readonly sp: Address,
  ) {}

  protected field(offset: number): number {
    return this.stack.arena.i32[this.address + offset];
  }

  get type(): FrameType {
    return this.field(FrameField.frameType);
  }

  /** The highest word that the frame owns. */
  get highestAddress(): Address {
    return this.address;
  }

  /** The caller's frame. */
  get next(): ZeroFrame | undefined {
    return frameAt(this.stack, this.field(FrameField.nextFrame), this.highestAddress + Word.units);
  }

  isEntryFrame(): this is EntryFrame {
    return this.type === FrameType.entry;
  }

  isInterpreterFrame(): this is InterpreterFrame {
    return this.type === FrameType.interpreter;
  }

  isFakeStubFrame(): this is FakeStubFrame {
    return this.type === FrameType.fakeStub;
  }

  asEntryFrame(): EntryFrame {
    if (this.isEntryFrame()) return this;
    throw new TypeError('not an EntryFrame');
  }

  asInterpreterFrame(): InterpreterFrame {
    if (this.isInterpreterFrame()) return this;
    throw new TypeError('not an InterpreterFrame');
  }
}

/** Takes the words from `frame` to `frame + lastField`, and links the frame in. */
function pushHeader(stack: ZeroStack, frame: Address, lastField: number, type: FrameType): void {
  const { i32 } = stack.arena;
  stack.alloc((stack.sp - frame - lastField) / Word.units);
  i32[frame + FrameField.nextFrame] = stack.topFrameAddress;
  i32[frame + FrameField.frameType] = type;
  stack.topFrameAddress = frame;
}

/** Marks where the runtime called Java. The arguments are pushed after it is built. */
export class EntryFrame extends ZeroFrame {
  static build(stack: ZeroStack, callWrapper: number = 0): EntryFrame {
    const { i32 } = stack.arena;
    const frame = stack.sp - Word.units;
    pushHeader(stack, frame, EntryFrameField.last, FrameType.entry);
    i32[frame + EntryFrameField.callWrapper] = callWrapper;
    i32[frame + FrameField.bcp] = Global.callStubCode;
    i32[frame + FrameField.locals] = 0;
    return new EntryFrame(stack, frame, stack.sp);
  }

  /** The runtime's number for the call. */
  get callWrapper(): number {
    return this.field(EntryFrameField.callWrapper);
  }
}

/** A bare header, which keeps the stack walkable across a runtime call that has no frame. */
export class FakeStubFrame extends ZeroFrame {
  static build(stack: ZeroStack): FakeStubFrame {
    const frame = stack.sp - Word.units;
    pushHeader(stack, frame, FrameField.frameType, FrameType.fakeStub);
    return new FakeStubFrame(stack, frame, stack.sp);
  }
}

/** One activation of a Java method. */
export class InterpreterFrame extends ZeroFrame {
  /** Builds a frame for a Method record whose arguments are on top of the stack. */
  static build(stack: ZeroStack, method: Address): InterpreterFrame {
    return new InterpreterFrame(stack, InterpreterFrame.push(stack, method), stack.sp);
  }

  /** As `build`, for code that has no use for a view: it returns the frame's address. */
  static push(stack: ZeroStack, method: Address): Address {
    const { i32 } = stack.arena;
    const parameterUnits = i32[method + MethodField.parameterUnits];
    if (parameterUnits > 0) stack.peek(parameterUnits / Word.units - 1);
    const locals = stack.sp + parameterUnits - Word.units;
    const frame = locals - i32[method + MethodField.localUnits];
    pushHeader(stack, frame, FrameField.stackBase, FrameType.interpreter);
    i32[frame + FrameField.method] = method;
    i32[frame + FrameField.bcp] = i32[method + MethodField.code];
    i32[frame + FrameField.locals] = locals;
    i32[frame + FrameField.stackBase] = frame + FrameField.stackBase;
    return frame;
  }

  override get highestAddress(): Address {
    return this.locals;
  }

  get method(): Address {
    return this.field(FrameField.method);
  }

  /** The address of the current instruction in the method's rewritten code. */
  get bcp(): Address {
    return this.field(FrameField.bcp);
  }

  set bcp(bcp: Address) {
    this.stack.arena.i32[this.address + FrameField.bcp] = bcp;
  }

  /** The address of local 0. */
  get locals(): Address {
    return this.field(FrameField.locals);
  }

  get localCount(): number {
    return (this.locals - this.address) / Word.units;
  }

  /** A long or double in locals n and n + 1 has its value at the address of n + 1. */
  localAddress(index: number): Address {
    return this.locals - checked(index, this.localCount, 'local') * Word.units;
  }

  local(index: number): number {
    return this.stack.arena.i32[this.localAddress(index)];
  }

  setLocal(index: number, value: number): void {
    this.stack.arena.i32[this.localAddress(index)] = value;
  }

  /** Where sp stands when there are no operands. */
  get stackBase(): Address {
    return this.field(FrameField.stackBase);
  }

  get operandCount(): number {
    return (this.stackBase - this.sp) / Word.units;
  }

  /** Operands count from the bottom of the expression stack. */
  operandAddress(index: number): Address {
    return this.stackBase - (checked(index, this.operandCount, 'operand') + 1) * Word.units;
  }

  operand(index: number): number {
    return this.stack.arena.i32[this.operandAddress(index)];
  }

  /** How many monitor slots there are, free ones too. */
  get monitorCount(): number {
    return (this.address + FrameField.stackBase - this.stackBase) / Word.units;
  }

  monitorAddress(index: number): Address {
    const slot = checked(index, this.monitorCount, 'monitor');
    return this.address + FrameField.firstMonitor - slot * Word.units;
  }

  /** The object in a monitor slot, or 0 if the slot is free. */
  monitor(index: number): Ref {
    return this.stack.arena.i32[this.monitorAddress(index)];
  }

  /** Adds a monitor slot to the youngest frame, moving its operands down. Returns a fresh view. */
  addMonitor(object: Ref): InterpreterFrame {
    const { stack, stackBase } = this;
    if (stack.topFrameAddress !== this.address) throw new TypeError('not the youngest frame');
    const { i32 } = stack.arena;
    const sp = stack.alloc(1);
    i32.copyWithin(sp, sp + Word.units, stackBase);
    i32[this.address + FrameField.stackBase] = stackBase - Word.units;
    i32[stackBase - Word.units] = object;
    return new InterpreterFrame(stack, this.address, sp);
  }
}

function checked(index: number, count: number, what: string): number {
  if (index >= 0 && index < count) return index;
  throw new RangeError(`no ${what} ${index}: the frame has ${count}`);
}

/** A view of the frame at `address`, whose lowest word is at `sp`. */
export function frameAt(stack: ZeroStack, address: Address, sp: Address): ZeroFrame | undefined {
  if (address === 0) return undefined;
  const type = stack.arena.i32[address + FrameField.frameType];
  if (type === FrameType.interpreter) return new InterpreterFrame(stack, address, sp);
  if (type === FrameType.entry) return new EntryFrame(stack, address, sp);
  if (type === FrameType.fakeStub) return new FakeStubFrame(stack, address, sp);
  throw new TypeError(`the frame at ${address} has the unknown type ${type}`);
}
