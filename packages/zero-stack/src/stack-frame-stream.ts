import type { Address } from '@zerospot/arena';
import { checkAddress } from './checks.js';
import { EntryFrameField, FrameField, FrameType, Word } from './constants.js';
import type { ZeroStack } from './zero-stack.js';

/** Where sp stands when a frame has no operands. A new type of frame is first taught here. */
export function stackBaseOf(i32: Int32Array, frame: Address): Address {
  const type = i32[frame + FrameField.frameType];
  if (type === FrameType.interpreter || type === FrameType.shark)
    return i32[frame + FrameField.stackBase];
  if (type === FrameType.entry) return frame + EntryFrameField.last;
  if (type === FrameType.fakeStub) return frame + FrameField.frameType;
  throw new TypeError(`the frame at ${frame} has the unknown type ${type}`);
}

/**
 * The one frame walker: a cursor that goes from the youngest frame to the oldest, and allocates
 * nothing on the way. It throws a TypeError on reaching a frame of a type that it does not know.
 *
 * A frame's extent and link are read on arrival, so the current frame may be changed or popped.
 *
 * @example
 * for (const frame = new StackFrameStream(stack); !frame.isDone; frame.next()) {
 *   if (frame.isInterpreterFrame) console.log(frame.method, frame.bcp);
 * }
 */
export class StackFrameStream {
  /** The current frame, or 0 past the oldest. */
  address: Address = 0;
  /** The current frame's type. */
  type: FrameType = FrameType.entry;
  /** The lowest word that the frame owns. Arguments of a call belong to the callee. */
  sp: Address = 0;
  /** The operands lie from `sp` up to here, and then any monitors up to `FrameField.firstMonitor`. */
  stackBase: Address = 0;
  /** The highest word that the frame owns: local 0, in an InterpreterFrame. */
  highestAddress: Address = 0;
  private caller: Address = 0;

  /** Starts at the youngest frame, or else at `frame`, whose lowest word is at `sp`. */
  constructor(
    readonly stack: ZeroStack,
    frame: Address = stack.topFrameAddress,
    sp: Address = stack.sp,
  ) {
    this.arriveAt(frame, sp);
  }

  /** Whether the walk has passed the oldest frame. Then only `sp` has a meaning. */
  get isDone(): boolean {
    return this.address === 0;
  }

  /** Steps to the caller's frame. */
  next(): void {
    if (this.isDone) throw new RangeError('the walk has passed the oldest frame');
    this.arriveAt(this.caller, this.highestAddress + Word.units);
  }

  /** Whether the current frame is a method's. A SharkFrame is an InterpreterFrame too. */
  get isInterpreterFrame(): boolean {
    return this.type === FrameType.interpreter || this.type === FrameType.shark;
  }

  /** An InterpreterFrame's Method record. */
  get method(): Address {
    return this.stack.arena.i32[this.address + FrameField.method];
  }

  /** Where an InterpreterFrame or an EntryFrame will resume. */
  get bcp(): Address {
    return this.stack.arena.i32[this.address + FrameField.bcp];
  }

  set bcp(bcp: Address) {
    checkAddress(this.stack.arena, bcp, 'bcp');
    this.stack.arena.i32[this.address + FrameField.bcp] = bcp;
  }

  private arriveAt(frame: Address, sp: Address): void {
    if (frame !== 0) {
      const { i32 } = this.stack.arena;
      this.stackBase = stackBaseOf(i32, frame);
      this.type = i32[frame + FrameField.frameType];
      this.highestAddress = this.isInterpreterFrame ? i32[frame + FrameField.locals] : frame;
      this.caller = i32[frame + FrameField.nextFrame];
    }
    this.address = frame;
    this.sp = sp;
  }
}
