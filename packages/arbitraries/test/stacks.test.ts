import { Arena } from '@zerospot/arena';
import { ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  describeFrames,
  frameCommands,
  frameProperty,
  frameSequences,
  pushFrames,
  stackCommands,
  stackProperty,
} from '../src/index.js';

const arena = new Arena();

describe.each([
  ['stackCommands', stackCommands, () => ({ capacity: 8, values: [] })],
  ['frameCommands', frameCommands, () => ({ capacity: 40, frames: [] })],
])('%s', (_, commands, newModel) => {
  const holds = (spoil) =>
    fc.property(fc.commands(commands()), (sequence) => {
      const model = newModel();
      const real = ZeroStack.create(model.capacity, arena);
      spoil(real);
      fc.modelRun(() => ({ model, real }), sequence);
      arena.malloc.free(real.address);
    });

  test('hold for a ZeroStack, and leave no memory taken', () => {
    const used = arena.malloc.used.size;
    fc.assert(holds(() => {}));
    expect(arena.malloc.used.size).toBe(used);
  });

  test('find a push that stores the wrong word, and shrink to it', () => {
    const { counterexample } = fc.check(
      holds((stack) => (stack.push = (value) => ZeroStack.prototype.push.call(stack, value | 1))),
    );
    expect(String(counterexample[0])).toMatch(/^((build|call) [^,]+,)?push int 0 /);
  });

  test('find a stack that never overflows', () => {
    const { errorInstance } = fc.check(
      holds((stack) => (stack.roomFor = (words) => stack.sp - 2 * words)),
    );
    expect(errorInstance.message).toMatch(/: expected a stack overflow/);
  });
});

test("frameCommands reach deep states with fast-check's defaults", () => {
  const popped = [];
  let deepest = 0;
  class Watched extends ZeroStack {
    popFrame() {
      const frames = describeFrames(this);
      deepest = Math.max(deepest, frames.length);
      popped.push(...frames.slice(-1));
      super.popFrame();
    }
  }
  fc.assert(frameProperty((words) => new Watched(arena, ZeroStack.create(words, arena).address)));
  const count = (kind) => popped.filter(kind).length;
  expect(count(({ type }) => type === 'interpreter')).toBeGreaterThan(800);
  expect(count(({ monitors }) => monitors.length >= 2)).toBeGreaterThan(200);
  expect(count(({ type }) => type === 'entry')).toBeGreaterThan(150);
  expect(count(({ type }) => type === 'fakeStub')).toBeGreaterThan(150);
  expect(deepest).toBeGreaterThan(16);
});

describe('a stack with no arena', () => {
  /** Its frames have no headers. It has only the members that are required. */
  class ListStack {
    headerWords = { entry: 0, interpreter: 0, fakeStub: 0 };
    frames = [];
    bottom = [];
    constructor(readonly capacity) {}
    get operands() {
      return this.frames.at(-1)?.operands ?? this.bottom;
    }
    get availableWords() {
      const words = this.frames.flatMap((it) => [...it.locals, ...it.monitors, ...it.operands]);
      return this.capacity - words.length - this.bottom.length;
    }
    need(condition) {
      if (!condition) throw new RangeError();
    }
    push(value) {
      this.need(this.availableWords > 0);
      this.operands.push(value);
    }
    pop() {
      this.need(this.operands.length > 0);
      return this.operands.pop();
    }
    pushFrame(type, locals = []) {
      this.frames.push({ type, locals, monitors: [], operands: [] });
    }
    call(parameters, maxLocals) {
      const { operands } = this;
      this.need(parameters <= operands.length && maxLocals - parameters <= this.availableWords);
      const others = Array(maxLocals - parameters).fill(0);
      this.pushFrame('interpreter', [...operands.splice(operands.length - parameters), ...others]);
    }
    popFrame() {
      this.need(this.frames.pop());
    }
    setLocal(index, value) {
      this.need(index in this.frames.at(-1).locals);
      this.frames.at(-1).locals[index] = value;
    }
    addMonitor(object) {
      this.need(this.availableWords > 0);
      this.frames.at(-1).monitors.push(object);
    }
    describeFrames() {
      return this.frames;
    }
  }

  test.each([stackProperty, frameProperty])('is held against the model: %#', (property) => {
    fc.assert(property((words) => new ListStack(words)));
    class Forgetful extends ListStack {
      pop = () => (this.operands.length > 2 ? this.operands.shift() : super.pop());
    }
    const { errorInstance } = fc.check(property((words) => new Forgetful(words)));
    expect(errorInstance.message).toMatch(/: the int on top: expected/);
  });
});

test('frame sequences are read back as they were built', () => {
  fc.assert(
    fc.property(frameSequences({ shark: true }), (frames) => {
      const stack = ZeroStack.create(24 * frames.length, arena);
      pushFrames(stack, frames);
      expect(describeFrames(stack)).toEqual(frames);
    }),
  );
});
