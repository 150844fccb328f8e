import { Access, type CodeBuilder, Op, opcodes, slotsOf } from '@zerospot/classfile';
import type { JavaValue } from '@zerospot/interpreter';
import { edgesOf, intEdges } from '../edges.js';
import { arithmeticOps, formsOf, opsFrom, product, shuffles } from '../instructions.js';
import { loadableOf, OBJECT } from '../types.js';
import { same } from '../same.js';
import { type AddCase, type Bench, output } from './bench.js';
import { arithmeticResult } from './model.js';

/** A value of the type that differs, in every word, from those with other numbers. */
export function sampleOf(bench: Bench, type: string, number: number): JavaValue {
  return type.length > 1 ? bench.newObject() : numberOf(type, number);
}

export function numberOf(type: string, number: number): JavaValue {
  if (type === 'J') return (-0x1234_5678_9abc_def1n * BigInt(number + 1)) % 2n ** 63n;
  return { F: number + 0.25, D: number + 1 / 3 }[type] ?? -1100 - number;
}

/** A jump, after which nothing is cached in a register and nothing is fused. */
export function separate(code: CodeBuilder): CodeBuilder {
  const next = code.label();
  return code.jump(Op.goto, next).bind(next);
}

function arithmetic(bench: Bench, op: Op): void {
  const { name, pops, pushes } = opcodes[op];
  const descriptor = `(${pops})${pushes}`;
  bench.apply('direct', descriptor, (code) => code.op(op));
  bench.apply('apart', descriptor, (code) => separate(separate(code).op(op)));
  const last = pops.at(-1)!;
  edgesOf(last).forEach((value, index) =>
    bench.apply(`constant${index}`, `(${pops.slice(0, -1)})${pushes}`, (code) =>
      code.push(loadableOf(last, value)).op(op),
    ),
  );
  bench.load();
  product([...pops].map(edgesOf)).forEach((row, index) => {
    // The other modes change how a template is reached, and not what it computes.
    if (bench.mode !== 'normal' && index % 23 !== 0) return;
    const expected = arithmeticResult(name, row[0], row[1]);
    bench.expect('direct', row, expected);
    bench.expect('apart', row, expected);
    bench.expect(`constant${index % edgesOf(last).length}`, row.slice(0, -1), expected);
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
  const slots = [0, 1, 2, 3, 4, 255, 256, 40_000];
  const access = (code: CodeBuilder, op: Op, slot: number, form: string): unknown => {
    if (form !== 'short')
      return code.local(op + offset, slot, form === 'wide' ? { wide: true } : {});
    return op === Op.iload ? code.load(type, slot) : code.store(type, slot);
  };
  const rows = slots.flatMap((slot) => ['short', 'long', 'wide'].map((form) => ({ slot, form })));
  for (const { slot, form } of rows) {
    bench.apply(`${form}${slot}`, `(${type})${type}`, (code) => {
      const above = slot + slotsOf(type);
      code.push(-1).store('I', above);
      if (slot > 0) code.push(-2).store('I', slot - 1);
      access(code, Op.istore, slot, form);
      output(code.load('I', above), 'I');
      output(slot > 0 ? code.load('I', slot - 1) : code.push(-2), 'I');
      access(code, Op.iload, slot, form);
    });
  }
  bench.load();
  rows.forEach(({ slot, form }, index) => {
    const value = sampleOf(bench, type, index);
    bench.expect(`${form}${slot}`, [value], value);
    same(bench.output, [-1, -2], `the neighbours of local ${slot}`);
  });
}

/** A signalling NaN changes if it passes through a JavaScript number or the x87. */
function nanPayloads(bench: Bench, type: 'F' | 'D'): void {
  const [bits, name, raw] = type === 'F' ? ['I', 'Float', 'Int'] : ['J', 'Double', 'Long'];
  const toBits = (code: CodeBuilder): unknown =>
    code.invoke(
      Op.invokestatic,
      `java/lang/${name}`,
      `${name.toLowerCase()}ToRaw${raw}Bits`,
      `(${type})${bits}`,
    );
  const payload = type === 'F' ? 0x7f80_0123 : 0x7ff0_0000_0000_0123n;
  const offset = type === 'F' ? 0 : 1;
  bench.apply('pass', `(${type})${type}`, () => {});
  bench.define(
    'locked',
    `(${type})${type}`,
    (code) => code.load(type, 0).return(type),
    Access.synchronized,
  );
  bench.apply('constant', `()${bits}`, (code) =>
    toBits(
      code.push(
        type === 'F' ? { floatBits: payload as number } : { doubleBits: payload as bigint },
      ),
    ),
  );
  bench.define('moved', `(${bits}LBox;[${type})${bits}`, (code) => {
    const [box, array] = [1 + offset, 2 + offset];
    code.load('A', array).push(0).load('A', box).load(bits, 0);
    code.invoke(
      Op.invokestatic,
      `java/lang/${name}`,
      `${raw.toLowerCase()}BitsTo${name}`,
      `(${bits})${type}`,
    );
    code.store(type, 5).load(type, 5).field(Op.putfield, 'Box', `plain${type}`, type);
    code.load('A', box).field(Op.getfield, 'Box', `plain${type}`, type);
    code
      .field(Op.putstatic, 'Box', `static${type}`, type)
      .field(Op.getstatic, 'Box', `static${type}`, type);
    code
      .op(Op.fastore + offset)
      .load('A', array)
      .push(0)
      .op(Op.faload + offset);
    for (const method of ['pass', 'locked'])
      code.invoke(Op.invokestatic, 'Test', method, `(${type})${type}`);
    toBits(code);
    code.return(bits);
  });
  bench.load();
  bench.expect('constant', [], payload);
  bench.expect(
    'moved',
    [payload, bench.newObject(), bench.harness.heap.newArray(`[${type}`, 1)],
    payload,
  );
}

/** Constants, locals, the stack and arithmetic. */
export function valueCases(add: AddCase): void {
  for (const op of arithmeticOps()) add(opcodes[op].name, (bench) => arithmetic(bench, op));
  add('numeric constants, aconst_null and nop', constants);
  add('ldc of a string and of a class', (bench) => {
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
    add(`${name} and ${name[0]}store`, (bench) => locals(bench, type));
  }
  add('iinc', (bench) => {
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
  add('a float keeps its bits when it is moved', (bench) => nanPayloads(bench, 'F'));
  add('a double keeps its bits when it is moved', (bench) => nanPayloads(bench, 'D'));

  for (const shuffle of shuffles) {
    add(opcodes[shuffle.op].name, (bench) => {
      const forms = formsOf(
        shuffle,
        shuffle.groups.join() === '2,2' ? ['I', 'F'] : ['I', 'F', OBJECT],
      );
      const leftBy = <T>(groups: T[][]): T[] => shuffle.leaves.flatMap((group) => groups[group]);
      forms.forEach((form, index) => {
        for (const name of ['direct', 'apart']) {
          bench.apply(name + index, `(J${form.flat().join('')})J`, (code) => {
            (name === 'apart' ? separate(code) : code).op(shuffle.op);
            for (const type of leftBy(form).reverse()) output(code, type);
          });
        }
      });
      bench.load();
      forms.forEach((form, index) => {
        let count = 0;
        const groups = form.map((types) => types.map((type) => sampleOf(bench, type, count++)));
        for (const name of ['direct', 'apart']) {
          bench.expect(name + index, [77n, ...groups.flat()], 77n);
          same(bench.output.reverse(), leftBy(groups), `the stack after ${form.flat().join(' ')}`);
        }
      });
    });
  }

  for (const op of opsFrom(Op.ireturn, Op.areturn)) {
    add(`${opcodes[op].name} leaves the result in place of the arguments`, (bench) => {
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
  add('ireturn narrows to the result type', (bench) => {
    for (const type of 'ZBCS') {
      bench.apply(type, `(I)${type}`, () => {});
      bench.define(
        `locked${type}`,
        `(I)${type}`,
        (code) => code.load('I', 0).return('I'),
        Access.synchronized,
      );
    }
    bench.load();
    for (const value of intEdges) {
      for (const type of 'ZBCS') {
        bench.expect(type, [value], narrowed(type, value));
        bench.expect(`locked${type}`, [value], narrowed(type, value));
      }
    }
  });
}

/** What a field, element or result of this type makes of a value. */
export function narrowed(type: string, value: JavaValue): JavaValue {
  if (type === 'Z') return (value as number) & 1;
  return 'BCS'.includes(type)
    ? (arithmeticResult(`i2${type.toLowerCase()}`, value) as number)
    : value;
}
