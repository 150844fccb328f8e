import { Arena } from '@zerospot/arena';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  EntryFrame,
  FakeStubFrame,
  InterpreterFrame,
  newMethodRecord,
  printStack,
  StackBoundsError,
  ZeroStack,
} from '../src/index.js';

const arena = new Arena();

test.each([
  ['', fc.integer()],
  ['Float', fc.float()],
  ['Long', fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
  ['Double', fc.double()],
])('pop%s gives back in reverse what was pushed', (type, value: fc.Arbitrary<unknown>) => {
  fc.assert(
    fc.property(fc.array(value, { maxLength: 10 }), (values) => {
      const stack = ZeroStack.create(20, arena);
      for (const value of values) stack[`push${type}`](value);
      expect(values.map(() => stack[`pop${type}`]()).reverse()).toEqual(values);
      expect(() => stack.pop()).toThrow(new StackBoundsError('underflow'));
    }),
  );
});

interface ModelFrame {
  kind: 'entry' | 'stub' | 'interpreter';
  locals: number[];
  monitors: number[];
  operands: number[];
}

const HEADER_WORDS = { stub: 2, entry: 5, interpreter: 6 };
const wordsOf = ({ kind, locals, monitors, operands }: ModelFrame) =>
  HEADER_WORDS[kind] + locals.length + monitors.length + operands.length;
const times = (length: number, read: (index: number) => number) =>
  Array.from({ length }, (_, index) => read(index));

test('frames behave as a list of records, through overflows and moves', () => {
  const step = fc.record({
    name: fc.constantFrom('push', 'push', 'entry', 'stub', 'call', 'call', 'lock', 'pop', 'move'),
    value: fc.integer(),
    count: fc.nat(3),
  });
  fc.assert(
    fc.property(fc.array(step, { size: 'large' }), (steps) => {
      const stack = ZeroStack.create(30, arena);
      const model: ModelFrame[] = [];
      const used = () => model.reduce((sum, frame) => sum + wordsOf(frame), 0);
      const grow = (words: number, real: () => void, modelled: () => void) => {
        if (used() + words > stack.totalWords) expect(real).toThrow('stack overflow');
        else [real, modelled].forEach((action) => action());
      };
      const open = (kind, locals: number[] = []) =>
        model.unshift({ kind, locals, monitors: [], operands: [] });

      for (const { name, value, count } of steps) {
        const [top] = model;
        if (name === 'entry' || name === 'stub') {
          const type = name === 'entry' ? EntryFrame : FakeStubFrame;
          grow(
            HEADER_WORDS[name],
            () => type.build(stack),
            () => open(name),
          );
        } else if (name === 'move') {
          const words = used() + 10 * count;
          stack.moveTo(arena.malloc.allocate(2 * words), words);
        } else if (!top) {
          expect(() => stack.popFrame()).toThrow('stack underflow');
        } else if (name === 'pop') {
          stack.popFrame();
          model.shift();
        } else if (name === 'push') {
          grow(
            1,
            () => stack.push(value),
            () => top.operands.push(value),
          );
        } else if (name === 'call') {
          const parameterWords = Math.min(count, top.operands.length);
          const method = newMethodRecord(arena, { parameterWords, maxLocals: parameterWords + 1 });
          grow(
            HEADER_WORDS.interpreter + 1,
            () => InterpreterFrame.build(stack, method).setLocal(parameterWords, value),
            () =>
              open('interpreter', [
                ...top.operands.splice(top.operands.length - parameterWords),
                value,
              ]),
          );
        } else if (top.kind === 'interpreter') {
          const frame = stack.topFrame!.asInterpreterFrame();
          grow(
            1,
            () => frame.addMonitor(value),
            () => top.monitors.push(value),
          );
        }

        expect(stack.usedWords).toBe(used());
        const frames = [...stack.frames()].map((frame) => {
          if (frame.isInterpreterFrame()) {
            return {
              kind: 'interpreter',
              locals: times(frame.localCount, (index) => frame.local(index)),
              monitors: times(frame.monitorCount, (index) => frame.monitor(index)),
              operands: times(frame.operandCount, (index) => frame.operand(index)),
            };
          }
          const kind = frame.isEntryFrame() ? 'entry' : 'stub';
          const first = frame.address - 2 * HEADER_WORDS[kind];
          const operands = times((first - frame.sp) / 2 + 1, (at) => arena.i32[first - 2 * at]);
          return { kind, locals: [], monitors: [], operands };
        });
        expect(frames).toEqual(model);
      }
    }),
    { numRuns: 50 },
  );
});

test('a frame refuses slots that it does not have, and views of another type', () => {
  const stack = ZeroStack.create(20, arena);
  const method = newMethodRecord(arena, { parameterWords: 1 });
  expect(() => InterpreterFrame.build(stack, method)).toThrow('underflow');
  stack.push(1);
  const frame = InterpreterFrame.build(stack, method);
  expect(() => frame.local(1)).toThrow('no local 1: the frame has 1');
  expect(() => frame.operand(0)).toThrow('no operand 0');
  expect(() => frame.asEntryFrame()).toThrow('not an EntryFrame');
});

test('printStack names every word', () => {
  const stack = ZeroStack.create(30, arena);
  stack.push(1);
  EntryFrame.build(stack, 2);
  stack.push(3);
  stack.push(4);
  const frame = InterpreterFrame.build(stack, newMethodRecord(arena, { parameterWords: 1 }));
  stack.push(5);
  frame.addMonitor(6);
  FakeStubFrame.build(stack);
  const text = printStack(stack, () => 'run');
  expect(
    text
      .replace(/\s+\d+: (\S+) += (\d$|\d+)/gm, (_, name, value) =>
        name.includes('[') ? ` ${name}=${value}` : ` ${name}`,
      )
      .split('\n'),
  ).toEqual([
    'FakeStubFrame frame_type next_frame',
    'InterpreterFrame of run stack[0]=5 monitor[0]=6 stack_base locals bcp method frame_type next_frame local[0]=4',
    'EntryFrame stack[0]=3 locals bcp call_wrapper frame_type next_frame',
    'No frame stack[0]=1',
  ]);
});
