// Deriving, linking and initialising classes (JVMS §5.3, §5.5).
import { Access, ClassBuilder, Op, ReferenceKind } from '@zerospot/classfile';
import {
  type Cases,
  create,
  face,
  inParent,
  INTERFACE,
  m,
  main,
  OBJECT,
  PUBLIC_STATIC,
  TEXT,
  type,
} from './parts.js';

const load = (name = 'A') => main((code) => code.push({ class: name }));
const sealed = (permitted: string) => (builder) =>
  builder.file.setAttribute('PermittedSubclasses', [builder.pool.addClass(permitted)]);
const edited = (edit: (bytes: Uint8Array) => Uint8Array) => ({
  path: 'A',
  bytes: edit(type('A').toBytes()),
});
const throwing = (exception: string) => (builder) =>
  builder.method(Access.static, '<clinit>', '()V', (code) => create(code, exception).op(Op.athrow));
const instantiate = (name: string) => main((code) => create(code, name).op(Op.pop).push('made'));

const later = (bytes: Uint8Array) => bytes.fill(70, 7, 8);

const SHARED = '()LShared;';
const abstractGiver = (builder) => builder.method(Access.public | Access.abstract, 'give', SHARED);
const giver = (flags: number) => (builder) =>
  builder.method(flags, 'give', SHARED, (code) => code.push(null).return('A'));
const loadsShared = (builder) =>
  builder.method(PUBLIC_STATIC, 'load', '()V', (code) =>
    code.push({ class: 'Shared' }).op(Op.pop).return(),
  );
/** Both loaders have loaded a `Shared` of their own before `body` runs. */
const afterClash = (body, fill) => [
  type('Shared'),
  inParent(type('Shared')),
  inParent(type('P', {}, (builder) => [loadsShared(builder), fill(builder)])),
  main((code) =>
    body(code.push({ class: 'Shared' }).op(Op.pop).invoke(Op.invokestatic, 'P', 'load', '()V')),
  ),
];

export const loadingCases: Cases = {
  'a missing class': [load()],
  'a missing element class': [load('[[LA;')],
  'a missing superclass': [load(), type('A', { superName: 'B' })],
  'a missing interface': [load(), type('A', { interfaces: ['B'] })],
  'a wrong name': [load(), { path: 'A', bytes: type('B').toBytes() }],
  ...Object.fromEntries(
    [1, 10, 20, 40, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 70].map((count) => [
      `a wrong name, ${count} bytes short`,
      [load(), { path: 'A', bytes: type('B').toBytes().subarray(0, -count) }],
    ]),
  ),
  'a wrong name and extra bytes': [
    load(),
    { path: 'A', bytes: Uint8Array.of(...type('B').toBytes(), 0) },
  ],
  'a wrong name and a bad method': [
    load(),
    { path: 'A', bytes: type('B', {}, m(Access.public | Access.private)).toBytes() },
  ],
  'a truncated class': [load(), edited((bytes) => bytes.subarray(0, 40))],
  'an empty file': [load(), edited(() => new Uint8Array())],
  'extra bytes': [load(), edited((bytes) => Uint8Array.of(...bytes, 0))],
  'a bad magic number': [load(), edited((bytes) => bytes.fill(1, 0, 1))],
  'a later version': [load(), type('A', { version: 62 })],
  'a later version cut short': [load(), edited((bytes) => later(bytes).subarray(0, 8))],
  'a later version with an unknown constant': [
    load(),
    edited((bytes) => later(bytes).fill(25, 10, 11)),
  ],
  'a later version with a wrong name': [load(), { path: 'A', bytes: later(type('B').toBytes()) }],
  'a preview version': [load(), type('A', { minorVersion: 0xffff })],
  'an odd minor version': [load(), type('A', { minorVersion: 3 })],
  'a module descriptor': [
    load(),
    new ClassBuilder('A', { version: 61, accessFlags: Access.module }),
  ],
  ...Object.fromEntries(
    ['class', 'field', 'method'].map((kind) => [
      `two signatures of a ${kind}`,
      [
        load(),
        type('A', {}, (builder) => {
          const owner = {
            class: builder.file,
            field: builder.field(0, 'f', 'I'),
            method: builder.method(Access.native, 'm', TEXT),
          }[kind];
          const signature = { signatureIndex: builder.pool.addUtf8('I') };
          for (let count = 0; count < 2; count++) owner.addAttribute('Signature', signature);
        }),
      ],
    ]),
  ),
  'a class of java.lang': [load('java/lang/Mine'), type('java/lang/Mine')],
  'its own superclass': [load(), type('A', { superName: 'A' })],
  'a cycle of classes': [load(), type('A', { superName: 'B' }), type('B', { superName: 'A' })],
  'a cycle of interfaces': [load(), face('A', undefined, ['B']), face('B', undefined, ['A'])],
  'an interface as superclass': [load(), type('A', { superName: 'B' }), face('B')],
  'a class as interface': [load(), type('A', { interfaces: ['B'] }), type('B')],
  'a final superclass': [load(), type('A', { superName: 'java/lang/String' })],
  'an overridden final method': [
    load(),
    type('A', { superName: 'B' }, m()),
    type('B', {}, m(Access.public | Access.final)),
  ],
  'a final method of another package': [
    load(),
    type('A', { superName: 'p/B' }, m()),
    type('p/B', {}, m(Access.final)),
  ],
  'a package-private superclass': [
    load(),
    type('A', { superName: 'p/B' }),
    type('p/B', { accessFlags: 0 }),
  ],
  'an abstract package-private superclass': [
    load(),
    type('A', { superName: 'p/B' }),
    type('p/B', { accessFlags: Access.abstract }),
  ],
  'a package-private interface': [
    load(),
    type('A', { interfaces: ['p/B'] }),
    type('p/B', { accessFlags: INTERFACE & ~Access.public }),
  ],
  'a package split between loaders': [load(), inParent(type('A', { accessFlags: 0 }))],
  'an unexported class': [load('jdk/internal/misc/VM')],
  'an unexported superclass': [load(), type('A', { superName: 'jdk/internal/misc/VM' })],
  ...Object.fromEntries(
    ['MagicAccessorImpl', 'MethodAccessorImpl', 'ConstantPool'].map((name) => [
      `an heir of ${name}`,
      [load(), type('A', { superName: `jdk/internal/reflect/${name}` })],
    ]),
  ),
  "an heir of MagicAccessorImpl in that class's package": [
    load('jdk/internal/reflect/A'),
    type('jdk/internal/reflect/A', { superName: 'jdk/internal/reflect/MagicAccessorImpl' }),
  ],
  'a permitted subclass': [load(), type('A', { superName: 'B' }), type('B', {}, sealed('A'))],
  'a sealed superclass': [load(), type('A', { superName: 'B' }), type('B', {}, sealed('C'))],
  'a sealed interface': [
    load(),
    type('A', { interfaces: ['B'] }),
    type('B', { accessFlags: INTERFACE }, sealed('C')),
  ],
  'a sealed class of another module': [
    load(),
    type('A', { superName: 'B' }),
    inParent(type('B', {}, sealed('A'))),
  ],
  'a sealed class of another package': [
    load(),
    type('A', { accessFlags: 0, superName: 'p/q/B' }),
    type('p/q/B', {}, sealed('A')),
  ],
  'sealing in an old version': [
    load(),
    type('A', { superName: 'B' }),
    type('B', { version: 59 }, sealed('C')),
  ],
  'unverifiable code': [
    instantiate('A'),
    type('A', {}, (builder) => builder.method(0, 'm', TEXT, (code) => code.push(1).return('A'))),
  ],
  'unverifiable code that is only loaded': [
    load(),
    type('A', {}, (builder) => builder.method(0, 'm', TEXT, (code) => code.push(1).return('A'))),
  ],

  'an initialiser that throws': [
    instantiate('A'),
    type('A', {}, throwing('java/lang/RuntimeException')),
  ],
  'an initialiser that throws an Error': [
    instantiate('A'),
    type('A', {}, throwing('java/lang/InternalError')),
  ],
  "a superclass's initialiser that throws": [
    instantiate('A'),
    type('A', { superName: 'B' }),
    type('B', {}, throwing('java/lang/RuntimeException')),
  ],
  'an interface with defaults is initialised': [
    instantiate('A'),
    type('A', { interfaces: ['B'] }),
    type('B', { accessFlags: INTERFACE }, (builder) => [
      m()(builder),
      throwing('java/lang/InternalError')(builder),
    ]),
  ],
  'an abstract class instantiated': [instantiate('A'), type('A', { accessFlags: Access.abstract })],
  'an interface instantiated': [instantiate('A'), face('A')],
  'a missing handler class': [
    main(
      (code) => {
        const [start, caught] = [code.here(), code.label()];
        code.push(null).op(Op.athrow).bind(caught).handler(start, caught, caught, 'A');
      },
      { version: 49 },
    ),
  ],
  'a missing class in a cast of null': [main((code) => code.push(null).type(Op.checkcast, 'A'))],
  'a missing class in a test of null': [
    main((code) =>
      code
        .push(null)
        .type(Op.instanceof, 'A')
        .invoke(Op.invokestatic, 'java/lang/Integer', 'toString', '(I)Ljava/lang/String;'),
    ),
  ],
  'a cast between loaders': [
    type('A'),
    inParent(type('A')),
    inParent(
      type('P', {}, (builder) =>
        builder.method(PUBLIC_STATIC, 'make', `()L${OBJECT};`, (code) =>
          create(code, 'A').return('A'),
        ),
      ),
    ),
    main((code) =>
      code.invoke(Op.invokestatic, 'P', 'make', `()L${OBJECT};`).type(Op.checkcast, 'A'),
    ),
  ],

  'a constraint of a method': afterClash(
    (code) => code.invoke(Op.invokestatic, 'P', 'give', SHARED),
    giver(PUBLIC_STATIC),
  ),
  'a constraint of a field': afterClash(
    (code) => code.field(Op.getstatic, 'P', 'f', 'LShared;'),
    (builder) => builder.field(PUBLIC_STATIC, 'f', 'LShared;'),
  ),
  'a constraint of an overrider': [
    ...afterClash((code) => create(code, 'A').op(Op.pop).push('made'), giver(Access.public)),
    type('A', { superName: 'P' }, giver(Access.public)),
  ],
  'a constraint of an implementation': [
    ...afterClash((code) => create(code, 'A').op(Op.pop).push('made'), giver(Access.public)),
    inParent(type('I', { accessFlags: INTERFACE }, abstractGiver)),
    type('A', { interfaces: ['I'] }, giver(Access.public)),
  ],
  'a constraint of an inherited implementation': [
    ...afterClash((code) => create(code, 'A').op(Op.pop).push('made'), giver(Access.public)),
    type('I', { accessFlags: INTERFACE }, abstractGiver),
    type('A', { superName: 'P', interfaces: ['I'] }),
  ],
  'a constraint of a default': [
    ...afterClash((code) => create(code, 'A').op(Op.pop).push('made'), giver(Access.public)),
    inParent(type('J', { accessFlags: INTERFACE }, giver(Access.public))),
    type('I', { accessFlags: INTERFACE }, abstractGiver),
    type('A', { interfaces: ['I', 'J'] }),
  ],
  ...Object.fromEntries(
    Object.entries({ default: giver(Access.public), abstract: abstractGiver }).map(
      ([kind, fill]) => [
        `a constraint of an overrider of its superclass's ${kind} interface method`,
        [
          ...afterClash(
            (code) => create(code, 'A').op(Op.pop).push('made'),
            () => {},
          ),
          inParent(type('I', { accessFlags: INTERFACE }, fill)),
          inParent(type('B', { interfaces: ['I'] })),
          type('A', { superName: 'B' }, giver(Access.public)),
        ],
      ],
    ),
  ),
  'a constraint of an abstract overrider': [
    ...afterClash((code) => create(code, 'A').op(Op.pop).push('made'), giver(Access.public)),
    type('B', { superName: 'P', accessFlags: Access.abstract }, abstractGiver),
    type('A', { superName: 'B' }),
  ],
  'no constraint of a method that does not override': [
    ...afterClash((code) => create(code, 'A').op(Op.pop).push('made'), giver(0)),
    type('A', { superName: 'P' }, giver(Access.public)),
  ],
  "a constraint of a field's handle": afterClash(
    (code) =>
      code.push({
        methodHandle: {
          referenceKind: ReferenceKind.getStatic,
          className: 'P',
          name: 'f',
          descriptor: 'LShared;',
        },
      }),
    (builder) => builder.field(PUBLIC_STATIC, 'f', 'LShared;'),
  ),
  'a constraint on an array of the class': afterClash(
    (code) => code.field(Op.getstatic, 'P', 'f', '[[LShared;'),
    (builder) => builder.field(PUBLIC_STATIC, 'f', '[[LShared;'),
  ),
  'a constraint broken by a later interface': [
    face('Shared'),
    inParent(type('Shared', { accessFlags: Access.abstract })),
    inParent(type('P', {}, (builder) => [loadsShared(builder), giver(PUBLIC_STATIC)(builder)])),
    main((code) =>
      code
        .invoke(Op.invokestatic, 'P', 'load', '()V')
        .invoke(Op.invokestatic, 'P', 'give', SHARED)
        .push({ class: 'Shared' }),
    ),
  ],
  'a constraint broken by a later load': [
    type('Shared'),
    inParent(type('Shared')),
    inParent(type('P', {}, (builder) => [loadsShared(builder), giver(PUBLIC_STATIC)(builder)])),
    main((code) =>
      code
        .invoke(Op.invokestatic, 'P', 'load', '()V')
        .invoke(Op.invokestatic, 'P', 'give', SHARED)
        .push({ class: 'Shared' }),
    ),
  ],
};
