import { ArrayField } from '@zerospot/arena/constants';
import { Access, type CodeBuilder, Op, opcodes, slotsOf } from '@zerospot/classfile';
import type { JavaValue } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { edgesOf, intEdges } from '../edges.js';
import {
  arithmeticOps,
  formsOf,
  opsFrom,
  product,
  type Shuffle,
  shuffles,
} from '../instructions.js';
import { arrayLoadOf, arrayStoreOf, loadableOf, OBJECT } from '../types.js';
import { same } from '../same.js';
import { type Bench, output, type Stages } from './bench.js';
import { arithmeticResult } from './model.js';

/** A value of the type that differs, in every word, from those with other numbers. */
export function sampleOf(bench: Bench, type: string, number: number): JavaValue {
  return type.length > 1 ? bench.newObject() : numberOf(type, number);
}

export function numberOf(type: string, number: number): JavaValue {
  if (type === 'J') return (-0x1234_5678_9abc_def1n * BigInt(number + 1)) % 2n ** 63n;
  if (type === 'F') return number + 0.25;
  return type === 'D' ? number + 1 / 3 : -1100 - number;
}

/** A jump, after which nothing is cached in a register and nothing is fused. */
export function separate(code: CodeBuilder): CodeBuilder {
  const next = code.label();
  return code.jump(Op.goto, next).bind(next);
}

/** @param isSurrounded Whether it also follows a constant, and stands between two jumps. */
function arithmetic(bench: Bench, op: Op, isSurrounded: boolean): void {
  const { name, pops, pushes } = opcodes[op];
  const descriptor = `(${pops})${pushes}`;
  const last = pops.at(-1)!;
  bench.apply(name, descriptor, (code) => code.op(op));
  if (isSurrounded) {
    bench.apply('apart', descriptor, (code) => separate(separate(code).op(op)));
    edgesOf(last).forEach((value, index) =>
      bench.apply(`constant${index}`, `(${pops.slice(0, -1)})${pushes}`, (code) =>
        code.push(loadableOf(last, value)).op(op),
      ),
    );
  }
  bench.load();
  product([...pops].map(edgesOf)).forEach((row, index) => {
    // The other modes change how a template is reached, and not what it computes.
    if (bench.mode !== 'normal' && index % 23 !== 0) return;
    const expected = arithmeticResult(name, row[0], row[1]);
    const expect = (method: string, values: JavaValue[]): void => {
      if (typeof expected !== 'string') return bench.expect(method, values, expected);
      // Making the exception would need more of the backend than this stage does.
      bench.start(method, ...values);
      bench.until(Trap.divideByZero);
    };
    if (!isSurrounded) return expect(name, row);
    expect('apart', row);
    expect(`constant${index % edgesOf(last).length}`, row.slice(0, -1));
  });
}

function constants(bench: Bench): void {
  const rows: [string, JavaValue, (code: CodeBuilder) => unknown][] = [
    [OBJECT, 0, (code) => code.op(Op.nop, Op.aconst_null, Op.nop)],
  ];
  for (const type of 'IJFD') {
    for (const value of [...edgesOf(type), ...(type === 'I' ? [3, 4, 5, -128, -0x8000] : [])]) {
      const loadable = loadableOf(type, value);
      rows.push([type, value, (code) => code.push(loadable)]);
      rows.push([
        type,
        value,
        (code) => code.ldc(loadable, slotsOf(type) === 2 ? Op.ldc2_w : Op.ldc_w),
      ]);
    }
  }
  rows.forEach(([type, , emit], index) => bench.apply(`f${index}`, `()${type}`, emit));
  bench.load();
  rows.forEach(([, value], index) => bench.expect(`f${index}`, [], value));
}

function locals(bench: Bench, type: string): void {
  const offset = 'IJFDL'.indexOf(type[0]);
  const slots = [0, 1, 2, 3, 4, 255, 256, 1024, 40_000];
  const access = (code: CodeBuilder, op: Op, slot: number, form: string): unknown => {
    if (form !== 'short')
      return code.local(op + offset, slot, form === 'wide' ? { wide: true } : {});
    return op === Op.iload ? code.load(type, slot) : code.store(type, slot);
  };
  const rows = slots.flatMap((slot) => ['short', 'long', 'wide'].map((form) => ({ slot, form })));
  const descriptor = (returns: string): string => `(${type})${returns}`;
  for (const { slot, form } of rows) {
    const above = slot + slotsOf(type);
    const store = (code: CodeBuilder): CodeBuilder => {
      code.push(-1).store('I', above);
      if (slot > 0) code.push(-2).store('I', slot - 1);
      access(code, Op.istore, slot, form);
      return code;
    };
    bench.apply(`${form}${slot}`, descriptor(type), (code) =>
      access(store(code), Op.iload, slot, form),
    );
    bench.apply(`above_${form}${slot}`, descriptor('I'), (code) => store(code).load('I', above));
    if (slot === 0) continue;
    bench.apply(`below_${form}${slot}`, descriptor('I'), (code) => store(code).load('I', slot - 1));
  }
  bench.load();
  rows.forEach(({ slot, form }, index) => {
    const value = sampleOf(bench, type, index);
    bench.expect(`${form}${slot}`, [value], value);
    bench.expect(`above_${form}${slot}`, [value], -1);
    if (slot > 0) bench.expect(`below_${form}${slot}`, [value], -2);
  });
}

/** For each form and each value that is left, a method stores those above it and returns that one. */
function shuffled(bench: Bench, shuffle: Shuffle, isApart: boolean): void {
  const forms = formsOf(shuffle, shuffle.groups.join() === '2,2' ? ['I', 'F'] : ['I', 'F', OBJECT]);
  /** From the top down, with the long that lies under them all. */
  const leftBy = <T>(under: T, groups: T[][]): T[] =>
    [under, ...shuffle.leaves.flatMap((group) => groups[group])].reverse();
  const nameOf = (form: string[][], depth: number): string =>
    `value${depth}_after_${form
      .flat()
      .map(([letter]) => letter)
      .join('')}`;
  for (const form of forms) {
    const types = leftBy('J', form);
    types.forEach((type, depth) =>
      bench.apply(nameOf(form, depth), `(J${form.flat().join('')})${type}`, (code) => {
        (isApart ? separate(code) : code).op(shuffle.op);
        for (const above of types.slice(0, depth)) code.store(above, 0);
      }),
    );
  }
  bench.load();
  for (const form of forms) {
    let count = 0;
    const groups = form.map((types) => types.map((type) => sampleOf(bench, type, count++)));
    leftBy<JavaValue>(77n, groups).forEach((value, depth) =>
      bench.expect(nameOf(form, depth), [77n, ...groups.flat()], value),
    );
  }
}

/** A signalling NaN changes if it passes through a JavaScript number or the x87. */
function nanPayloads(bench: Bench, type: 'F' | 'D'): void {
  const payload = type === 'F' ? 0x7f80_0123 : 0x7ff0_0000_0000_0123n;
  const [load, store] = [arrayLoadOf(type), arrayStoreOf(type)];
  bench.apply('pass', `(${type})${type}`, () => {});
  bench.define(
    'locked',
    `(${type})${type}`,
    (code) => code.load(type, 0).return(type),
    Access.synchronized,
  );
  bench.apply('constant', `([${type}I)V`, (code) =>
    code
      .push(typeof payload === 'number' ? { floatBits: payload } : { doubleBits: payload })
      .op(store),
  );
  bench.apply('moved', `([${type}ILBox;)V`, (code) => {
    code.load('A', 0).push(0).op(load);
    code.store(type, 5).load(type, 5).field(Op.putfield, 'Box', `plain${type}`, type);
    code.load('A', 2).field(Op.getfield, 'Box', `plain${type}`, type);
    for (const op of [Op.putstatic, Op.getstatic] as const)
      code.field(op, 'Box', `static${type}`, type);
    for (const method of ['pass', 'locked'])
      code.invoke(Op.invokestatic, 'Test', method, `(${type})${type}`);
    code.op(store);
  });
  bench.load();
  const array = bench.harness.heap.newArray(`[${type}`, 2);
  bench.expect('constant', [array, 0], undefined);
  bench.expect('moved', [array, 1, bench.newObject()], undefined);
  const { i32, i64 } = bench.harness.arena;
  const first = array + ArrayField.elements;
  const bits =
    type === 'F' ? i32.subarray(first, first + 2) : i64.subarray(first / 2, first / 2 + 2);
  same([...bits], [payload, payload], 'the bits of the constant, and of what was moved');
}

function narrowing(bench: Bench, flags: number): void {
  for (const type of 'ZBCS') {
    bench.define(type, `(I)${type}`, (code) => code.load('I', 0).return('I'), flags);
  }
  bench.load();
  for (const value of intEdges) {
    for (const type of 'ZBCS') bench.expect(type, [value], narrowed(type, value));
  }
}

/** Constants, locals, the stack and arithmetic. */
export function valueCases(add: Stages): void {
  for (const op of arithmeticOps()) {
    const { name } = opcodes[op];
    (op === Op.iadd ? add.start : add.arithmetic)(name, (bench) => arithmetic(bench, op, false), [
      'normal',
    ]);
    add.branches(`${name} of a constant, and between jumps`, (bench) =>
      arithmetic(bench, op, true),
    );
  }
  add.arithmetic('numeric constants, aconst_null and nop', constants);
  add.calls('ldc of a string and of a class', (bench) => {
    bench.apply('string', `()${OBJECT}`, (code) => code.push('text'));
    bench.apply('again', `()${OBJECT}`, (code) => code.ldc('text', Op.ldc_w));
    bench.apply('class', `()${OBJECT}`, (code) => code.push({ class: '[LBox;' }));
    bench.load();
    const string = bench.call('string') as number;
    same(bench.harness.heap.textOf(string), 'text', 'the string');
    bench.expect('again', [], string);
    bench.expect('class', [], bench.mirror('[LBox;'));
  });

  for (const type of ['I', 'J', 'F', 'D', OBJECT]) {
    const { name } = opcodes[(Op.iload + 'IJFDL'.indexOf(type[0])) as Op];
    add.arithmetic(`${name} and ${name[0]}store`, (bench) => locals(bench, type));
  }
  add.arithmetic('iinc', (bench) => {
    const rows = product([
      [0, 255, 256, 40_000],
      [0, 1, -1, 127, -128, 128, 32767, -32768],
    ]);
    rows.forEach(([slot, step], index) =>
      bench.apply(`f${index}`, '(I)I', (code) =>
        // The load before it must not see the increment.
        code.store('I', slot).load('I', slot).iinc(slot, step).load('I', slot).op(Op.ixor),
      ),
    );
    bench.load();
    rows.forEach(([, step], index) => {
      for (const value of intEdges.slice(-3))
        bench.expect(`f${index}`, [value], value ^ (value + step));
    });
  });
  add.monitors('a float keeps its bits when it is moved', (bench) => nanPayloads(bench, 'F'));
  add.monitors('a double keeps its bits when it is moved', (bench) => nanPayloads(bench, 'D'));

  for (const shuffle of shuffles) {
    const { name } = opcodes[shuffle.op];
    add.arithmetic(name, (bench) => shuffled(bench, shuffle, false));
    add.branches(`${name} after a jump`, (bench) => shuffled(bench, shuffle, true), ['normal']);
  }

  for (const op of opsFrom(Op.ireturn, Op.areturn)) {
    add.calls(`${opcodes[op].name} leaves the result in place of the arguments`, (bench) => {
      const type = ['I', 'J', 'F', 'D', OBJECT][op - Op.ireturn];
      bench.define('callee', `(JI${type})${type}`, (code) =>
        code.push(1).store('I', 9).push(8).push(9n).load(type, 3).op(op),
      );
      bench.apply('caller', `(IJI${type})I`, (code) =>
        output(code.invoke(Op.invokestatic, 'Test', 'callee', `(JI${type})${type}`), type),
      );
      bench.load();
      const value = sampleOf(bench, type, 1);
      bench.expect('caller', [5, 6n, 7, value], 5);
      same(bench.output, [value], 'the result');
    });
  }
  add.arithmetic('return discards the locals and operands', (bench) => {
    bench.define('f', '(JI)V', (code) => code.load('I', 2).store('I', 5).load('J', 0).return());
    bench.load();
    bench.expect('f', [1n, 2], undefined);
  });
  add.arithmetic('ireturn narrows to the result type', (bench) => narrowing(bench, 0));
  add.monitors('a synchronized method narrows its result', (bench) =>
    narrowing(bench, Access.synchronized),
  );
}

/** What a field, element or result of this type makes of a value. */
export function narrowed(type: string, value: JavaValue): JavaValue {
  if (type === 'Z') return (value as number) & 1;
  return 'BCS'.includes(type)
    ? (arithmeticResult(`i2${type.toLowerCase()}`, value) as number)
    : value;
}
