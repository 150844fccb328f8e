// Resolving and selecting fields and methods (JVMS §5.4.3 to §5.4.6).
import { Access, Op } from '@zerospot/classfile';
import {
  type Cases,
  create,
  face,
  inParent,
  INTERFACE,
  m,
  main,
  OBJECT,
  PUBLIC_ABSTRACT,
  PUBLIC_STATIC,
  STRING,
  TEXT,
  type,
} from './parts.js';

const { public: PUBLIC, private: PRIVATE, protected: PROTECTED } = Access;
const call = (op, named: string, receiver = 'A', isInterface?: boolean) =>
  main((code) =>
    (op === Op.invokestatic ? code : create(code, receiver)).invoke(op, named, 'm', TEXT, {
      isInterface,
    }),
  );
const virtual = (named = 'A', receiver = 'A') => call(Op.invokevirtual, named, receiver);
const throughI = call(Op.invokeinterface, 'I');
const implementing = (interfaces: string[], fill?) => type('A', { interfaces }, fill);
const special = (named: string, options, isInterface?: boolean) =>
  main(
    (code) => create(code, 'Main').invoke(Op.invokespecial, named, 'm', TEXT, { isInterface }),
    options,
  );
const f = (flags: number) => (builder) =>
  builder.field(flags, 'f', STRING, flags & Access.static ? builder.file.name : undefined);
const readStatic = main((code) => code.field(Op.getstatic, 'A', 'f', STRING));
const writeStatic = (name: string, options = {}, fill?) =>
  main(
    (code) =>
      code
        .push('new')
        .field(Op.putstatic, name, 'f', STRING)
        .field(Op.getstatic, name, 'f', STRING),
    options,
    fill,
  );
const hostedBy = (host: string) => (builder) =>
  builder.file.setAttribute('NestHost', { hostClassIndex: builder.pool.addClass(host) });
const nestmate = (host: string) =>
  main((code) => create(code, 'A').invoke(Op.invokevirtual, 'A', 'm', TEXT), {}, hostedBy(host));
const hosting = (member: string, version = 61) =>
  type('A', { version }, (builder) => [
    m(PRIVATE)(builder),
    builder.file.setAttribute('NestMembers', [builder.pool.addClass(member)]),
  ]);
const callsOwn = (name: string, flags: number) =>
  type(name, {}, (builder) => [
    m(flags)(builder),
    builder.method(PUBLIC, 'call', TEXT, (code) =>
      code.load('A', 0).invoke(Op.invokevirtual, name, 'm', TEXT).return('A'),
    ),
  ]);
const callThroughA = main((code) => create(code, 'A').invoke(Op.invokevirtual, 'A', 'call', TEXT));

/** `I.call(Object)` makes an invokespecial on its argument, an `A`. */
const specialInInterface = (named: string, name = 'm', interfaces: string[] = []) => [
  main((code) =>
    create(code, 'A').invoke(Op.invokestatic, 'I', 'call', `(L${OBJECT};)${STRING}`, {
      isInterface: true,
    }),
  ),
  type('I', { accessFlags: INTERFACE, interfaces }, (builder) => [
    m(PRIVATE)(builder),
    builder.method(PUBLIC_STATIC, 'call', `(L${OBJECT};)${STRING}`, (code) =>
      code
        .load('A', 0)
        .invoke(Op.invokespecial, named, name, TEXT, { isInterface: named !== OBJECT })
        .return('A'),
    ),
  ]),
];
const pastNarrowing = (version: number) => [
  callThroughA,
  type('A', { superName: 'p/C', version }, m()),
  type('p/C', { superName: 'p/B' }, m(0)),
  callsOwn('p/B', PUBLIC),
];

export const memberCases: Cases = {
  'a missing field': [readStatic, type('A')],
  'an instance field as static': [readStatic, type('A', {}, f(PUBLIC))],
  'a static field as instance': [
    main((code) => create(code, 'A').field(Op.getfield, 'A', 'f', STRING)),
    type('A', {}, f(PUBLIC_STATIC)),
  ],
  'a private field': [readStatic, type('A', {}, f(PRIVATE | Access.static))],
  'a package-private field of another loader': [
    readStatic,
    inParent(type('A', {}, f(Access.static))),
  ],
  "an interface's field before a superclass's": [
    readStatic,
    type('A', { superName: 'B', interfaces: ['I'] }),
    type('B', {}, f(PUBLIC_STATIC)),
    type('I', { accessFlags: PUBLIC_ABSTRACT | Access.interface }, f(PUBLIC_STATIC | Access.final)),
  ],
  "another's final field": [writeStatic('A'), type('A', {}, f(PUBLIC_STATIC | Access.final))],
  'a final field outside the initialiser': [
    writeStatic('Main', {}, f(Access.static | Access.final)),
  ],
  'a final field in an old class': [
    writeStatic('Main', { version: 52 }, f(Access.static | Access.final)),
  ],

  'a missing method': [virtual(), type('A')],
  'a missing interface method': [throughI, face('I'), implementing(['I'])],
  'a missing constructor': [
    main((code) =>
      code
        .type(Op.new, 'A')
        .op(Op.dup)
        .push('a')
        .invoke(Op.invokespecial, 'A', '<init>', `(${STRING})V`),
    ),
    type('A', { superName: 'java/lang/Exception' }),
  ],
  'a native method': [virtual(), type('A', {}, m(PUBLIC | Access.native))],
  'a private method': [virtual(), type('A', {}, m(PRIVATE))],
  'a protected method': [virtual('p/A', 'p/A'), type('p/A', {}, m(PROTECTED))],
  'a static method called virtually': [virtual(), type('A', {}, m(PUBLIC_STATIC))],
  'an instance method called statically': [call(Op.invokestatic, 'A'), type('A', {}, m())],
  'a static method called through an interface': [
    throughI,
    face('I', PUBLIC_STATIC),
    implementing(['I']),
  ],
  'a static method called specially': [
    special('A', { superName: 'A' }),
    type('A', {}, m(PUBLIC_STATIC)),
  ],
  'a static interface method is not inherited': [
    call(Op.invokestatic, 'A'),
    face('I', PUBLIC_STATIC),
    implementing(['I']),
  ],
  'an interface named as a class': [virtual('I'), face('I', PUBLIC), implementing(['I'])],
  'a class named as an interface': [call(Op.invokeinterface, 'A'), type('A', {}, m())],
  'an interface named as a class statically': [
    call(Op.invokestatic, 'I'),
    face('I', PUBLIC_STATIC),
  ],
  'a class named as an interface statically': [
    call(Op.invokestatic, 'A', 'A', true),
    type('A', {}, m(PUBLIC_STATIC)),
  ],
  'a receiver without the interface': [throughI, face('I', PUBLIC_ABSTRACT), type('A', {}, m())],
  'a receiver with only a superinterface': [
    throughI,
    face('J', PUBLIC),
    face('I', undefined, ['J']),
    implementing(['J']),
  ],
  'an unimplemented interface method': [throughI, face('I', PUBLIC_ABSTRACT), implementing(['I'])],
  'an unimplemented interface method through the class': [
    virtual(),
    face('I', PUBLIC_ABSTRACT),
    implementing(['I']),
  ],
  'an unimplemented abstract method': [
    virtual('B'),
    type('A', { superName: 'B' }),
    type('B', { accessFlags: PUBLIC_ABSTRACT }, m(PUBLIC_ABSTRACT)),
  ],
  'a method made abstract again': [
    virtual('C'),
    type('A', { superName: 'B' }),
    type('B', { superName: 'C', accessFlags: PUBLIC_ABSTRACT }, m(PUBLIC_ABSTRACT)),
    type('C', {}, m()),
  ],
  'a package-private implementation': [
    throughI,
    face('I', PUBLIC_ABSTRACT),
    implementing(['I'], m(0)),
  ],
  'a private implementation': [throughI, face('I', PUBLIC), implementing(['I'], m(PRIVATE))],
  'a static implementation': [
    throughI,
    face('I', PUBLIC_ABSTRACT),
    implementing(['I'], m(PUBLIC_STATIC)),
  ],
  'a private interface method': [throughI, face('I', PRIVATE), implementing(['I'])],
  'conflicting defaults': [
    throughI,
    face('I', PUBLIC),
    face('J', PUBLIC),
    implementing(['I', 'J']),
  ],
  'conflicting defaults through the class': [
    virtual(),
    face('I', PUBLIC),
    face('J', PUBLIC),
    implementing(['I', 'J']),
  ],
  'a default beside an abstract method': [
    throughI,
    face('I', PUBLIC_ABSTRACT),
    face('J', PUBLIC),
    implementing(['I', 'J']),
  ],
  'a default made abstract again': [
    throughI,
    face('I', PUBLIC),
    face('J', PUBLIC_ABSTRACT, ['I']),
    implementing(['J']),
  ],
  "Object's method through an interface": [
    main((code) =>
      code
        .push('text')
        .invoke(Op.invokeinterface, 'java/lang/Comparable', 'getClass', '()Ljava/lang/Class;'),
    ),
  ],
  "Object's protected method through an interface": [
    main((code) => create(code, 'A').invoke(Op.invokeinterface, 'I', 'clone', `()L${OBJECT};`)),
    face('I'),
    implementing(['I']),
  ],
  'a private method does not override': [
    virtual('B'),
    type('A', { superName: 'B' }, m(PRIVATE)),
    type('B', {}, m()),
  ],
  'a method of another package does not override': [
    callThroughA,
    type('A', { superName: 'p/B' }, m()),
    callsOwn('p/B', 0),
  ],
  'an override through a widening class': [
    callThroughA,
    type('A', { superName: 'p/C' }, m()),
    type('p/C', { superName: 'p/B' }, m()),
    callsOwn('p/B', 0),
  ],
  'an override past another package': [
    main((code) => create(code, 'p/A').invoke(Op.invokevirtual, 'p/A', 'call', TEXT)),
    type('p/A', { superName: 'C' }, m(0)),
    type('C', { superName: 'p/B' }, m(0)),
    callsOwn('p/B', 0),
  ],
  'a super call that names a grandparent': [
    special('B', { superName: 'A' }),
    type('A', { superName: 'B' }, m()),
    type('B', {}, m()),
  ],
  'a super call of an abstract method': [
    special('A', { superName: 'A' }),
    type('A', { accessFlags: PUBLIC_ABSTRACT }, m(PUBLIC_ABSTRACT)),
  ],
  'a super call of an inherited default': [
    special('I', { interfaces: ['I'] }, true),
    face('I', undefined, ['J']),
    face('J', PUBLIC),
  ],
  'a super call of an abstract interface method': [
    special('I', { interfaces: ['I'] }, true),
    face('I', PUBLIC_ABSTRACT),
  ],
  'a super call of conflicting defaults': [
    special('A', { superName: 'A' }),
    face('I', PUBLIC),
    face('J', PUBLIC),
    implementing(['I', 'J']),
  ],
  'a super call past a static method': [
    special('B', { superName: 'A' }),
    type('A', { superName: 'B' }, m(PUBLIC_STATIC)),
    type('B', {}, m()),
  ],
  'a super call past a static method to a default': [
    special('B', { superName: 'A' }),
    type('A', { superName: 'B' }, m(PUBLIC_STATIC)),
    type('B', { interfaces: ['I'] }),
    face('I', PUBLIC),
  ],
  'a super call that meets a private method': [
    special('B', { superName: 'A' }),
    type('A', { superName: 'B' }, m(PRIVATE)),
    type('B', {}, m()),
  ],
  'a super call that meets an abstract method': [
    special('B', { superName: 'A' }),
    type('A', { superName: 'B', accessFlags: PUBLIC_ABSTRACT }, m(PUBLIC_ABSTRACT)),
    type('B', {}, m()),
  ],
  'a super call of an unimplemented interface method': [
    special('A', { superName: 'A' }),
    face('I', PUBLIC_ABSTRACT),
    implementing(['I']),
  ],
  'a super call of an inherited abstract interface method': [
    special('I', { interfaces: ['I'] }, true),
    face('I', undefined, ['J']),
    face('J', PUBLIC_ABSTRACT),
  ],
  "a super call of an interface's conflicting defaults": [
    special('I', { interfaces: ['I'] }, true),
    face('I', undefined, ['J', 'K']),
    face('J', PUBLIC),
    face('K', PUBLIC),
  ],
  'a super call of a static interface method': [
    special('I', { interfaces: ['I'] }, true),
    face('I', PUBLIC_STATIC),
  ],
  'a super call of an indirect interface': [
    special('I', { superName: 'A' }, true),
    face('I', PUBLIC),
    implementing(['I'], m()),
  ],
  "an interface's private call": [...specialInInterface('I'), implementing(['I'], m())],
  "an interface's private call on a stranger": [...specialInInterface('I'), type('A')],
  "an interface's super call": [
    ...specialInInterface('J', 'm', ['J']),
    face('J', PUBLIC),
    implementing(['I'], m()),
  ],
  "an interface's super call on a stranger": [
    ...specialInInterface('J', 'm', ['J']),
    face('J', PUBLIC),
    implementing(['J']),
  ],
  "an interface's call of Object on a stranger": [
    ...specialInInterface(OBJECT, 'toString'),
    type('A'),
  ],
  'an override past a narrowing class': pastNarrowing(51),
  'an override past a narrowing class in an old version': pastNarrowing(50),
  'a protected implementation': [
    throughI,
    face('I', PUBLIC_ABSTRACT),
    implementing(['I'], m(PROTECTED)),
  ],
  'a package-private abstract implementation': [
    throughI,
    face('I', PUBLIC_ABSTRACT),
    type('B', { accessFlags: PUBLIC_ABSTRACT }, m(Access.abstract)),
    type('A', { superName: 'B', interfaces: ['I'] }),
  ],
  'an implementation made abstract': [
    throughI,
    face('I', PUBLIC),
    type('B', { accessFlags: PUBLIC_ABSTRACT }, m(PUBLIC_ABSTRACT)),
    type('A', { superName: 'B', interfaces: ['I'] }),
  ],
  'a default made abstract again through the class': [
    virtual(),
    face('I', PUBLIC),
    face('J', PUBLIC_ABSTRACT, ['I']),
    implementing(['J']),
  ],
  "a package-private method in place of the superclass's default": [
    virtual('B'),
    face('I', PUBLIC),
    type('B', { interfaces: ['I'] }),
    type('A', { superName: 'B' }, m(0)),
  ],
  "a private method beside the superclass's default": [
    virtual('B'),
    face('I', PUBLIC),
    type('B', { interfaces: ['I'] }),
    type('A', { superName: 'B' }, m(PRIVATE)),
  ],
  "a superclass's private method beside a default": [
    throughI,
    face('I', PUBLIC),
    type('B', {}, m(PRIVATE)),
    type('A', { superName: 'B', interfaces: ['I'] }),
  ],
  "a superclass's private method beside a default, through the class": [
    virtual(),
    face('I', PUBLIC),
    type('B', {}, m(PRIVATE)),
    type('A', { superName: 'B', interfaces: ['I'] }),
  ],
  "a superclass's static method beside a default, through the class": [
    virtual(),
    face('I', PUBLIC),
    type('B', {}, m(PUBLIC_STATIC)),
    type('A', { superName: 'B', interfaces: ['I'] }),
  ],

  'a nestmate': [nestmate('A'), hosting('Main')],
  'a nest that does not list the class': [nestmate('A'), hosting('Other')],
  'a missing nest host': [nestmate('Gone'), hosting('Main')],
  'a nest of an old version': [nestmate('A'), hosting('Main', 54)],
  'a nest in another loader': [nestmate('A'), inParent(hosting('Main'))],
};
