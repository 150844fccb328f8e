import { Arena } from '@zerospot/arena';
import { expect, test } from 'vitest';
import { FrameField, FrameType } from '../src/constants.js';
import {
  EntryFrame,
  FakeStubFrame,
  InterpreterFrame,
  localOffsetInBytes,
  longInSlot,
  newMethodRecord,
  oopAddrInSlot,
  StackFrameStream,
  ZeroStack,
} from '../src/index.js';

const arena = new Arena();
const method = newMethodRecord(arena, { parameterWords: 2, maxLocals: 3 });

function threeFrames() {
  const stack = ZeroStack.create(30, arena);
  const entry = EntryFrame.build(stack);
  stack.push(1);
  stack.pushLong(-(2n ** 40n));
  const frame = InterpreterFrame.build(stack, method).addMonitor(8);
  stack.push(2);
  FakeStubFrame.build(stack);
  return { stack, entry, frame };
}

test('a walk gives each frame its own words', () => {
  const { stack } = threeFrames();
  const depth = (address) => (stack.top - address) / 2;
  const rows: number[][] = [];
  const frame = new StackFrameStream(stack);
  for (; !frame.isDone; frame.next()) {
    const { highestAddress, address, stackBase, sp } = frame;
    rows.push([frame.type, ...[highestAddress, address, stackBase, sp].map(depth)]);
    if (frame.isInterpreterFrame) expect(frame.method).toBe(method);
  }
  expect(rows).toEqual([
    [FrameType.fakeStub, 18, 18, 19, 19],
    [FrameType.interpreter, 7, 10, 16, 17],
    [FrameType.entry, 1, 1, 5, 6],
  ]);
  expect(frame.sp).toBe(stack.top);
  expect(() => frame.next()).toThrow('passed the oldest frame');
});

test('a walk can unwind the stack as it goes', () => {
  const { stack, entry } = threeFrames();
  for (const frame = new StackFrameStream(stack); frame.type !== FrameType.entry; frame.next()) {
    stack.popFrame();
    stack.dropOperands();
  }
  expect([stack.topFrameAddress, stack.sp]).toEqual([entry.address, entry.stackBase]);
});

test.each([5, 0, 99])('whatever meets a frame of type %i fails', (type) => {
  const { stack, frame } = threeFrames();
  arena.i32[frame.address + FrameField.frameType] = type;
  const words = () => [...arena.i32.subarray(stack.address, stack.top)];
  const before = words();
  for (const walk of [
    () => new StackFrameStream(stack).next(),
    () => [...stack.frames()],
    () => stack.topFrame!.next,
    () => stack.moveTo(arena.malloc.allocate(80), 40),
    () => stack.popFrame(),
  ]) {
    expect(walk).toThrow(`has the unknown type ${type}`);
    expect(words()).toEqual(before);
  }
});

test('the slot helpers find what a frame holds', () => {
  const { frame } = threeFrames();
  frame.setLocal(2, 77);
  expect(arena.view.getInt32(4 * frame.locals + localOffsetInBytes(2), true)).toBe(77);
  expect(arena.i32[oopAddrInSlot(frame.localAddress(2))]).toBe(77);
  expect(longInSlot(arena, frame.locals)).toBe(-(2n ** 40n));
  expect(frame.localLong(0)).toBe(-(2n ** 40n));
  expect(() => frame.localLong(2)).toThrow('no local 3');
});
