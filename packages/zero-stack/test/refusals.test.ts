import { Arena } from '@zerospot/arena';
import { expect, test } from 'vitest';
import {
  EntryFrame,
  FakeStubFrame,
  InterpreterFrame,
  newMethodRecord,
  setFrameShape,
  StackBoundsError,
  ZeroStack,
} from '../src/index.js';

const arena = new Arena();
const taking = (parameterWords: number) => newMethodRecord(arena, { parameterWords });

function expectRefusal(stack: ZeroStack, action: () => unknown, error) {
  const { address, top } = stack;
  const state = () => [arena.metadata.top, ...arena.i32.subarray(address, top)];
  const before = state();
  expect(action).toThrow(error);
  expect(state()).toEqual(before);
}

const method = taking(2);
const USES: Record<string, (stack: ZeroStack, frame: InterpreterFrame, bad: number) => unknown> = {
  'the constructor': (_, __, bad) => new ZeroStack(arena, bad),
  create: (_, __, bad) => ZeroStack.create(bad, arena),
  'setUp, base': (stack, _, bad) => stack.setUp(bad, 4),
  'setUp, words': (stack, _, bad) => stack.setUp(stack.base, bad),
  'moveTo, base': (stack, _, bad) => stack.moveTo(bad, 30),
  'moveTo, words': (stack, _, bad) => stack.moveTo(stack.base, bad),
  base: (stack, _, bad) => (stack.base = bad),
  sp: (stack, _, bad) => (stack.sp = bad),
  topFrameAddress: (stack, _, bad) => (stack.topFrameAddress = bad),
  alloc: (stack, _, bad) => stack.alloc(bad),
  drop: (stack, _, bad) => stack.drop(bad),
  peek: (stack, _, bad) => stack.peek(bad),
  'InterpreterFrame.build': (stack, _, bad) => InterpreterFrame.build(stack, bad),
  bcp: (_, frame, bad) => (frame.bcp = bad),
  local: (_, frame, bad) => frame.local(bad),
  localLong: (_, frame, bad) => frame.localLong(bad),
  setLocal: (_, frame, bad) => frame.setLocal(bad, 1),
  operand: (_, frame, bad) => frame.operand(bad),
  monitor: (_, frame, bad) => frame.monitor(bad),
  parameterWords: (_, __, bad) => taking(bad),
  maxLocals: (_, __, bad) => newMethodRecord(arena, { parameterWords: 0, maxLocals: bad }),
  maxStack: (_, __, bad) => newMethodRecord(arena, { parameterWords: 0, maxStack: bad }),
  setFrameShape: (_, __, bad) => setFrameShape(arena, bad, { parameterWords: 0 }),
};

function busyStack() {
  const stack = ZeroStack.create(30, arena);
  stack.pushLong(1n);
  const frame = InterpreterFrame.build(stack, method);
  stack.pushLong(2n);
  return { stack, frame: frame.addMonitor(4).addMonitor(6) };
}

test.each(Object.keys(USES))('%s refuses a bad number, and changes nothing', (name) => {
  const { stack, frame } = busyStack();
  for (const bad of [-1, -2, NaN, 0.5, 1.5, Infinity, -Infinity, 2 ** 32, 2 ** 32 + 2, '1', null]) {
    expectRefusal(stack, () => USES[name](stack, frame, bad as number), RangeError);
  }
});

test('a word address must be even, and a value must be of its type', () => {
  const { stack, frame } = busyStack();
  expectRefusal(stack, () => stack.moveTo(stack.base + 1, 29), 'base must be an even address');
  expectRefusal(stack, () => (stack.sp += 1), 'sp must be an even address');
  expectRefusal(stack, () => (stack.sp = stack.base - 2), 'stack overflow');
  expectRefusal(stack, () => EntryFrame.build(stack, NaN), 'callWrapper must be');
  expectRefusal(stack, () => frame.addMonitor(0.5), 'object must be');
  expectRefusal(stack, () => stack.pushLong(1 as never), TypeError);
  for (const push of ['push', 'pushFloat', 'pushDouble']) {
    expectRefusal(stack, () => stack[push](1n), TypeError);
  }
});

test.each<[string, (stack: ZeroStack) => unknown]>([
  ['no frame', (stack) => stack.dropOperands()],
  ['an EntryFrame', (stack) => EntryFrame.build(stack)],
  ['a FakeStubFrame', (stack) => FakeStubFrame.build(stack)],
  ['an InterpreterFrame', (stack) => InterpreterFrame.build(stack, taking(1))],
  ['a frame with a monitor', (stack) => InterpreterFrame.build(stack, taking(1)).addMonitor(8)],
])('with %s, only operands can be taken', (_, build) => {
  const stack = ZeroStack.create(30, arena);
  const [one, two] = [taking(1), taking(2)];
  for (const value of [1, 2, 3]) stack.push(value);
  build(stack);
  const underflows = (...actions: (() => unknown)[]) =>
    actions.forEach((action) => expectRefusal(stack, action, new StackBoundsError('underflow')));
  underflows(
    () => stack.pop(),
    () => stack.popFloat(),
    () => stack.peek(),
    () => stack.drop(1),
    () => InterpreterFrame.build(stack, one),
  );
  stack.push(4);
  underflows(
    () => stack.popLong(),
    () => stack.popDouble(),
    () => stack.peek(1),
    () => stack.drop(2),
    () => InterpreterFrame.push(stack, two),
  );
  expect([stack.operandCount, stack.pop()]).toEqual([1, 4]);
});
