// The class files that are mutated, and their mutants.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Access,
  ClassBuilder,
  ConstantTag,
  Op,
  parseClassFile,
  writeClassFile,
} from '@zerospot/classfile';
import fc from 'fast-check';

/** The class files under a directory, by name. */
export function readClasses(directory) {
  const paths = readdirSync(directory, { recursive: true }).filter((path) => /\.class$/.test(path));
  const files = paths.sort().map((path) => readFileSync(join(directory, path)));
  return new Map(files.map((bytes) => [parseClassFile(bytes).name, bytes]));
}

/** Groups of originals, each of which gets an equal share of the mutants. */
export function originalsFrom(compiled) {
  const all = [...compiled.values()];
  const plain = all.filter((bytes) =>
    [...parseClassFile(bytes).pool.entries()].every(
      ([, { tag }]) => tag < ConstantTag.methodHandle,
    ),
  );
  const older = [48, 49, 50].flatMap((version) => plain.map((bytes) => as(version, bytes)));
  return [all, all, older, [45, 49, 50].map(subroutines)];
}

function as(version, bytes) {
  const file = parseClassFile(bytes);
  file.majorVersion = version;
  return writeClassFile(file);
}

/** `finally` as old compilers wrote it, nested and mixed with other kinds of local. */
function subroutines(version) {
  const builder = new ClassBuilder('Subroutines', { version });
  const object = 'java/lang/Object';
  builder.field(0, 'count', 'I');
  builder.method(Access.public, '<init>', '()V', (code) => {
    const routine = code.label();
    code.load('A', 0).push(1).field(Op.putfield, 'Subroutines', 'count', 'I');
    code.jump(Op.jsr, routine).return();
    code.bind(routine).store('A', 1).load('A', 0).invoke(Op.invokespecial, object, '<init>', '()V');
    code.local(Op.ret, 1);
  });
  builder.method(Access.static, 'mixed', '(ILjava/lang/String;)J', (code) => {
    const [other, handler, routine] = [code.label(), code.label(), code.label()];
    const start = code.here();
    code.load('I', 0).jump(Op.ifeq, other);
    code.load('A', 1).store('A', 2).jump(Op.jsr, routine);
    code.load('A', 2).invoke(Op.invokevirtual, 'java/lang/String', 'length', '()I');
    code.op(Op.i2l).return('J');
    code.bind(other).push(1n).store('J', 2).jump(Op.jsr, routine).load('J', 2).return('J');
    code.bind(handler).store('A', 2).jump(Op.jsr, routine).load('A', 2).op(Op.athrow);
    code.bind(routine).store('A', 4).iinc(0, 1).local(Op.ret, 4);
    code.handler(start, handler, handler);
  });
  builder.method(0, 'nested', '(I)Ljava/lang/Object;', (code) => {
    const [outer, inner, handler, leave] = [code.label(), code.label(), code.label(), code.label()];
    const loop = code.here();
    code.type(Op.new, object).op(Op.dup).invoke(Op.invokespecial, object, '<init>', '()V');
    code.store('A', 2).jump(Op.jsr, outer).load('I', 1).jump(Op.ifgt, loop);
    code.jump(Op.jsr_w, outer).load('A', 2).return('A');
    code.bind(leave).load('A', 0).return('A');
    code.bind(outer).store('A', 3);
    const start = code.here();
    code.push({ float: 1 }).store('F', 5).jump(Op.jsr, inner).load('F', 5).op(Op.f2i).store('I', 1);
    code.local(Op.ret, 3);
    code.bind(handler).store('A', 5).jump(Op.jsr, inner).load('A', 5).op(Op.athrow);
    code.bind(inner).op(Op.dup, Op.pop).store('A', 4).load('I', 1).jump(Op.iflt, leave);
    code.load('A', 0).load('I', 1).field(Op.putfield, 'Subroutines', 'count', 'I').local(Op.ret, 4);
    code.handler(start, handler, handler, 'java/lang/RuntimeException');
  });
  return builder.toBytes();
}

/** One-bit mutants. Most of a file is text, so most flips are aimed at code and what is near it. */
export function mutate(groups, count, seed) {
  const number = fc.noBias(fc.nat());
  const draws = fc.sample(fc.tuple(number, number, number, number), { seed, numRuns: count });
  return draws.map(([which, aim, method, place], index) => {
    const group = groups[index % groups.length];
    const original = group[which % group.length];
    const file = parseClassFile(original);
    const bodies = file.methods.flatMap((each) => each.rawAttribute('Code') ?? []);
    const body = bodies[method % bodies.length];
    const members = bodies[0]?.offset - 40;
    const [start, length] = [
      [0, original.length],
      [members, original.length - members],
      [body?.offset, body?.bytes.length],
      [body?.offset + 8, body?.value.code.length],
    ][body ? aim % 4 : 0];
    const bit = 8 * start + (place % (8 * length));
    const bytes = Uint8Array.from(original);
    bytes[bit >> 3] ^= 1 << (bit & 7);
    return { bytes, label: `${file.name} v${file.majorVersion} byte ${bit >> 3} bit ${bit & 7}` };
  });
}
