import { Global } from '@zerospot/arena/constants';
import { Access, ClassBuilder, Op, slotsOf } from '@zerospot/classfile';
import { Trap } from '@zerospot/interpreter/constants';
import { BOX } from '../types.js';
import type { AddCase, Bench } from './bench.js';
import { sampleOf } from './values.js';

// Null reads as zeros only up to `Global.parallel`. A check that leans on those fails just past it.

const [LOWEST, HIGHEST] = [Global.parallel - 80, Global.parallel + 20];

/** The numbers of the members, of `units` each, that may lie about there. */
const aroundTheEnd = (units: number): number[] =>
  Array.from({ length: HIGHEST / units }, (_, index) => index).slice(LOWEST / units);

function expectNullPointer(bench: Bench, name: string, ...values: (number | bigint)[]): void {
  bench.start(name, ...values);
  bench.until(Trap.nullPointer);
  bench.expectTraps(Trap.nullPointer);
}

function manyMethods(bench: Bench, op: Op.invokevirtual | Op.invokeinterface): void {
  const wide = new ClassBuilder('Wide', { accessFlags: Access.interface | Access.abstract });
  const large = new ClassBuilder('Large', { interfaces: ['Wide'] });
  for (let index = 0; index < HIGHEST; index++) {
    wide.method(Access.public | Access.abstract, `m${index}`, '()I');
    large.method(Access.public, `m${index}`, '()I', (code) => code.push(index).return('I'));
  }
  const owner = op === Op.invokevirtual ? 'Large' : 'Wide';
  for (const index of aroundTheEnd(1)) {
    bench.apply(`f${index}`, '(LLarge;)I', (code) => code.invoke(op, owner, `m${index}`, '()I'));
  }
  bench.load([wide, large]);
  bench.i32[Global.parallel] = 1;
  const object = bench.newObject('Large');
  for (const index of aroundTheEnd(1)) {
    bench.expect(`f${index}`, [object], index);
    expectNullPointer(bench, `f${index}`, 0);
  }
}

function manyFields(bench: Bench, type: string): void {
  const large = new ClassBuilder('Large');
  const indices = aroundTheEnd(slotsOf(type));
  for (let index = 0; index <= indices.at(-1)!; index++) large.field(0, `f${index}`, type);
  for (const index of indices) {
    bench.apply(`get${index}`, `(LLarge;)${type}`, (code) =>
      code.field(Op.getfield, 'Large', `f${index}`, type),
    );
    bench.apply(`put${index}`, `(LLarge;${type})V`, (code) =>
      code.field(Op.putfield, 'Large', `f${index}`, type),
    );
  }
  bench.load([large]);
  bench.i32[Global.parallel] = 1;
  const object = bench.newObject('Large');
  const values = indices.map((_, place) => sampleOf(bench, type, place));
  indices.forEach((index, place) =>
    bench.expect(`put${index}`, [object, values[place]], undefined),
  );
  indices.forEach((index, place) => {
    bench.expect(`get${index}`, [object], values[place]);
    expectNullPointer(bench, `get${index}`, 0);
    expectNullPointer(bench, `put${index}`, 0, values[place]);
  });
}

/** Classes with more than 1,024 methods or fields. The cases of locals have such shapes too. */
export function largeShapeCases(add: AddCase): void {
  const only = ['normal', 'stepped'] as const;
  add('invokevirtual far into a vtable', (bench) => manyMethods(bench, Op.invokevirtual), only);
  add(
    'invokeinterface among many methods',
    (bench) => manyMethods(bench, Op.invokeinterface),
    only,
  );
  for (const type of ['I', 'J', BOX]) {
    add(`a field of type ${type} far into an object`, (bench) => manyFields(bench, type), only);
  }
}
