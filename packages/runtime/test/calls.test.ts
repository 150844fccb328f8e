import { ObjectField } from '@zerospot/arena/constants';
import { Access, Op } from '@zerospot/classfile';
import { Harness } from '@zerospot/harness';
import { methodKindTraits } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { FrameType } from '@zerospot/zero-stack/constants';
import { expect, test } from 'vitest';
import { JavaCalls, javaFrames } from '../src/index.js';
import { call, classWith, construct, load, OBJECT, thrown, zero } from './support.js';

const { entry, fakeStub, interpreter } = FrameType;

test('a FakeStubFrame stands for the runtime code that runs an initialiser', () => {
  let seen;
  const look = () => {
    const { stack, javaThread } = harness;
    seen = {
      types: [...stack.frames()].map(({ type }) => type),
      wrappers: javaThread.callWrappers.map(({ method }) => method.name),
      methods: javaFrames(javaThread).map(({ method }) => method.name),
    };
  };
  const harness = load(
    [
      classWith('Main', {
        'look()V': undefined,
        'f()V': (code) => construct(code, 'Other').return(),
      }),
      classWith('Other', { '<clinit>()V': (code) => call(code, 'Main.look()V').return() }),
    ],
    { natives: { 'Main.look()V': look } },
  );
  expect(harness.call('Main.f')).toEqual({ value: undefined });
  expect(seen).toEqual({
    types: [interpreter, interpreter, entry, fakeStub, interpreter, entry],
    wrappers: ['f', '<clinit>'],
    methods: ['look', '<clinit>', 'f'],
  });
  expect(harness.stack.usedWords).toBe(0);
});

test('a native that calls Java has a frame of its own, and keeps its Handle through a collection', () => {
  let types;
  const harness = load(
    [
      classWith('Main', {
        [`keep(${OBJECT})${OBJECT}`]: undefined,
        'look()V': undefined,
        'inner()V': (code) => call(code, 'Main.look()V').return(),
        'f()I': (code) =>
          call(construct(code, 'Main'), `Main.keep(${OBJECT})${OBJECT}`)
            .type(Op.instanceof, 'Main')
            .return('I'),
      }),
    ],
    {
      scavengeALot: true,
      natives: {
        'Main.look()V': () => (types = [...harness.stack.frames()].map(({ type }) => type)),
      },
    },
  );
  harness.classes.method('Main.keep').native = function* (thread, object) {
    const kept = thread.handle(object);
    yield* JavaCalls.callStatic(thread, 'Main', 'inner', '()V');
    return kept.ref;
  };
  expect(harness.call('Main.f')).toEqual({ value: 1 });
  expect(types).toEqual([interpreter, interpreter, entry, interpreter, interpreter, entry]);
});

test('an exception releases the locks of the frames that it leaves', () => {
  const main = classWith('Main');
  main.method(Access.static | Access.synchronized, 'f', '()V', (code) =>
    code.push(null).op(Op.athrow),
  );
  const harness = load([main]);
  expect(harness.call('Main.f')).toEqual(thrown('NullPointerException'));
  expect(harness.arena.i32[harness.classes.get('Main').mirror + ObjectField.lock]).toBe(0);
});

test('a native that is not bound says which it is', () => {
  expect(load([classWith('Main', { 'absent(J)V': undefined })]).call('Main.absent', 1n)).toEqual(
    thrown('UnsatisfiedLinkError', 'void Main.absent(long)'),
  );
});

test('a JavaScript error in a native comes out as it is, and the next call works', () => {
  const fail = () => JSON.parse('{');
  const main = classWith('Main', {
    'fail()V': undefined,
    'f()I': (code) => code.push(1).return('I'),
  });
  const harness = load([main], { natives: { 'Main.fail()V': fail } });
  expect(() => harness.call('Main.fail')).toThrow(SyntaxError);
  expect(harness.call('Main.f')).toEqual({ value: 1 });
});

test('a backend that declines every intrinsic gets the same results from the runtime', () => {
  const main = classWith('Main', {
    'root(D)D': (code) => call(code.load('D', 0), 'java/lang/Math.sqrt(D)D').return('D'),
    'power(DD)D': (code) =>
      call(code.load('D', 0).load('D', 2), 'java/lang/Math.pow(DD)D').return('D'),
    'bits(I)I': (code) => {
      call(code.load('I', 0), 'java/lang/Float.intBitsToFloat(I)F');
      call(code, 'java/lang/Float.floatToRawIntBits(F)I').return('I');
    },
    [`type()${OBJECT}`]: (code) =>
      construct(code, 'Main')
        .invoke(Op.invokevirtual, 'Main', 'getClass', '()Ljava/lang/Class;')
        .return('A'),
  });
  const declining = (arena) => {
    const backend = zero(arena);
    methodKindTraits.forEach(
      ({ fallback }, kind) => fallback && backend.setEntryForKind(kind, undefined),
    );
    return backend;
  };
  const harness = new Harness(declining, [main]);
  const signallingNaN = 0x7f80_0001;
  expect(harness.call('Main.power', 2, 10)).toEqual({ value: 1024 });
  expect(harness.call('Main.bits', signallingNaN)).toEqual({ value: signallingNaN });
  expect(harness.call('Main.type')).toEqual({ value: harness.classes.get('Main').mirror });

  const traps = [];
  let outcome;
  for (harness.start('Main.root', 9); !outcome; outcome = harness.serve(traps.at(-1))) {
    traps.push(harness.interpreter.run(harness.thread, 100));
  }
  expect([outcome, traps.includes(Trap.native)]).toEqual([{ value: 3 }, true]);
});
