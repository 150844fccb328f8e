import { Global, MethodField, ThreadField } from '@zerospot/arena/constants';
import { Op } from '@zerospot/classfile';
import { Trap } from '@zerospot/interpreter/constants';
import { same } from '../same.js';
import type { Bench, Stages } from './bench.js';

/** `sum(n)` adds `twice(i)` for i from n down to 1. Its instructions are at these bcis. */
const HEAD = [0, 1];
const TEST = [2, 3];
const BODY = [6, 7, 8, 11, 12, 13, 16];
const TAIL = [19, 20];

function loadSum(bench: Bench): void {
  bench.define('twice', '(I)I', (code) => code.load('I', 0).load('I', 0).op(Op.iadd).return('I'));
  bench.define('sum', '(I)I', (code) => {
    const done = code.label();
    const loop = code.push(0).store('I', 1).here();
    code.load('I', 0).jump(Op.ifle, done);
    code.load('I', 1).load('I', 0).invoke(Op.invokestatic, 'Test', 'twice', '(I)I').op(Op.iadd);
    code.store('I', 1).iinc(0, -1).jump(Op.goto, loop);
    code.bind(done).load('I', 1).return('I');
  });
  bench.load();
}

const countOf = (bench: Bench, name: string): number =>
  bench.harness.arena.f64[(bench.method(`Test.${name}`) + MethodField.bytecodeCount) >> 1];

function polls(bench: Bench, isNoticing: boolean): void {
  loadSum(bench);
  bench.expect('sum', [1], 2);
  const { classes, interpreter, thread } = bench.harness;
  for (const budget of [1, 2, 3, 4, 5, 6]) {
    bench.start('sum', 9);
    const trap = isNoticing
      ? interpreter.step(thread, budget, 1000)
      : interpreter.run(thread, budget);
    const where = budget === 1 ? ['sum', 0] : budget % 2 === 0 ? ['twice', 0] : ['sum', TEST[0]];
    const { frame } = bench;
    same([Trap[trap], bench.threadField(ThreadField.budget)], ['poll', 0], 'the trap and budget');
    same([classes.methodAt(frame.method).name, bench.bci], where, `where ${budget} ticks end`);
    same(
      [frame.operandCount, frame.local(0)],
      [0, 9 - ((budget - 1) >> 1)],
      'the operands and counter',
    );
    same(bench.finish(), 90, 'the sum');
  }
}

/** Ticks, polls, single steps and counting. */
export function dispatchCases(add: Stages): void {
  add.calls(
    'a frame and a backward branch each cost one tick, though an instruction is retried',
    (bench) => {
      loadSum(bench);
      for (const count of [3, 0, 50]) {
        same(
          [bench.call('sum', count), bench.ticks],
          [count * (count + 1), 1 + 2 * count],
          'the sum and ticks',
        );
      }
    },
  );

  add.calls(
    'a poll comes when the budget is spent, between two instructions',
    (bench) => polls(bench, false),
    ['normal'],
  );
  add.steps('a poll comes in noticing dispatch too', (bench) => polls(bench, true), ['normal']);

  add.branches(
    'a branch to itself polls, and so does a budget that was already spent',
    (bench) => {
      bench.define('f', '()V', (code) => code.jump(Op.goto, code.here()));
      bench.load();
      bench.start('f');
      bench.until(Trap.linkMethod);
      bench.harness.serve(Trap.linkMethod);
      const { interpreter, thread } = bench.harness;
      for (const budget of [1000, 0]) {
        same(
          [Trap[interpreter.run(thread, budget)], bench.threadField(ThreadField.budget)],
          ['poll', budget ? 0 : -1],
          'the trap and budget',
        );
      }
    },
    ['normal'],
  );

  add.steps(
    'single steps visit every instruction, unfused',
    (bench) => {
      loadSum(bench);
      const { harness } = bench;
      const body = BODY.toSpliced(3, 0, 0, 1, 2, 3);
      for (let round = 0; round < 2; round++) {
        const visited: number[] = [];
        bench.start('sum', 2);
        for (let count = 0, isDone = false; !isDone && visited.length < 100;) {
          const trap = harness.interpreter.step(harness.thread, 1000, count);
          if (trap === Trap.step) visited.push(bench.bci);
          count = trap === Trap.step ? 1 : 0;
          isDone = harness.serve(trap) !== undefined;
        }
        same(visited, [HEAD, TEST, body, TEST, body, TEST, TAIL].flat(), 'the bcis');
      }
    },
    ['normal', 'unrewritten'],
  );

  add.steps(
    'a step of several instructions stops after the last',
    (bench) => {
      loadSum(bench);
      bench.expect('sum', [1], 2);
      const { interpreter, thread } = bench.harness;
      bench.start('sum', 5);
      same(Trap[interpreter.step(thread, 1000, 6)], 'step', 'the trap');
      const { frame } = bench;
      same(
        [bench.bci, frame.operandCount, frame.operand(1), bench.threadField(ThreadField.steps)],
        [8, 2, 5, 0],
        'the state',
      );
      same(Trap[interpreter.step(thread, 1000, 1000)], 'returned', 'the next trap');
      same(bench.threadField(ThreadField.steps), 1000 - (2 + 5 * 13 + 4 - 6), 'the steps left');
    },
    ['normal'],
  );

  add.steps(
    'noticing dispatch counts each instruction once, and each pair',
    (bench) => {
      loadSum(bench);
      const { arena, interpreter } = bench.harness;
      const pairs = (arena.i32[Global.bytecodePairCounts] = arena.metadata.allocate(2 * 256 * 256));
      const pairCount = (first: Op, second: Op): number =>
        arena.f64[(pairs >> 1) + first * 256 + second];
      interpreter.noticeSafepoints();
      bench.setThreadField(ThreadField.steps, 1_000_000);
      same(bench.call('sum', 3), 12, 'the sum');
      same([countOf(bench, 'sum'), countOf(bench, 'twice')], [2 + 3 * 9 + 4, 3 * 4], 'the counts');
      const counted = [
        pairCount(Op.iload_0, Op.invokestatic),
        pairCount(Op.iinc, Op.goto),
        pairCount(Op.iload_0, Op.ifle),
        pairCount(Op.invokestatic, Op.invokestatic),
      ];
      same(counted, [3, 3, 4, 0], 'the pairs');

      interpreter.ignoreSafepoints();
      same(
        [bench.call('sum', 3), countOf(bench, 'twice')],
        [12, 3 * 4],
        'the sum and count, unnoticed',
      );
    },
    ['normal', 'unrewritten'],
  );
}
