import {
  Access,
  ArrayType,
  ClassBuilder,
  ConstantTag,
  Op,
  recordComponent,
  ReferenceKind,
  VerificationTag,
} from '../src/index.js';

/** A class with every kind of constant, attribute, frame and operand. It need not make sense. */
export function everything() {
  const builder = new ClassBuilder('p/Sample', {
    version: 69,
    interfaces: ['p/I'],
    sourceFile: 'Sample.java',
  });
  const { file, pool } = builder;
  const [text, type] = [pool.addUtf8('é\0😀'), pool.addClass('p/Other')];
  const module = pool.add({ tag: ConstantTag.module, nameIndex: pool.addUtf8('m') });
  const packageIndex = pool.add({ tag: ConstantTag.package, nameIndex: pool.addUtf8('p') });
  const bootstrap = {
    referenceKind: ReferenceKind.invokeStatic,
    className: 'B',
    name: 'b',
    descriptor: '()V',
  };

  const typeIndex = pool.addUtf8('LA;');
  const plain = { typeIndex, elements: [] };
  const values = [
    ...[...'BCISZ'].map((tag) => ({ tag, constValueIndex: builder.constant(65) })),
    { tag: 's', constValueIndex: text },
    { tag: 'e', typeNameIndex: typeIndex, constNameIndex: text },
    { tag: 'c', classInfoIndex: typeIndex },
    { tag: '@', annotation: plain },
  ];
  const annotation = { typeIndex, elements: [{ nameIndex: text, value: { tag: '[', values } }] };
  const typeAnnotations = [
    [0x00, { typeParameterIndex: 1 }],
    [0x10, { supertypeIndex: 0xffff }],
    [0x11, { typeParameterIndex: 1, boundIndex: 2 }],
    [0x13, {}],
    [0x16, { formalParameterIndex: 1 }],
    [0x17, { throwsTypeIndex: 1 }],
    [0x40, { table: [{ startPc: 1, length: 2, index: 3 }] }],
    [0x42, { exceptionTableIndex: 1 }],
    [0x43, { offset: 1 }],
    [0x4b, { offset: 1, typeArgumentIndex: 2 }],
  ].map(([targetType, targetInfo]) => ({
    targetType,
    targetInfo,
    targetPath: [{ typePathKind: 3, typeArgumentIndex: 1 }],
    ...plain,
  }));

  const field = builder.field(Access.static, 'f', 'J', 5n);
  const method = builder.method(Access.static, 'm', '(I[[Lp/I;)V', (code) => {
    const [start, end] = [code.here(), code.label()];
    code.line(7).push('text').push({ float: 0.1 }).push({ double: -0 }).push(100).push(1000);
    code.push({ methodType: '()V' }).push({ dynamic: { name: 'd', descriptor: 'J', bootstrap } });
    code.invokedynamic({ name: 'i', descriptor: '()V', bootstrap, arguments: [1, 'a'] });
    code.field(Op.getstatic, 'A', 'f', 'I').invoke(Op.invokeinterface, 'p/I', 'm', '(J)V');
    code.iinc(1, 1).iinc(300, -300).load('I', 4).load('D', 300).store('A', 2);
    code.newarray(ArrayType.int).multianewarray('[[I', 2).jump(Op.ifeq, end).jump(Op.jsr_w, end);
    code
      .tableswitch(-1, [start, end], end)
      .lookupswitch([[9, end]], start)
      .bind(end)
      .return();
    code.handler(start, end, end, 'E').variable(0, 'x', 'I', start, end);
  });
  const component = recordComponent(pool, 'c', 'I');
  const grant = { packageIndex, flags: 0, to: [module] };
  const object = { tag: VerificationTag.object, classIndex: type };

  const added = [
    [field, { Synthetic: {}, Deprecated: {}, RuntimeInvisibleAnnotations: [plain] }],
    [component, { Signature: { signatureIndex: text } }],
    [
      method,
      {
        Exceptions: [type],
        MethodParameters: [{ nameIndex: 0, accessFlags: Access.final }],
        AnnotationDefault: values[6],
        RuntimeVisibleParameterAnnotations: [[], [plain]],
        RuntimeInvisibleParameterAnnotations: [[plain]],
        RuntimeVisibleTypeAnnotations: typeAnnotations,
      },
    ],
    [
      method.attribute('Code'),
      {
        LocalVariableTypeTable: [
          { startPc: 0, length: 1, nameIndex: text, descriptorIndex: text, index: 0 },
        ],
        RuntimeInvisibleTypeAnnotations: typeAnnotations.slice(6),
        StackMapTable: [
          { kind: 'same', offsetDelta: 63 },
          { kind: 'same', offsetDelta: 1, extended: true },
          { kind: 'sameLocalsOneStackItem', offsetDelta: 63, stack: [object] },
          { kind: 'sameLocalsOneStackItem', offsetDelta: 1, stack: [object], extended: true },
          { kind: 'chop', offsetDelta: 1, count: 3 },
          { kind: 'append', offsetDelta: 1, locals: [{ tag: VerificationTag.long }] },
          {
            kind: 'full',
            offsetDelta: 1,
            locals: [],
            stack: [{ tag: VerificationTag.uninitialized, offset: 2 }],
          },
        ],
      },
    ],
    [
      file,
      {
        RuntimeVisibleAnnotations: [annotation],
        InnerClasses: [
          {
            innerClassInfoIndex: type,
            outerClassInfoIndex: file.thisClass,
            innerNameIndex: text,
            innerClassAccessFlags: Access.static,
          },
        ],
        EnclosingMethod: { classIndex: type, methodIndex: pool.addNameAndType('m', '()V') },
        SourceDebugExtension: { debugExtension: Uint8Array.of(83, 77, 65, 80, 10) },
        Module: {
          nameIndex: module,
          flags: Access.open,
          versionIndex: text,
          requires: [{ moduleIndex: module, flags: Access.transitive, versionIndex: 0 }],
          exports: [grant],
          opens: [grant],
          uses: [type],
          provides: [{ serviceIndex: type, with: [type] }],
        },
        ModulePackages: [packageIndex],
        ModuleMainClass: { mainClassIndex: type },
        NestHost: { hostClassIndex: type },
        NestMembers: [type],
        PermittedSubclasses: [type],
      },
    ],
  ];
  for (const [owner, attributes] of added) {
    for (const [name, value] of Object.entries(attributes)) owner.addAttribute(name, value);
  }
  file.addAttribute('Record', [component]);
  file.addAttribute('constructor', Uint8Array.of(1, 2, 3));
  return { bytes: builder.toBytes(), attributes: added.map(([, attributes]) => attributes) };
}

/** Decodes every attribute, so that writing has to encode it again. */
export function decodeAttributes(owner) {
  for (const { name, value } of owner.attributes) {
    if (value !== undefined && name === 'Code') decodeAttributes(value);
    if (value !== undefined && name === 'Record') value.forEach(decodeAttributes);
  }
  for (const member of [...(owner.fields ?? []), ...(owner.methods ?? [])])
    decodeAttributes(member);
}

/** What a function throws. */
export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  return undefined;
}
