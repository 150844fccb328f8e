import type { Address, Ref } from '@zerospot/arena';
import { Global, MethodField } from '@zerospot/arena/constants';
import { checkAddress, checkedIndex, checkInt, StackBoundsError } from './checks.js';
import { EntryFrameField, FrameField, FrameType, Word } from './constants.js';
import { localOffsetInBytes, longInSlot, oopAddrInSlot } from './slots.js';
import { stackBaseOf, StackFrameStream } from './stack-frame-stream.js';
import type { ZeroStack } from './zero-stack.js';

/** A view of one frame. It is valid until the stack changes. */
export abstract class ZeroFrame {
  constructor(
    readonly stack: ZeroStack,
    /** Where word 0 of the frame lies. */
    readonly address: Address,
    /** The lowest word that the frame owns. Arguments of a call belong to the callee. */
    readonly sp: Address,
  ) {}

  /** A view of the frame at which a walk stands, which stays there when the walk goes on. */
  static at({ stack, address, sp, type, isDone }: StackFrameStream): ZeroFrame | undefined {
    if (isDone) return undefined;
    if (type === FrameType.interpreter) return new InterpreterFrame(stack, address, sp);
    if (type === FrameType.shark) return new SharkFrame(stack, address, sp);
    return new (type === FrameType.entry ? EntryFrame : FakeStubFrame)(stack, address, sp);
  }

  protected field(offset: number): number {
    return this.stack.arena.i32[this.address + offset];
  }

  /** The frame's type, as its header records it. */
  get type(): FrameType {
    return this.field(FrameField.frameType);
  }

  /** The highest word that the frame owns. */
  get highestAddress(): Address {
    return this.address;
  }

  /** The caller's frame. */
  get next(): ZeroFrame | undefined {
    const walk = new StackFrameStream(this.stack, this.address, this.sp);
    walk.next();
    return ZeroFrame.at(walk);
  }

  /** Where sp stands when there are no operands. */
  get stackBase(): Address {
    return stackBaseOf(this.stack.arena.i32, this.address);
  }

  /** How many words the expression stack holds. */
  get operandCount(): number {
    return (this.stackBase - this.sp) / Word.units;
  }

  /** Operands count from the bottom of the expression stack. */
  operandAddress(index: number): Address {
    return this.stackBase - (checkedIndex(index, this.operandCount, 'operand') + 1) * Word.units;
  }

  /** The int or reference in an operand. */
  operand(index: number): number {
    return this.stack.arena.i32[this.operandAddress(index)];
  }

  /** Whether the runtime called Java here. */
  isEntryFrame(): this is EntryFrame {
    return this.type === FrameType.entry;
  }

  /** Whether this is a method's frame. */
  isInterpreterFrame(): this is InterpreterFrame {
    return this.type === FrameType.interpreter || this.type === FrameType.shark;
  }

  /** Whether this is a method's frame that compiled code has left. */
  isSharkFrame(): this is SharkFrame {
    return this.type === FrameType.shark;
  }

  /** Whether this marks a runtime call that has no frame of its own. */
  isFakeStubFrame(): this is FakeStubFrame {
    return this.type === FrameType.fakeStub;
  }

  /** This frame, or a TypeError if it is of another type. */
  asEntryFrame(): EntryFrame {
    if (this.isEntryFrame()) return this;
    throw new TypeError('not an EntryFrame');
  }

  /** This frame, or a TypeError if it is of another type. */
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
  /** Pushes an EntryFrame, which keeps an int of the caller's choice. */
  static build(stack: ZeroStack, callWrapper: number = 0): EntryFrame {
    checkInt(callWrapper, 'callWrapper');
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
  /** Pushes a FakeStubFrame. */
  static build(stack: ZeroStack): FakeStubFrame {
    const frame = stack.sp - Word.units;
    pushHeader(stack, frame, FrameField.frameType, FrameType.fakeStub);
    return new FakeStubFrame(stack, frame, stack.sp);
  }
}

/** One activation of a Java method. */
export class InterpreterFrame extends ZeroFrame {
  /** Builds a frame for a Method record whose arguments are the youngest frame's last operands. */
  static build(stack: ZeroStack, method: Address): InterpreterFrame {
    return new InterpreterFrame(stack, InterpreterFrame.push(stack, method), stack.sp);
  }

  /** As `build`, for code that has no use for a view: it returns the frame's address. */
  static push(stack: ZeroStack, method: Address): Address {
    checkAddress(stack.arena, method, 'method');
    const { i32 } = stack.arena;
    const parameterUnits = i32[method + MethodField.parameterUnits];
    if (parameterUnits > stack.operandCount * Word.units) throw new StackBoundsError('underflow');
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

  /** The address of the Method record. */
  get method(): Address {
    return this.field(FrameField.method);
  }

  /** The address of the current instruction in the method's rewritten code. */
  get bcp(): Address {
    return this.field(FrameField.bcp);
  }

  set bcp(bcp: Address) {
    // A Method record that is not linked has its code at 0.
    if (bcp !== 0) checkAddress(this.stack.arena, bcp, 'bcp');
    this.stack.arena.i32[this.address + FrameField.bcp] = bcp;
  }

  /** The address of local 0. */
  get locals(): Address {
    return this.field(FrameField.locals);
  }

  /** How many words of locals there are, the parameters among them. */
  get localCount(): number {
    return (this.locals - this.address) / Word.units;
  }

  /** A long or double in locals n and n + 1 has its value at the address of n + 1. */
  localAddress(index: number): Address {
    const offset = localOffsetInBytes(checkedIndex(index, this.localCount, 'local'));
    return this.locals + offset / Int32Array.BYTES_PER_ELEMENT;
  }

  /** The int or reference in a local. */
  local(index: number): number {
    return this.stack.arena.i32[this.localAddress(index)];
  }

  /** The long in locals `index` and `index + 1`. */
  localLong(index: number): bigint {
    const slot = this.localAddress(index);
    checkedIndex(index + 1, this.localCount, 'local');
    return longInSlot(this.stack.arena, slot);
  }

  /** Stores an int or a reference in a local. */
  setLocal(index: number, value: number): void {
    this.stack.arena.i32[this.localAddress(index)] = value;
  }

  /** How many monitor slots there are, free ones too. */
  get monitorCount(): number {
    return (this.address + FrameField.stackBase - this.stackBase) / Word.units;
  }

  /** Where a monitor slot keeps its object. Slot 0 is the oldest. */
  monitorAddress(index: number): Address {
    const slot = checkedIndex(index, this.monitorCount, 'monitor');
    return oopAddrInSlot(this.address + FrameField.firstMonitor - slot * Word.units);
  }

  /** The object in a monitor slot, or 0 if the slot is free. */
  monitor(index: number): Ref {
    return this.stack.arena.i32[this.monitorAddress(index)];
  }

  /** Adds a monitor slot to the youngest frame, moving its operands down. Returns a fresh view. */
  addMonitor(object: Ref): InterpreterFrame {
    checkInt(object, 'object');
    const { stack, address } = this;
    if (stack.topFrameAddress !== address || !this.isInterpreterFrame()) {
      throw new TypeError('not the youngest frame');
    }
    const { i32 } = stack.arena;
    const slot = this.stackBase - Word.units;
    const sp = stack.alloc(1);
    i32.copyWithin(sp, sp + Word.units, slot + Word.units);
    i32[address + FrameField.stackBase] = slot;
    i32[oopAddrInSlot(slot)] = object;
    return stack.topFrame!.asInterpreterFrame();
  }
}

/**
 * An activation that compiled code has left on the stack, so that the runtime can see it. An inlined
 * method has one of its own. It has the words of an InterpreterFrame, with zeros in the dead ones, so
 * that either compiled code or an interpreter can go on with it.
 */
export class SharkFrame extends InterpreterFrame {
  /** Builds a frame for a Method record whose arguments are the youngest frame's last operands. */
  static override build(stack: ZeroStack, method: Address): SharkFrame {
    const frame = InterpreterFrame.push(stack, method);
    stack.arena.i32[frame + FrameField.frameType] = FrameType.shark;
    return new SharkFrame(stack, frame, stack.sp);
  }

  /** Makes it a plain InterpreterFrame, and returns a fresh view. */
  deoptimize(): InterpreterFrame {
    this.stack.arena.i32[this.address + FrameField.frameType] = FrameType.interpreter;
    return new InterpreterFrame(this.stack, this.address, this.sp);
  }
}
