import {
  ArrayField,
  Global,
  KlassField,
  KlassFlag,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { Trap } from '@zerospot/interpreter/constants';
import { type BoxField, boxFields, construct, getField, newArrayOf, putField } from '../box.js';
import { edgesOf } from '../edges.js';
import { product } from '../instructions.js';
import { same } from '../same.js';
import {
  arrayLoadOf,
  arrayStoreOf,
  BOX,
  isReference,
  OBJECT,
  PRIMITIVES,
  stackTypeOf,
} from '../types.js';
import type { Bench, Stages } from './bench.js';
import { narrowed } from './values.js';

const NULL_POINTER = 'NullPointerException';

const valuesOf = (bench: Bench, type: string): readonly (number | bigint)[] =>
  isReference(type) ? [bench.newObject(), 0, bench.newObject('SubBox')] : edgesOf(type);

function fieldAccess(bench: Bench, field: BoxField): void {
  const { name, type, isStatic } = field;
  const receiver = isStatic ? '' : BOX;
  bench.apply('put', `(I${receiver}${stackTypeOf(type)})I`, (code) => putField(code, field));
  bench.apply('get', `(${receiver})${stackTypeOf(type)}`, (code) => getField(code, field));
  bench.load();
  const box = bench.newObject();
  const target = isStatic ? [] : [box];
  const { offset } = bench.harness.classes.get('Box').findField(name)!;
  const address = (isStatic ? bench.mirror('Box') : box) + offset;
  const beside = (): number[] => [
    bench.i32[address - 1],
    bench.i32[address + ('JD'.includes(type) ? 2 : 1)],
  ];
  const values = valuesOf(bench, type);
  bench.call('get', ...target);
  values.forEach((value, index) => {
    bench.i32[Global.parallel] = index & 1;
    bench.call('put', 5, ...target, value);
    const before = beside();
    bench.expectWith([], 'put', [5, ...target, values.at(index - 1)!], 5);
    bench.expectWith([], 'put', [5, ...target, value], 5);
    same(beside(), before, 'the units beside the field');
    bench.expect('get', target, narrowed(type, value));
  });
  if (type === BOX) bench.expectCardMark(address, () => bench.call('put', 5, ...target, box));
  if (type === 'B' || type === 'S') {
    bench.i32[address] = 0x1234_8081;
    bench.expect('get', target, narrowed(type, 0x1234_8081));
  }
  if (isStatic) return;
  bench.expectWith([Trap.nullPointer], 'get', [0], NULL_POINTER);
  bench.expectWith([Trap.nullPointer], 'put', [5, 0, values[0]], NULL_POINTER);
}

function elementAccess(bench: Bench, type: string): void {
  bench.apply('put', `(I[${type}I${stackTypeOf(type)})I`, (code) => code.op(arrayStoreOf(type)));
  bench.apply('get', `([${type}I)${stackTypeOf(type)}`, (code) => code.op(arrayLoadOf(type)));
  bench.apply('length', `([${type})I`, (code) => code.op(Op.arraylength));
  bench.load();
  const array = bench.harness.heap.newArray(`[${type}`, 3);
  const elements = bench.harness.heap.elements(array);
  const values = valuesOf(bench, type);
  values.forEach((value, count) => {
    const index = count % 3;
    const expected = [...elements].with(index, narrowed(type, value));
    bench.expectWith([], 'put', [5, array, index, value], 5);
    same([...elements], expected, 'the elements');
    bench.expectWith([], 'get', [array, index], expected[index]);
  });
  for (const index of [-1, 3, 2 ** 30, 2 ** 31 - 1, -(2 ** 31)]) {
    for (const [name, ...row] of [
      ['get', array, index],
      ['put', 5, array, index, values[0]],
    ] as const) {
      bench.start(name, ...row);
      bench.until(Trap.indexOutOfBounds);
      const found = [ThreadField.trapArgument, ThreadField.secondTrapArgument].map((field) =>
        bench.threadField(field),
      );
      same(found, [index, 3], 'the index and length');
    }
  }
  bench.expect('length', [array], 3);
  bench.expect('length', [0], NULL_POINTER);
  for (const index of [0, -1]) {
    bench.expect('get', [0, index], NULL_POINTER);
    bench.expect('put', [5, 0, index, values[0]], NULL_POINTER);
  }
}

function arrayAllocation(bench: Bench, type: string): void {
  bench.apply('f', `(I)${OBJECT}`, (code) => newArrayOf(code, type));
  bench.load();
  const { heap, classes } = bench.harness;
  bench.call('f', 0);
  const bytes = { Z: 1, B: 1, C: 2, S: 2, J: 8, D: 8 }[type] ?? 4;
  for (const [length, spare] of product([
    [0, 1, 2, 3, 8, 9, 100],
    [0, -2],
  ])) {
    const units = ArrayField.elements + 2 * Math.ceil((length * bytes) / 8);
    bench.refillTlab(units + spare);
    const top = bench.threadField(ThreadField.tlabTop);
    const array = bench.call('f', length) as number;
    bench.expectTraps(...(spare < 0 ? [Trap.allocate] : []));
    same([classes.of(array).name, heap.elements(array).length], [`[${type}`, length], 'the array');
    if (spare === 0)
      same([array, bench.threadField(ThreadField.tlabTop)], [top, top + units], 'the TLAB');
  }
  for (const length of [2 ** 28, 2 ** 29, 2 ** 30, 2 ** 31 - 1]) {
    bench.expectWith([Trap.allocate], 'f', [length], 'OutOfMemoryError');
  }
  for (const length of [-1, -(2 ** 31)]) {
    bench.start('f', length);
    bench.until(Trap.negativeArraySize);
    same(bench.threadField(ThreadField.trapArgument), length, 'the size');
  }
}

/** Each class, and its supertypes but for Object. `Deep8` and `Deep9` are past the display. */
const SUPERTYPES: Readonly<Record<string, string>> = {
  'java/lang/Object': '',
  Box: 'Shape',
  SubBox: 'Box Shape',
  Deep7: 'SubBox Box Shape',
  Deep8: 'Deep7 SubBox Box Shape',
  Deep9: 'Deep8 Deep7 SubBox Box Shape',
  '[I': '',
  '[LBox;': '[LShape;',
  '[LSubBox;': '[LBox; [LShape;',
};

const isSubtype = (name: string, target: string): boolean =>
  [name, 'java/lang/Object', ...SUPERTYPES[name].split(' ')].includes(target);

function typeChecks(bench: Bench, op: Op.checkcast | Op.instanceof | Op.aastore): void {
  const targets = [...Object.keys(SUPERTYPES), 'Shape', '[LShape;'];
  const deep = [3, 4, 5, 6, 7, 8, 9].map(
    (depth) =>
      new ClassBuilder(`Deep${depth}`, { superName: depth === 3 ? 'SubBox' : `Deep${depth - 1}` }),
  );
  targets.forEach((target, index) => {
    if (op === Op.aastore)
      bench.apply(`f${index}`, `([${OBJECT}I${OBJECT})V`, (code) => code.op(op));
    else
      bench.apply(`f${index}`, `(${OBJECT})${op === Op.checkcast ? OBJECT : 'I'}`, (code) =>
        code.type(op, target),
      );
  });
  bench.load(deep);
  const { heap } = bench.harness;
  targets.forEach((target, index) => {
    const array = heap.newArray(target[0] === '[' ? `[${target}` : `[L${target};`, 300);
    for (const name of [undefined, ...Object.keys(SUPERTYPES)]) {
      const object =
        name === undefined ? 0 : name[0] === '[' ? heap.newArray(name, 0) : heap.newInstance(name);
      const fits = name === undefined || isSubtype(name, target);
      const row = op === Op.aastore ? [array, 299, object] : [object];
      const [passed, failed, trap] = (
        {
          [Op.checkcast]: [object, 'ClassCastException', [Trap.classCast]],
          [Op.instanceof]: [Number(object !== 0), 0, []],
          [Op.aastore]: [undefined, 'ArrayStoreException', [Trap.arrayStore]],
        } as const
      )[op];
      bench.expect(`f${index}`, row, fits ? passed : failed);
      bench.expectWith(fits ? [] : [...trap], `f${index}`, row, fits ? passed : failed);
      if (!fits && op !== Op.instanceof)
        same(bench.threadField(ThreadField.trapArgument), bench.klass(name), 'the Klass');
      if (op !== Op.aastore) continue;
      same(heap.elements(array)[299] === object, fits, 'whether it was stored');
      if (fits && object)
        bench.expectCardMark(array + ArrayField.elements + 299, () =>
          bench.call(`f${index}`, ...row),
        );
    }
  });
}

/** Fields, arrays, allocation and type checks. */
export function objectCases(add: Stages): void {
  for (const field of boxFields())
    (field.isStatic ? add.calls : add.objects)(`the field Box.${field.name}`, (bench) =>
      fieldAccess(bench, field),
    );
  for (const type of [...PRIMITIVES, BOX]) {
    add.objects(`the elements of [${type}`, (bench) => elementAccess(bench, type));
    add.objects(`a new [${type}`, (bench) => arrayAllocation(bench, type));
  }
  add.objects('checkcast', (bench) => typeChecks(bench, Op.checkcast));
  add.objects('instanceof', (bench) => typeChecks(bench, Op.instanceof));
  add.objects('aastore checks the type', (bench) => typeChecks(bench, Op.aastore));

  add.objects('a type check that misses names the Klass and the selector', (bench) => {
    bench.apply('f', `(${OBJECT})I`, (code) => code.type(Op.instanceof, 'Shape'));
    bench.load();
    bench.start('f', bench.newObject());
    bench.until(Trap.selectorMiss);
    same(bench.threadField(ThreadField.trapArgument), bench.klass('Box'), 'the Klass');
    same(
      bench.threadField(ThreadField.secondTrapArgument),
      bench.i32[bench.klass('Shape') + KlassField.selector],
      'the selector',
    );
  });

  add.objects('a selector is found among many that collide', (bench) => {
    const names = Array.from({ length: 40 }, (_, index) => `Marker${index}`);
    const accessFlags = Access.interface | Access.abstract;
    const marked = new ClassBuilder('Marked', {
      interfaces: names.filter((_, index) => index % 3 === 0),
    });
    for (const name of names)
      bench.apply(name, `(${OBJECT})I`, (code) => code.type(Op.instanceof, name));
    bench.load([marked, ...names.map((name) => new ClassBuilder(name, { accessFlags }))]);
    for (const name of names) bench.klass(name);
    const object = bench.newObject('Marked');
    // Selectors that lie a multiple of the table's size apart come first.
    const order = names.map((_, index) => index).sort((one, other) => (one % 8) - (other % 8));
    for (const index of [...order, ...order])
      bench.expectWith([], names[index], [object], Number(index % 3 === 0));
  });

  add.objects('new', (bench) => {
    bench.apply('f', `()${OBJECT}`, (code) => construct(code, 'SubBox'));
    bench.load();
    bench.call('f');
    const units = bench.i32[bench.klass('SubBox') + KlassField.instanceSize];
    bench.refillTlab(2 * units - 2);
    for (const traps of [[], [Trap.allocate]]) {
      const object = bench.call('f') as number;
      bench.expectTraps(...traps);
      same(bench.i32[object + ObjectField.klass], bench.klass('SubBox'), 'the Klass');
      same(bench.i32.subarray(object + 1, object + units).some(Boolean), false, 'any unit set');
    }
    bench.refillTlab(units);
    const top = bench.threadField(ThreadField.tlabTop);
    same([bench.call('f'), bench.threadField(ThreadField.tlabTop)], [top, top + units], 'the TLAB');
  });

  add.objects('the constructor of Object traps for a class with a finalizer', (bench) => {
    bench.apply('f', `()${OBJECT}`, (code) => construct(code, 'Box'));
    bench.load();
    bench.i32[bench.klass('Box') + KlassField.flags] |= KlassFlag.hasFinalizer;
    for (let round = 0; round < 2; round++) {
      bench.start('f');
      bench.until(Trap.registerFinalizer);
      same([bench.bci, bench.frame.operandCount], [1, 1], 'the bci and the operands');
      same(bench.harness.classes.of(bench.harness.stack.peek()).name, 'Box', 'the receiver');
    }
  });

  add.objects('the constructor of Object traps for a finalizer after a load too', (bench) => {
    bench.apply('f', `(${BOX})V`, (code) =>
      code.invoke(Op.invokespecial, 'java/lang/Object', '<init>', '()V'),
    );
    // Only a constructor may make this call.
    bench.load([], { verify: false });
    bench.expect('f', [bench.newObject('Box')], undefined);
    bench.expect('f', [bench.newObject('Box')], undefined);
    bench.i32[bench.klass('Box') + KlassField.flags] |= KlassFlag.hasFinalizer;
    bench.start('f', bench.newObject('Box'));
    bench.until(Trap.registerFinalizer);
    same(bench.frame.operandCount, 1, 'the operands');
  });

  add.objects('multianewarray', (bench) => {
    bench.apply('f', `(II)${OBJECT}`, (code) => code.multianewarray('[[[J', 2));
    bench.load();
    const { heap, classes } = bench.harness;
    bench.expectWith([Trap.multianewarray], 'f', [0, -1], 'NegativeArraySizeException');
    const rows = [...heap.elements(bench.call('f', 2, 3) as number)] as number[];
    same(
      rows.map((row) => [classes.of(row).name, heap.elements(row).length]),
      [
        ['[[J', 3],
        ['[[J', 3],
      ],
      'the rows',
    );
  });
}
