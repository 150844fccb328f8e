import type { Address, Arena } from '@zerospot/arena';
import { Global, MethodField } from '@zerospot/arena/constants';
import {
  EntryFrame,
  FakeStubFrame,
  InterpreterFrame,
  newMethodRecord,
  StackFrameStream,
  type ZeroFrame,
  type ZeroStack,
} from '@zerospot/zero-stack';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { same } from '../same.js';
import { describeFrame, framesOf } from './frames.js';
import type { FrameDescription, FrameOperations } from './subjects.js';
import { thrownBy } from './trial.js';

/** Metadata is never freed, so the runs in one arena share a Method record for each shape. */
const methods = new WeakMap<Arena, Map<string, Address>>();

function methodOfShape(arena: Arena, parameterWords: number, maxLocals: number): Address {
  const known = methods.get(arena) ?? new Map<string, Address>();
  const shape = `${parameterWords} ${maxLocals}`;
  let method = known.get(shape);
  if (method === undefined) {
    method = newMethodRecord(arena, { parameterWords, maxLocals });
    // Nothing runs, so any address will do for the code.
    arena.i32[method + MethodField.code] = method + 1;
    methods.set(arena, known.set(shape, method));
  }
  return method;
}

/** What a frame remembers besides its contents. */
function headerOf(frame: ZeroFrame): number[] {
  if (frame.isInterpreterFrame()) return [frame.method, frame.bcp];
  if (!frame.isEntryFrame()) return [];
  const { i32 } = frame.stack.arena;
  return [
    frame.callWrapper,
    i32[frame.address + FrameField.bcp],
    i32[frame.address + FrameField.locals],
  ];
}

/** A ZeroStack's frames. It also checks what the model knows nothing of: headers, links and views. */
export class ZeroFrames implements FrameOperations {
  /** What `headerOf` must give for each frame, the oldest first. */
  private readonly headers: number[][];

  constructor(private readonly stack: ZeroStack) {
    this.headers = framesOf(stack).map(headerOf);
  }

  pushFrame(type: 'entry' | 'fakeStub'): void {
    const { stack } = this;
    const callWrapper = Math.imul(stack.usedWords, 0x9e3779b1);
    const isEntry = type === 'entry';
    this.expectYoungest(
      isEntry ? EntryFrame.build(stack, callWrapper) : FakeStubFrame.build(stack),
    );
    this.headers.push(isEntry ? [callWrapper, Global.callStubCode, 0] : []);
  }

  call(parameterWords: number, maxLocals: number): void {
    const { stack, headers } = this;
    const caller = stack.topFrame;
    if (caller?.isInterpreterFrame()) {
      const bcp = ++headers.at(-1)![1];
      (bcp % 2 === 0 ? caller : new StackFrameStream(stack)).bcp = bcp;
    }
    const method = methodOfShape(stack.arena, parameterWords, maxLocals);
    this.expectYoungest(InterpreterFrame.build(stack, method));
    headers.push([method, method + 1]);
  }

  popFrame(): void {
    this.stack.popFrame();
    this.headers.pop();
  }

  setLocal(index: number, value: number): void {
    this.youngest.setLocal(index, value);
  }

  localLong(index: number): bigint {
    return this.youngest.localLong(index);
  }

  addMonitor(object: number): void {
    this.expectYoungest(this.youngest.addMonitor(object));
  }

  describeFrames(): FrameDescription[] {
    const frames = framesOf(this.stack);
    same(frames.length, this.headers.length, 'the number of frames');
    frames.forEach((frame, index) => {
      same(headerOf(frame), this.headers[index], `the header of frame ${index}`);
      same(frame.next?.address, frames[index - 1]?.address, `what comes after frame ${index}`);
      same(frame.next?.sp, frames[index - 1]?.sp, `the sp of what comes after frame ${index}`);
      const end = frames[index - 1]?.sp ?? this.stack.top;
      same(frame.highestAddress, end - Word.units, `the highest address of frame ${index}`);
    });
    if (frames.length > 0) this.expectYoungest(frames.at(-1)!);
    else same(this.stack.topFrame, undefined, 'the top frame');
    same(this.stack.operandCount, frames.at(-1)?.operandCount ?? 0, 'operandCount');
    return frames.map(describeFrame);
  }

  /** Fails unless a walk agrees with the views, and the stack refuses what it has not to give. */
  probe(): void {
    const { stack } = this;
    const walk = new StackFrameStream(stack);
    for (const frame of framesOf(stack).reverse()) {
      same(
        [walk.type, walk.stackBase],
        [frame.type, frame.stackBase],
        "a walk's type and stack base",
      );
      if (walk.isInterpreterFrame)
        same([walk.method, walk.bcp], headerOf(frame), "a walk's header");
      walk.next();
    }
    const { sp } = stack;
    stack.sp = stack.base;
    same(stack.availableWords, 0, 'the words available when sp is at the base');
    stack.sp = sp;
    this.misuse();
  }

  private misuse(): void {
    const refuses = (what: string, action: () => unknown): void => {
      if (!thrownBy(action)) throw new Error(`${what} was not refused`);
    };
    for (const frame of framesOf(this.stack).slice(-2)) {
      const kinds = [frame.isEntryFrame(), frame.isInterpreterFrame(), frame.isFakeStubFrame()];
      same(kinds.filter(Boolean).length, 1, 'the number of types that a frame is of');
      if (frame.isEntryFrame()) same(frame.asEntryFrame(), frame, 'asEntryFrame');
      else refuses('asEntryFrame', () => frame.asEntryFrame());
      refuses('an operand past the last', () => frame.operand(frame.operandCount));
      refuses('operand -1', () => frame.operand(-1));
      if (frame.isInterpreterFrame()) {
        refuses('a local past the last', () => frame.local(frame.localCount));
        refuses('a long in the last local', () => frame.localLong(frame.localCount - 1));
        refuses('a monitor past the last', () => frame.monitor(frame.monitorCount));
        const isYoungest = frame.address === this.stack.topFrameAddress;
        if (!isYoungest) refuses('a monitor for an older frame', () => frame.addMonitor(0));
      } else {
        refuses('asInterpreterFrame', () => frame.asInterpreterFrame());
      }
    }
    refuses('an sp below the base', () => (this.stack.sp = this.stack.base - Word.units));
    for (const words of [-1, 0.5, NaN]) refuses(`alloc(${words})`, () => this.stack.alloc(words));
  }

  private get youngest(): InterpreterFrame {
    return this.stack.topFrame!.asInterpreterFrame();
  }

  private expectYoungest({ address, sp }: ZeroFrame): void {
    const { stack } = this;
    same(address, stack.topFrameAddress, 'the address of the youngest frame');
    same(sp, stack.sp, 'the sp of the youngest frame');
    same(stack.topFrame?.address, address, 'the address of the top frame');
    same(stack.topFrame?.sp, sp, 'the sp of the top frame');
  }
}
