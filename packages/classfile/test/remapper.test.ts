import { expect, test } from 'vitest';
import {
  Access,
  ClassBuilder,
  ConstantTag,
  Op,
  parseClassFile,
  printClass,
  Remapper,
  writeClassFile,
} from '../src/index.js';
import { everything } from './sample.js';

test('renaming nothing changes no byte', () => {
  const { bytes } = everything();
  expect(writeClassFile(new Remapper({}).remap(parseClassFile(bytes)))).toEqual(bytes);
});

test.each([
  [
    '<L:La;T::Lb<TL;>;La:[La;>(TLa;[La;IJ)TT;^La;',
    '<L:Lx/Y;T::Lb<TL;>;La:[Lx/Y;>(TLa;[Lx/Y;IJ)TT;^Lx/Y;',
  ],
  ['La<+La;*-[La;>.In<La;>.Most;', 'Lx/Y<+Lx/Y;*-[Lx/Y;>.In<Lx/Y;>.Core;'],
  ['La;;', 'La;;'],
])('the signature %s becomes %s', (signature, expected) => {
  const { file, pool } = new ClassBuilder('T');
  file.addAttribute('Signature', { signatureIndex: pool.addUtf8(signature) });
  const renamed = new Remapper({ classes: { a: 'x/Y', a$In$Most: 'x/Y$In$Core' } }).remap(file);
  expect(renamed.pool.utf8(renamed.attribute('Signature').signatureIndex)).toBe(expected);
});

test('what only shares its text with a name stays', () => {
  const builder = new ClassBuilder('Code');
  builder.field(0, 'Code', 'I');
  builder.method(0, 'f', '()V', (code) => {
    code
      .push('Code')
      .field(Op.getstatic, 'Code', 'Code', 'I')
      .field(Op.getstatic, 'Other', 'Code', 'I');
  });
  const renaming = { classes: { Code: 'Renamed' }, fields: { 'Code.Code:I': 'count' } };
  const text = printClass(new Remapper(renaming, () => undefined).remap(builder.file));
  for (const part of ['// String "Code"', 'Renamed.count:I', 'Other.Code:I'])
    expect(text).toContain(part);
  expect(builder.file.name).toBe('Code');
});

test('members follow inheritance and overriding', () => {
  const classes = new Map();
  const declare = (name, options, flags) => {
    const builder = new ClassBuilder(name, options);
    if (flags !== undefined) builder.method(flags, 'm', '()V');
    classes.set(name, builder.toBytes());
  };
  declare('p/Base', {}, 0);
  declare('p/Inherits', { superName: 'p/Base' });
  declare('p/Overrides', { superName: 'p/Inherits' }, Access.public);
  declare('q/Stranger', { superName: 'p/Base' }, Access.public);
  declare('q/Through', { superName: 'p/Overrides' }, Access.public);
  declare('p/Private', { superName: 'p/Base' }, Access.private);
  declare('p/Implements', { interfaces: ['lib/Missing'] }, Access.public);

  const { file, pool } = new ClassBuilder('User');
  const references = [...classes.keys()].map((name) =>
    pool.addMemberReference(ConstantTag.methodref, name, 'm', '()V'),
  );
  const overload = pool.addMemberReference(ConstantTag.methodref, 'p/Inherits', 'm', '(I)V');
  const methods = { 'p/Base.m': 'n', 'lib/Missing.m()V': 'o' };
  const renamed = new Remapper({ methods }, (name) => classes.get(name)).remap(file);
  const names = [...references, overload].map((index) => renamed.pool.memberReference(index).name);
  expect(names).toEqual(['n', 'n', 'n', 'm', 'n', 'm', 'o', 'm']);
});

test('packages and modules are renamed', () => {
  const { file, pool } = new ClassBuilder('module-info', { superName: null });
  const named = (tag, name) => pool.add({ tag, nameIndex: pool.addUtf8(name) });
  const [module, held, below] = [
    named(ConstantTag.module, 'a'),
    named(ConstantTag.package, 'a'),
    named(ConstantTag.package, 'a/b'),
  ];
  const service = pool.addClass('a/S');
  const renamed = new Remapper({ packages: { a: 'x/y', '': 'z' }, modules: { a: 'm.n' } }).remap(
    file,
  );
  const after = renamed.pool;
  expect([
    renamed.name,
    after.moduleName(module),
    after.packageName(held),
    after.packageName(below),
    after.className(service),
  ]).toEqual(['module-info', 'm.n', 'x/y', 'a/b', 'x/y/S']);
});

test.each([
  ['"a.B" is not a legal class name', () => new Remapper({ classes: { 'a.B': 'C' } })],
  ['"c.D" is not a legal class name', (file) => new Remapper({ classes: () => 'c.D' }).remap(file)],
  ['names no member', () => new Remapper({ fields: { 'a.B.x': 'y' } }, () => undefined)],
  ['needs a source of classes', () => new Remapper({ fields: { 'T.x': 'y' } })],
  [
    'T would have two members y:I',
    (file) => new Remapper({ fields: { 'T.x': 'y' } }, () => undefined).remap(file),
  ],
])('a mistake is named: %s', (message, act) => {
  const builder = new ClassBuilder('T');
  for (const name of ['x', 'y']) builder.field(0, name, 'I');
  expect(() => act(builder.file)).toThrow(message);
});
