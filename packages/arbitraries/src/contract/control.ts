import { ThreadField } from '@zerospot/arena/constants';
import { type CodeBuilder, type Label, Op, opcodes } from '@zerospot/classfile';
import { Trap } from '@zerospot/interpreter/constants';
import { construct } from '../box.js';
import { conditionalOps, product } from '../instructions.js';
import { OBJECT } from '../types.js';
import { same } from '../same.js';
import { type Bench, loadParameters, output, type Stages } from './bench.js';
import { isTaken } from './model.js';
import { separate } from './values.js';

const [MIN, MAX] = [-(2 ** 31), 2 ** 31 - 1];

function conditional(bench: Bench, op: Op): void {
  const { name, pops } = opcodes[op];
  const descriptor = `(J${pops.replaceAll('A', OBJECT)})I`;
  // A long lies under the operands, and must still be there on either path.
  const leave = (code: CodeBuilder, taken: number): CodeBuilder =>
    code.op(Op.l2i).push(taken).op(Op.iadd).return('I');
  for (const form of ['forward', 'apart']) {
    bench.define(form, descriptor, (code) => {
      const target = code.label();
      loadParameters(code, descriptor);
      leave((form === 'apart' ? separate(code) : code).jump(op, target), 0);
      leave(code.bind(target), 1);
    });
  }
  bench.define('backward', descriptor, (code) => {
    const start = code.label();
    const target = code.jump(Op.goto, start).here();
    leave(code, 1).bind(start);
    leave(loadParameters(code, descriptor).jump(op, target), 0);
  });
  bench.load();
  const values = pops[0] === 'A' ? [0, bench.newObject(), bench.newObject()] : [0, 1, -1, MIN, MAX];
  for (const row of product([...pops].map(() => values))) {
    const taken = Number(isTaken(name, row[0], row[1]));
    for (const form of ['forward', 'apart', 'backward']) {
      bench.expect(form, [10n, ...row], 10 + taken);
      same(bench.ticks, form === 'backward' ? 1 + taken : 1, `the ticks of ${form}(${row})`);
    }
  }
}

/** Each arm returns the index of its key, and the default -1. Every other arm lies backward. */
function switchOver(bench: Bench, op: Op, keySets: number[][]): void {
  const forms = keySets.flatMap((keys) => [0, 1, 2, 3].map((padding) => ({ keys, padding })));
  const isBackward = (arm: number, padding: number): boolean => (arm + padding) % 2 === 0;
  forms.forEach(({ keys, padding }, index) =>
    bench.define(`f${index}`, '(I)I', (code) => {
      const [start, otherwise, ...targets] = [0, 0, ...keys].map(() => code.label());
      const emitArms = (backward: boolean): void =>
        [otherwise, ...targets].forEach((label, arm) => {
          if (isBackward(arm, padding) === backward)
            code
              .bind(label)
              .push(arm - 1)
              .op(Op.iadd)
              .return('I');
        });
      code.jump(Op.goto, start);
      emitArms(true);
      code.bind(start);
      while (code.bci % 4 !== padding) code.op(Op.nop);
      code.push(100).load('I', 0);
      if (op === Op.tableswitch) code.tableswitch(keys[0], targets, otherwise);
      else
        code.lookupswitch(
          keys.map((key, arm): [number, Label] => [key, targets[arm]]),
          otherwise,
        );
      emitArms(false);
    }),
  );
  bench.load();
  forms.forEach(({ keys, padding }, index) => {
    for (const key of new Set([0, MIN, MAX, ...keys.flatMap((key) => [key - 1, key, key + 1])])) {
      const arm = keys.indexOf(key | 0);
      bench.expect(`f${index}`, [key | 0], 100 + arm);
      same(bench.ticks, isBackward(arm + 1, padding) ? 2 : 1, `the ticks for ${key} among ${keys}`);
    }
  });
}

/** Branches, switches, subroutines and exceptions. */
export function controlCases(add: Stages): void {
  for (const op of conditionalOps())
    add.branches(opcodes[op].name, (bench) => conditional(bench, op));

  for (const op of [Op.goto, Op.goto_w]) {
    add.branches(
      opcodes[op].name,
      (bench) => {
        bench.define('f', '(I)I', (code) => {
          const far = code.label();
          const near = code.load('I', 0).jump(op, far).here();
          code.push(3).op(Op.imul).return('I');
          // More instructions than a 16-bit distance between their records could span.
          for (let left = op === Op.goto ? 20_000 : 40_000; left > 0; left--) code.op(Op.nop);
          code.bind(far).push(1).op(Op.iadd).jump(op, near);
        });
        bench.load();
        bench.expect('f', [4], 15);
        same(bench.ticks, 2, 'ticks');
      },
      ['normal', 'stepped'],
    );
  }

  add.branches('tableswitch', (bench) =>
    switchOver(bench, Op.tableswitch, [[0], [-2, -1, 0, 1], [MIN, MIN + 1], [MAX - 1, MAX]]),
  );
  add.branches('lookupswitch', (bench) => {
    const many = Array.from({ length: 21 }, (_, index) => (index - 10) ** 3);
    switchOver(bench, Op.lookupswitch, [[], [5], [MIN, MAX], [MIN, -1, 0, 7, MAX], many]);
  });

  for (const [op, slot] of [
    [Op.jsr, 2],
    [Op.jsr_w, 300],
  ]) {
    add.branches(`${opcodes[op as Op].name} and ${slot > 255 ? 'wide ' : ''}ret`, (bench) => {
      bench.define('f', '(I)I', (code) => {
        const [start, outer] = [code.label(), code.label()];
        const inner = code.jump(Op.goto, start).here();
        code.store('A', 1).iinc(0, 1).local(Op.ret, 1);
        code
          .bind(start)
          .push(1000)
          .jump(op, outer)
          .jump(op, outer)
          .load('I', 0)
          .op(Op.iadd)
          .return('I');
        code.bind(outer).store('A', slot).load('I', 0).push(3).op(Op.imul).store('I', 0);
        code.jump(op, inner).local(Op.ret, slot);
      });
      bench.load();
      bench.expect('f', [2], 1022);
      same(bench.ticks, 5, 'ticks: the frame, and twice a backward jsr and a backward ret');
    });
  }

  add.objects('athrow', (bench) => {
    bench.define('f', '(Ljava/lang/Throwable;)V', (code) =>
      code.push(1n).load('A', 0).op(Op.athrow),
    );
    bench.load();
    const error = bench.newObject('java/lang/Error');
    bench.expect('f', [error], 'Error');
    bench.expectWith([Trap.nullPointer], 'f', [0], 'NullPointerException');
    bench.start('f', error);
    bench.until(Trap.athrow);
    same(
      [bench.threadField(ThreadField.trapArgument), bench.bci],
      [error, 2],
      'the argument and bci',
    );
  });

  add.objects(
    'a handler in a caller finds its locals, and only the exception on the stack',
    (bench) => {
      bench.define('inner', '(I)I', (code) => {
        const divides = code.label();
        code.load('I', 0).jump(Op.ifge, divides);
        construct(code, 'java/lang/IllegalStateException').op(Op.athrow);
        code.bind(divides).push(6).load('I', 0).op(Op.idiv).return('I');
      });
      bench.define('outer', '(IJ)J', (code) => {
        const start = code.here();
        code.load('J', 1).push(1n).op(Op.ladd).store('J', 1).load('J', 1).load('I', 0);
        code.invoke(Op.invokestatic, 'Test', 'inner', '(I)I');
        const end = code.here();
        code.op(Op.i2l, Op.ladd).return('J');
        code.handler(start, end, code.here(), 'java/lang/ArithmeticException');
        output(code.type(Op.instanceof, 'java/lang/ArithmeticException'), 'I')
          .load('J', 1)
          .return('J');
      });
      bench.load();
      bench.expect('outer', [2, 10n], 14n);
      bench.expect('outer', [-1, 10n], 'IllegalStateException');
      bench.expect('outer', [0, 10n], 11n);
      same(bench.output, [1], 'whether the handler got the exception');
    },
  );
}
