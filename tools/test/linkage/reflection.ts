// What reflection makes of attributes that javac would not write (JVMS §4.7).
import { Access, Op } from '@zerospot/classfile';
import { type Cases, main, STRING, TEXT, type } from './parts.js';

const CLASS = 'java/lang/Class';
const ask = (method: string, result = `L${CLASS};`) =>
  main((code) => {
    code.push({ class: 'A' }).invoke(Op.invokevirtual, CLASS, method, `()${result}`);
    if (result[0] === '[')
      code.invoke(
        Op.invokestatic,
        'java/util/Arrays',
        'toString',
        `([Ljava/lang/Object;)${STRING}`,
      );
    if (result.length === 1)
      code.invoke(Op.invokestatic, 'java/lang/String', 'valueOf', `(${result})${STRING}`);
  });
const modifiersOfFirst = (member: string) =>
  main((code) =>
    code
      .push({ class: 'A' })
      .invoke(Op.invokevirtual, CLASS, `getDeclared${member}s`, `()[Ljava/lang/reflect/${member};`)
      .push(0)
      .op(Op.aaload)
      .invoke(Op.invokevirtual, `java/lang/reflect/${member}`, 'getModifiers', '()I')
      .invoke(Op.invokestatic, 'java/lang/String', 'valueOf', `(I)${STRING}`),
  );
const synthetic = (version: number) =>
  type('A', { version }, (builder) => {
    const members = [
      builder.field(Access.public, 'f', 'I'),
      builder.method(Access.native, 'm', TEXT),
    ];
    for (const each of [builder.file, ...members]) each.setAttribute('Synthetic', {});
  });
const listsA =
  (outer?: string, flags = 0) =>
  ({ file, pool }) =>
    file.setAttribute('InnerClasses', [
      {
        innerClassInfoIndex: pool.addClass('A'),
        outerClassInfoIndex: outer ? pool.addClass(outer) : 0,
        innerNameIndex: pool.addUtf8('Inner'),
        innerClassAccessFlags: flags,
      },
    ]);
const local = type('A', {}, (builder) => [
  listsA()(builder),
  builder.file.setAttribute('EnclosingMethod', {
    classIndex: builder.pool.addClass('B'),
    methodIndex: 0,
  }),
]);
const declaring = ask('getDeclaringClass');

export const reflectionCases: Cases = {
  'a Synthetic attribute of a class': [ask('getModifiers', 'I'), synthetic(46)],
  'a Synthetic attribute of a field': [modifiersOfFirst('Field'), synthetic(46)],
  'a Synthetic attribute of a method': [modifiersOfFirst('Method'), synthetic(61)],
  'a local class': [declaring, local, type('B', {}, listsA())],
  'a local class that is not listed': [declaring, local, type('B')],
  'a local class that is listed as a member': [declaring, local, type('B', {}, listsA('B'))],
  'a local class of a missing class': [declaring, local],
  'a member class': [declaring, type('A', {}, listsA('B')), type('B', {}, listsA('B'))],
  'a member class that is listed as local': [
    declaring,
    type('A', {}, listsA('B')),
    type('B', {}, listsA()),
  ],
  'an old inner interface that is not marked abstract': [
    ask('getModifiers', 'I'),
    type(
      'A',
      { version: 49, accessFlags: Access.public | Access.interface },
      listsA('B', Access.interface),
    ),
  ],
  'unassigned flags of a class': [ask('getModifiers', 'I'), type('A', { accessFlags: 0x09ef })],
  'unassigned flags of an inner class': [
    ask('getModifiers', 'I'),
    type('A', {}, listsA('B', 0x09c9)),
  ],
  'a Record attribute of a plain class': [
    ask('getRecordComponents', '[Ljava/lang/reflect/RecordComponent;'),
    type('A', {}, ({ file }) => file.setAttribute('Record', [])),
  ],
};
