// Method handle constants, dynamic constants and call sites (JVMS §5.4.3.5, §5.4.3.6), and old code.
import { Access, Op, ReferenceKind } from '@zerospot/classfile';
import {
  type Cases,
  create,
  face,
  m,
  main,
  OBJECT,
  PUBLIC_ABSTRACT,
  PUBLIC_STATIC,
  STRING,
  TEXT,
  type,
} from './parts.js';

const LOOKUP = 'Ljava/lang/invoke/MethodHandles$Lookup;';
const HANDLE = 'java/lang/invoke/MethodHandle';
const ANY = `L${OBJECT};`;
const reference = (referenceKind, className, name, descriptor, isInterface?) => ({
  referenceKind,
  className,
  name,
  descriptor,
  isInterface,
});
const staticMethod = (className, name, descriptor) =>
  reference(ReferenceKind.invokeStatic, className, name, descriptor);
const handle = (...parts: Parameters<typeof reference>) =>
  main((code) => code.push({ methodHandle: reference(...parts) }));

const INVOKE = staticMethod(
  'java/lang/invoke/ConstantBootstraps',
  'invoke',
  `(${LOOKUP}${STRING}Ljava/lang/Class;L${HANDLE};[${ANY})${ANY}`,
);
const computed = (descriptor: string, target, ...values) => ({
  dynamic: {
    name: '_',
    descriptor,
    bootstrap: INVOKE,
    arguments: [{ methodHandle: target }, ...values],
  },
});
const parse = (box: string, name: string, descriptor: string, text: string) =>
  computed(descriptor, staticMethod(`java/lang/${box}`, name, `(${STRING})${descriptor}`), text);
const asText = (constant, descriptor: string) =>
  main((code) =>
    code
      .push(constant)
      .invoke(Op.invokestatic, 'java/lang/String', 'valueOf', `(${descriptor})${STRING}`),
  );

const OWN = `(${ANY}${ANY}${ANY}[${ANY})${ANY}`;
const OWN_CONSTANT = `(${LOOKUP}${ANY}${ANY}[${ANY})${ANY}`;
const bootstrapping = (descriptor: string, body) => (builder) =>
  builder.method(PUBLIC_STATIC | Access.varargs, 'bootstrap', descriptor, body);
const site = (body, descriptor = TEXT) =>
  main(
    (code) =>
      code.invokedynamic({
        name: 'site',
        descriptor,
        bootstrap: staticMethod('Main', 'bootstrap', OWN),
      }),
    {},
    bootstrapping(OWN, body),
  );
const constant = (body, descriptor: string, ...values) =>
  main(
    (code) =>
      code.push({
        dynamic: {
          name: 'c',
          descriptor,
          bootstrap: staticMethod('Main', 'bootstrap', OWN_CONSTANT),
          arguments: values,
        },
      }),
    {},
    bootstrapping(OWN_CONSTANT, body),
  );
const listArguments = (code) =>
  code
    .load('A', 3)
    .invoke(Op.invokestatic, 'java/util/Arrays', 'deepToString', `([${ANY})${STRING}`)
    .return('A');
const throws = (name: string) => (code) => create(code, name).op(Op.athrow);
const NULL = {
  dynamic: {
    name: '_',
    descriptor: ANY,
    bootstrap: staticMethod(
      'java/lang/invoke/ConstantBootstraps',
      'nullConstant',
      `(${LOOKUP}${STRING}Ljava/lang/Class;)${ANY}`,
    ),
  },
};

/** Classes in which `A` implements `I`, and has no `m` that a call of `I.m` could run. */
const implementer = (fill?, interfaces = ['I']) => type('A', { interfaces }, fill);
const LACKING = {
  'no implementation': [face('I', PUBLIC_ABSTRACT), implementer()],
  'an abstract implementation': [
    face('I', PUBLIC_ABSTRACT),
    type('B', { accessFlags: PUBLIC_ABSTRACT }, m(PUBLIC_ABSTRACT)),
    type('A', { superName: 'B', interfaces: ['I'] }),
  ],
  'a package-private implementation': [face('I', PUBLIC_ABSTRACT), implementer(m(0))],
  'an inherited abstract method': [
    face('J', PUBLIC_ABSTRACT),
    face('I', undefined, ['J']),
    implementer(),
  ],
  'a default made abstract again': [
    face('J', Access.public),
    face('I', PUBLIC_ABSTRACT, ['J']),
    implementer(),
  ],
  'conflicting defaults': [
    face('I', Access.public),
    face('J', Access.public),
    implementer(undefined, ['I', 'J']),
  ],
};
const calling = (kind, named, options = {}) =>
  main(
    (code) => {
      code.push({ methodHandle: reference(kind, named, 'm', TEXT, named === 'I') });
      create(code, 'Main').invoke(Op.invokevirtual, HANDLE, 'invoke', `(LMain;)${ANY}`);
    },
    { superName: 'A', ...options },
  );
const CALLERS = {
  'an interface handle': calling(ReferenceKind.invokeInterface, 'I'),
  'a virtual handle': calling(ReferenceKind.invokeVirtual, 'A'),
  'a special handle of the class': calling(ReferenceKind.invokeSpecial, 'A'),
  'a special handle of the interface': calling(ReferenceKind.invokeSpecial, 'I', {
    interfaces: ['I'],
  }),
};

export const constantCases: Cases = {
  ...Object.fromEntries(
    Object.entries(LACKING).flatMap(([what, classes]) =>
      Object.entries(CALLERS).map(([how, caller]) => [
        `${how} meets ${what}`,
        [caller, ...classes],
      ]),
    ),
  ),
  'a method type': [main((code) => code.push({ methodType: '([IJLMain;)V' }))],
  'a method type with a missing class': [main((code) => code.push({ methodType: '(LA;)V' }))],
  'a method type with an inaccessible class': [
    main((code) => code.push({ methodType: '(Lp/A;)V' })),
    type('p/A', { accessFlags: 0 }),
  ],
  'a handle of a missing method': [handle(ReferenceKind.invokeVirtual, 'A', 'm', TEXT), type('A')],
  'a handle of a missing field': [handle(ReferenceKind.getField, 'A', 'f', 'I'), type('A')],
  'a handle of a missing method of a missing type': [
    handle(ReferenceKind.invokeStatic, 'Main', 'm', '(LA;)V'),
  ],
  'a handle of a missing field of a missing type': [
    handle(ReferenceKind.getStatic, 'Main', 'f', 'LA;'),
  ],
  'a handle of a private field': [
    handle(ReferenceKind.getField, 'A', 'f', 'I'),
    type('A', {}, (builder) => builder.field(Access.private, 'f', 'I')),
  ],
  'a handle of a static method as virtual': [
    handle(ReferenceKind.invokeVirtual, 'A', 'm', TEXT),
    type('A', {}, m(PUBLIC_STATIC)),
  ],
  'a handle of a static method as special': [
    handle(ReferenceKind.invokeSpecial, 'A', 'm', TEXT),
    type('A', {}, m(PUBLIC_STATIC)),
  ],
  'a handle of a static method of an interface': [
    handle(ReferenceKind.invokeInterface, 'I', 'm', TEXT, true),
    face('I', PUBLIC_STATIC),
  ],
  "a special handle of a stranger's method": [
    handle(ReferenceKind.invokeSpecial, 'A', 'm', TEXT),
    type('A', {}, m()),
  ],
  'a special handle of an abstract method': [
    handle(ReferenceKind.invokeSpecial, 'A', 'm', TEXT),
    type('A', { accessFlags: PUBLIC_ABSTRACT }, m(PUBLIC_ABSTRACT)),
  ],
  'a special handle of an indirect interface': [
    handle(ReferenceKind.invokeSpecial, 'I', 'm', TEXT, true),
    face('I', Access.public),
  ],
  'a handle of an inherited constructor': [
    handle(ReferenceKind.newInvokeSpecial, 'A', '<init>', `(${STRING})V`),
    type('A', { superName: 'java/lang/Exception' }),
  ],
  "a handle of an abstract class's constructor": [
    handle(ReferenceKind.newInvokeSpecial, 'A', '<init>', '()V'),
    type('A', { accessFlags: PUBLIC_ABSTRACT }),
  ],
  "a handle of a VarHandle's get": [
    handle(ReferenceKind.invokeVirtual, 'java/lang/invoke/VarHandle', 'get', '(I)J'),
  ],
  'a handle of invokeBasic': [handle(ReferenceKind.invokeVirtual, HANDLE, 'invokeBasic', '(I)J')],
  "a handle of an array's length": [handle(ReferenceKind.getField, '[I', 'length', 'I')],
  'a handle of a private method': [
    handle(ReferenceKind.invokeVirtual, 'A', 'm', TEXT),
    type('A', {}, m(Access.private)),
  ],
  'a handle of the wrong kind': [
    handle(ReferenceKind.invokeStatic, 'A', 'm', TEXT),
    type('A', {}, m()),
  ],
  'a handle of a static field as instance': [
    handle(ReferenceKind.getField, 'java/lang/Integer', 'SIZE', 'I'),
  ],
  'a handle that writes a final field': [
    handle(ReferenceKind.putStatic, 'java/lang/Integer', 'SIZE', 'I'),
  ],
  'a handle of an interface named as a class': [
    handle(ReferenceKind.invokeStatic, 'I', 'm', TEXT),
    face('I', PUBLIC_STATIC),
  ],
  'a handle of a constructor': [handle(ReferenceKind.newInvokeSpecial, 'Main', '<init>', '()V')],
  "a handle of an array's clone": [handle(ReferenceKind.invokeVirtual, '[I', 'clone', `()${ANY}`)],
  'a handle of invokeExact': [handle(ReferenceKind.invokeVirtual, HANDLE, 'invokeExact', '(IJ)V')],
  'a handle called on a default through a class': [
    main((code) =>
      create(
        code.push({ methodHandle: reference(ReferenceKind.invokeVirtual, 'A', 'm', TEXT) }),
        'A',
      ).invoke(Op.invokevirtual, HANDLE, 'invoke', `(LA;)${ANY}`),
    ),
    type('A', { interfaces: ['I'] }),
    face('I', Access.public),
  ],
  'a private linker': [
    main((code) =>
      code.push(null).invoke(Op.invokestatic, HANDLE, 'linkToStatic', `(${ANY})${ANY}`),
    ),
  ],

  'a dynamic long': [asText(parse('Long', 'parseLong', 'J', '-1099511627776'), 'J')],
  'a dynamic double': [asText(parse('Double', 'parseDouble', 'D', '-0.25'), 'D')],
  'a dynamic float': [asText(parse('Float', 'parseFloat', 'F', '1.5'), 'F')],
  'a dynamic byte': [asText(parse('Byte', 'parseByte', 'B', '-3'), 'I')],
  'a dynamic boolean': [asText(parse('Boolean', 'parseBoolean', 'Z', 'true'), 'Z')],
  'a dynamic null': [main((code) => code.push(NULL))],
  'a dynamic constant that fails': [asText(parse('Long', 'parseLong', 'J', 'x'), 'J')],
  'a dynamic constant that throws an Error': [constant(throws('java/lang/InternalError'), ANY)],
  'a dynamic constant of the wrong type': [constant(listArguments, 'Ljava/lang/Integer;')],
  'arguments of every kind': [
    constant(
      listArguments,
      ANY,
      1,
      2n,
      { float: 3 },
      { double: 4 },
      'five',
      { class: '[I' },
      { methodType: '()V' },
      NULL,
      parse('Short', 'parseShort', 'S', '6'),
    ),
  ],
  'a lone null argument': [constant(listArguments, ANY, NULL)],
  'a lone array argument': [
    constant(
      listArguments,
      ANY,
      computed(
        '[I',
        staticMethod('java/lang/reflect/Array', 'newInstance', `(Ljava/lang/Class;I)${ANY}`),
        {
          dynamic: {
            ...NULL.dynamic,
            name: 'I',
            descriptor: 'Ljava/lang/Class;',
            bootstrap: staticMethod(
              'java/lang/invoke/ConstantBootstraps',
              'primitiveClass',
              `(${LOOKUP}${STRING}Ljava/lang/Class;)Ljava/lang/Class;`,
            ),
          },
        },
        2,
      ),
    ),
  ],
  'three hundred arguments': [
    constant(listArguments, ANY, ...Array.from({ length: 300 }, (_, index) => index)),
  ],
  'a constant that is its own argument': [
    main(
      (code) => {
        code.push(computed(ANY, INVOKE, 0));
      },
      {},
      ({ file, pool }) => {
        const [index] = [...pool.entries()].find(([, entry]) => 'bootstrapMethodIndex' in entry)!;
        file.attribute('BootstrapMethods')![0].bootstrapArguments[1] = index;
      },
    ),
  ],
  'a call site that is null': [site((code) => code.push(null).return('A'))],
  'a call site that is a string': [site(listArguments)],
  'a bootstrap method that throws': [site(throws('java/io/IOException'))],
  'a bootstrap method that throws a LinkageError': [site(throws('java/lang/NoSuchFieldError'))],
  'a call site with a missing class': [site(listArguments, '()LA;')],
  'a missing bootstrap method': [
    main((code) =>
      code.invokedynamic({
        name: 'site',
        descriptor: TEXT,
        bootstrap: staticMethod('Main', 'gone', OWN),
      }),
    ),
  ],

  'a collection inside a subroutine': [
    main(
      (code) => {
        const routine = code.label();
        code.push(7).store('I', 0).jump(Op.jsr, routine);
        create(code, 'java/util/ArrayList')
          .store('A', 0)
          .jump(Op.jsr, routine)
          .load('A', 0)
          .return('A');
        code
          .bind(routine)
          .store('A', 1)
          .invoke(Op.invokestatic, 'java/lang/System', 'gc', '()V')
          .local(Op.ret, 1)
          .push(null);
      },
      { version: 45 },
    ),
  ],
  'a lock that is never released': [main((code) => code.push('lock').op(Op.dup, Op.monitorenter))],
  'a lock that was never taken': [main((code) => code.push('lock').op(Op.dup, Op.monitorexit))],
  'a boolean that is returned as 2': [
    main(
      (code) =>
        code
          .invoke(Op.invokestatic, 'Main', 'two', '()Z')
          .invoke(Op.invokestatic, 'java/lang/String', 'valueOf', `(I)${STRING}`),
      {},
      (builder) => builder.method(Access.static, 'two', '()Z', (code) => code.push(2).return('I')),
    ),
  ],
};
