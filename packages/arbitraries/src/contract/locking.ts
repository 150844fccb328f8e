import { Global, LockWord, MethodField, ObjectField, ThreadField } from '@zerospot/arena/constants';
import { Access, type CodeBuilder, Op } from '@zerospot/classfile';
import { Trap } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { same } from '../same.js';
import { BOX, OBJECT } from '../types.js';
import type { AddCase, Bench } from './bench.js';

const ILLEGAL_STATE = 'IllegalMonitorStateException';
const ANOTHER_THREAD = 5 << LockWord.ownerShift;

/** Emits a script: `+0` locks local 0, `-0` unlocks it, and `?` has the frame looked at. */
function emit(code: CodeBuilder, script: string): CodeBuilder {
  for (const [action, local] of script.split(' ')) {
    if (action === '?') code.invoke(Op.invokestatic, 'Test', 'look', '()V');
    else code.load('A', Number(local)).op(action === '+' ? Op.monitorenter : Op.monitorexit);
  }
  return code;
}

/** Each look gives the objects in the monitor slots, and then their lock words. */
function loadWithLooks(bench: Bench, isParallel: boolean): number[][] {
  const looks: number[][] = [];
  const look = (): void => {
    // The youngest frame is the native's own.
    const { i32 } = bench;
    const frame = bench.frame.next!.asInterpreterFrame();
    const objects = Array.from({ length: frame.monitorCount }, (_, slot) => frame.monitor(slot));
    looks.push([...objects, ...objects.map((object) => i32[object + ObjectField.lock])]);
  };
  bench.define('look', '()V');
  bench.load([], { natives: { 'Test.look()V': look } });
  bench.i32[Global.parallel] = Number(isParallel);
  return looks;
}

function casesWhile(isParallel: boolean, add: AddCase): void {
  const lockOf = (bench: Bench, object: number): number => bench.i32[object + ObjectField.lock];
  const pair = `(${OBJECT}${OBJECT})V`;

  add('monitorenter and monitorexit keep slots and count in the lock word', (bench) => {
    bench.define('f', pair, (code) => emit(code, '+0 +1 +0 ? -0 ? -0 ? +1 ? -1 -1').return());
    const looks = loadWithLooks(bench, isParallel);
    const [a, b] = [bench.newObject(), bench.newObject()];
    const once = bench.threadField(ThreadField.lockId);
    const twice = once + LockWord.recursion;
    bench.expectWith([Trap.native, Trap.native, Trap.native, Trap.native], 'f', [a, b], undefined);
    const expected = [
      [a, b, a, twice, once, twice],
      [a, b, 0, once, once, 0],
      [0, b, 0, 0, once, 0],
      [b, b, 0, twice, twice, 0],
    ];
    same(looks, [...expected, ...expected], 'the slots and locks');
    same([lockOf(bench, a), lockOf(bench, b)], [0, 0], 'the locks afterwards');
  });

  add('monitorenter traps where it has no slot', (bench) => {
    bench.define('under', `(${OBJECT})I`, (code) => emit(code.push(7), '+0 -0').return('I'));
    bench.define('reused', `(${OBJECT})I`, (code) =>
      emit(emit(code, '+0 -0').push(7), '+0 -0').return('I'),
    );
    loadWithLooks(bench, isParallel);
    const object = bench.newObject();
    bench.expectWith([Trap.monitorenter], 'under', [object], 7);
    bench.expectWith([], 'reused', [object], 7);

    const { stack } = bench.harness;
    bench.start('reused', object);
    stack.base =
      stack.sp - bench.i32[bench.method('Test.reused') + MethodField.frameUnits] - Word.units;
    bench.until(Trap.monitorenter);
    same(
      [bench.bci, bench.frame.monitorCount, lockOf(bench, object)],
      [1, 0, 0],
      'with the stack full',
    );
  });

  add('a lock that is inflated, full or another thread’s is left to the runtime', (bench) => {
    bench.define('block', `(${OBJECT})V`, (code) => emit(code, '+0 -0').return());
    bench.apply('method', `(${BOX}JI)J`, (code) =>
      code.invoke(Op.invokevirtual, 'Box', 'locked', '(JI)J'),
    );
    loadWithLooks(bench, isParallel);
    const full = bench.threadField(ThreadField.lockId) + LockWord.recursionMask;
    bench.expect('method', [bench.newObject(), 6n, 2], 3n);
    bench.expectWith([Trap.nullPointer], 'method', [0, 6n, 2], 'NullPointerException');
    for (const word of [ANOTHER_THREAD, LockWord.inflated | 0x800, full - 1, full]) {
      const object = bench.newObject();
      bench.i32[object + ObjectField.lock] = word;
      bench.start('block', object);
      bench.until(Trap.monitorenter);
      same(
        [bench.frame.monitorCount, bench.frame.operandCount, lockOf(bench, object)],
        [0, 1, word],
        'the block',
      );
      bench.start('method', object, 6n, 2);
      bench.until(Trap.lockMethod);
      same(
        [bench.frame.monitor(0), bench.bci, bench.ticks, lockOf(bench, object)],
        [object, 0, 1, word],
        'the method',
      );
      same(bench.threadField(ThreadField.callee), 0, 'the callee');
      // The runtime has no monitor for a made-up word, and must not try to release one.
      bench.i32[bench.frame.monitorAddress(0)] = 0;
    }

    const object = bench.newObject();
    bench.i32[object + ObjectField.lock] = full;
    bench.expectWith([Trap.monitorenter, Trap.monitorexit], 'block', [object], undefined);
    bench.expectWith([Trap.lockMethod, Trap.returnUnlocking], 'method', [object, 6n, 2], 3n);
    same(lockOf(bench, object), full, 'the lock afterwards');
  });

  add('a synchronized method locks its receiver or its class', (bench) => {
    const body = (code: CodeBuilder): unknown => emit(code, '?').return();
    bench.define('inner', '()V', body, Access.synchronized);
    bench.define(
      'outer',
      '()V',
      (code) => body(code.invoke(Op.invokestatic, 'Test', 'inner', '()V')),
      Access.synchronized,
    );
    bench.test.method(Access.synchronized, 'own', '(J)V', body);
    bench.apply('instance', '(LTest;J)V', (code) =>
      code.invoke(Op.invokevirtual, 'Test', 'own', '(J)V'),
    );
    const looks = loadWithLooks(bench, isParallel);
    const [mirror, object] = [bench.mirror('Test'), bench.newObject('Test')];
    const once = bench.threadField(ThreadField.lockId);
    bench.expectWith([Trap.native, Trap.native], 'outer', [], undefined);
    same(
      [looks.splice(0).slice(2), bench.ticks],
      [
        [
          [mirror, once + LockWord.recursion],
          [mirror, once],
        ],
        2,
      ],
      'the locks and ticks',
    );
    bench.expectWith([Trap.native], 'instance', [object, 1n], undefined);
    same(looks[1], [object, once], 'the receiver’s lock');
    same([lockOf(bench, mirror), lockOf(bench, object)], [0, 0], 'the locks afterwards');
  });

  add('unbalanced locking traps', (bench) => {
    const scripts = { kept: '+0', stray: '-0', other: '+0 -1' };
    for (const [name, script] of Object.entries(scripts)) {
      bench.define(name, pair, (code) => emit(code, script).return());
      bench.define(
        `${name}Locked`,
        pair,
        (code) => emit(code, script).return(),
        Access.synchronized,
      );
    }
    loadWithLooks(bench, isParallel);
    const [a, b] = [bench.newObject(), bench.newObject()];
    bench.expectWith([Trap.returnUnlocking], 'kept', [a, b], ILLEGAL_STATE);
    bench.expectWith([Trap.returnUnlocking], 'keptLocked', [a, b], ILLEGAL_STATE);
    bench.expectWith([Trap.monitorexit], 'stray', [a, b], ILLEGAL_STATE);
    bench.expectWith([Trap.monitorexit], 'other', [a, b], ILLEGAL_STATE);
    bench.expectWith(
      [Trap.returnUnlocking],
      'strayLocked',
      [bench.mirror('Test'), b],
      ILLEGAL_STATE,
    );
    bench.expectWith([Trap.nullPointer], 'kept', [0, b], 'NullPointerException');
    bench.expectWith([Trap.nullPointer], 'stray', [0, b], 'NullPointerException');
  });
}

/** Monitors, with plain accesses and with atomic ones. */
export function lockingCases(add: AddCase): void {
  casesWhile(false, add);
  casesWhile(true, (name, body) => add(`${name}, in parallel`, body));
}
