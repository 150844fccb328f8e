import { Access, ClassBuilder, ConstantTag, recordComponent } from '@zerospot/classfile';
import type { Case } from './code-cases.js';

export const formatCases: Case[] = [];

/** Adds a class `T` that `fill` has changed. A bare `reason` is that of a ClassFormatError. */
function rule(label, options, fill, reason) {
  const builder = new ClassBuilder('T', { version: 61, ...options });
  fill(builder, builder.pool, builder.file);
  const outcome = /^ok$|Error:/.test(reason) ? reason : `ClassFormatError: ${reason}`;
  formatCases.push({ label, bytes: builder.toBytes(), outcome });
}

const { abstract, final, native, static: isStatic, public: isPublic } = Access;
const anInterface = { accessFlags: Access.interface | abstract };
const nothing = () => {};
const returns = (code) => code.return();
const bytes = (...values) => Uint8Array.from(values);
const method = (flags, name = 'f', descriptor = '()V') => {
  const body = flags & (abstract | native) ? undefined : returns;
  return (builder) => builder.method(flags, name, descriptor, body);
};
const field = (flags, name, descriptor, value?) => (builder) =>
  builder.field(flags, name, descriptor, value);
const reference = (tag, name, descriptor) => (_, pool) =>
  pool.addMemberReference(tag, 'T', name, descriptor);
const handle = (referenceKind, tag, name) => (_, pool) => {
  const referenceIndex = pool.addMemberReference(tag, 'T', name, '()V');
  pool.add({ tag: ConstantTag.methodHandle, referenceKind, referenceIndex });
};
/** Changes the Code of `static f(I)V`, whose one instruction is `return`. */
const code = (change) => (builder, pool) =>
  change(builder.method(isStatic, 'f', '(I)V', returns).attribute('Code'), pool);
const variables = (name, ...changes) =>
  code((body, pool) => {
    const [nameIndex, descriptorIndex] = [pool.addUtf8('x'), pool.addUtf8('I')];
    const entry = { startPc: 0, length: 1, nameIndex, descriptorIndex, index: 0 };
    if (name !== 'LocalVariableTable') body.addAttribute('LocalVariableTable', [entry]);
    body.addAttribute(
      name,
      changes.map((change) => ({ ...entry, ...change })),
    );
  });
const attribute =
  (name, make, times = 1) =>
  (_, pool, file) => {
    for (let left = times; left > 0; left--) file.addAttribute(name, make(pool, file));
  };
const inner = (...changes) =>
  attribute('InnerClasses', (pool, file) =>
    changes.map((change) => ({
      innerClassInfoIndex: pool.addClass('T$I'),
      outerClassInfoIndex: file.thisClass,
      innerNameIndex: 0,
      innerClassAccessFlags: 0,
      ...change,
    })),
  );
const callSite = (_, pool) => {
  const nameAndTypeIndex = pool.addNameAndType('f', '()V');
  pool.add({ tag: ConstantTag.invokeDynamic, bootstrapMethodIndex: 0, nameAndTypeIndex });
};
const all =
  (...fills) =>
  (...parts) =>
    fills.forEach((fill) => fill(...parts));

// prettier-ignore
{
  const unsupported = (text) => `UnsupportedClassVersionError: ${text}`;
  rule('version 44', { version: 44 }, nothing, unsupported('invalid major version'));
  rule('version 62', { version: 62 }, nothing, unsupported('only recognizes class file versions up to 61.0'));
  rule('version 55.7', { version: 55, minorVersion: 7 }, nothing, 'ok');
  rule('version 56.7', { version: 56, minorVersion: 7 }, nothing, unsupported('non-zero minor'));
  rule('a preview', { minorVersion: 65535 }, nothing, unsupported('--enable-preview'));
  rule('an old preview', { version: 60, minorVersion: 65535 }, nothing, unsupported('that are unsupported'));

  for (const name of ['', 'a.b', 'a//b', '/a', 'a/', 'a;', '[', '[V', '[La', '[L;', `${'['.repeat(256)}I`]) {
    rule(`the class name "${name.slice(0, 9)}"`, {}, (_, pool) => pool.addClass(name), 'Illegal class name');
  }
  for (const descriptor of ['V', 'II', 'L;', 'La.b;', 'La', '()V']) {
    rule(`the field type ${descriptor}`, {}, field(0, 'x', descriptor), 'illegal signature');
  }
  for (const descriptor of ['(V)V', '()', '()VV', 'I', '([)V']) {
    rule(`the method type ${descriptor}`, {}, method(native, 'f', descriptor), 'illegal signature');
  }
  rule('any name', { version: 49 }, field(0, '1 <->', 'I'), 'ok');
  rule('no identifier', { version: 48 }, field(0, 'a-b', 'I'), 'Illegal field name');
  rule('an identifier', { version: 48 }, field(0, 'é$_1', 'I'), 'ok');
  rule('a method with brackets', {}, method(0, '<f>'), 'Illegal method name');
  rule('a constructor with a result', {}, method(0, '<init>', '()I'), 'illegal signature');
  rule('an initialiser with a parameter', {}, method(isStatic, '<clinit>', '(I)V'), 'illegal signature');

  rule('a string that is no text', {}, (_, pool, file) => pool.add({ tag: ConstantTag.string, stringIndex: file.thisClass }), 'Invalid constant pool index');
  rule('a MethodType too early', { version: 50 }, (builder) => builder.constant({ methodType: '()V' }), 'does not support constant tag 16');
  rule('a Package constant', {}, (_, pool) => pool.add({ tag: ConstantTag.package, nameIndex: 1 }), 'Unknown constant tag 20');
  rule('a Fieldref to a method', {}, reference(ConstantTag.fieldref, 'f', '()V'), 'illegal signature');
  rule('a Methodref to a field', {}, reference(ConstantTag.methodref, 'f', 'I'), 'illegal signature');
  rule('a Methodref to <clinit>', {}, reference(ConstantTag.methodref, '<clinit>', '()V'), 'Bad method name');
  rule('a handle of no kind', {}, handle(10, ConstantTag.methodref, 'f'), 'Bad method handle kind');
  rule('a getter of a method', {}, handle(1, ConstantTag.methodref, 'f'), 'Invalid constant pool index');
  rule('a virtual handle to <init>', {}, handle(5, ConstantTag.methodref, '<init>'), 'Bad method name');
  rule('a constructor handle to a method', {}, handle(8, ConstantTag.methodref, 'f'), 'Bad constructor name');
  rule('a static interface handle too early', { version: 51 }, handle(6, ConstantTag.interfaceMethodref, 'f'), 'Invalid constant');
  rule('no bootstrap methods', {}, callSite, 'Missing BootstrapMethods');
  rule('too few bootstrap methods', {}, all(callSite, attribute('BootstrapMethods', () => [])), 'Short length');
  rule('a bootstrap method that is no handle', {}, attribute('BootstrapMethods', () => [{ bootstrapMethodRef: 1, bootstrapArguments: [] }]), 'bootstrap method');

  rule('a module', { accessFlags: Access.module }, nothing, 'NoClassDefFoundError: ACC_MODULE');
  rule('an abstract final class', { accessFlags: abstract | final }, nothing, 'Illegal class modifiers in class T: 0x410');
  rule('a concrete interface', { accessFlags: Access.interface }, nothing, 'Illegal class modifiers');
  rule('an old concrete interface', { version: 49, accessFlags: Access.interface }, nothing, 'ok');
  rule('an annotation class', { accessFlags: Access.annotation }, nothing, 'Illegal class modifiers');
  rule('no superclass', { superName: null }, nothing, 'Invalid superclass index 0');
  rule('an array as superclass', { superName: '[I' }, nothing, 'Bad superclass name');
  rule('an interface with a superclass', { ...anInterface, superName: 'java/lang/Number' }, nothing, 'Interfaces must');
  rule('an interface twice', { interfaces: ['java/lang/Runnable', 'java/lang/Runnable'] }, nothing, 'Duplicate interface');

  rule('a public private field', {}, field(isPublic | Access.private, 'x', 'I'), 'Illegal field modifiers');
  rule('a final volatile field', {}, field(final | Access.volatile, 'x', 'I'), 'Illegal field modifiers');
  rule('an instance field in an interface', anInterface, field(isPublic | final, 'x', 'I'), 'Illegal field modifiers');
  rule('a field twice', {}, all(field(0, 'x', 'I'), field(0, 'x', 'I')), 'Duplicate field name "x"');
  rule('a field name twice', {}, all(field(0, 'x', 'I'), field(0, 'x', 'J')), 'ok');
  rule('a string for an int', {}, field(isStatic, 'x', 'I', 'text'), 'Inconsistent constant value');
  rule('a string for an Object', {}, field(isStatic, 'x', 'Ljava/lang/Object;', 'text'), 'Inconsistent constant value');
  rule("an instance field's constant", {}, field(0, 'x', 'I', 'text'), 'ok');

  rule('a private abstract method', {}, method(abstract | Access.private), 'illegal modifiers');
  rule('a strict abstract method', { version: 60 }, method(abstract | Access.strict), 'illegal modifiers');
  rule('a strict abstract method in 17', {}, method(abstract | Access.strict), 'ok');
  rule('a static constructor', {}, method(isStatic, '<init>'), 'illegal modifiers');
  rule('a default method too early', { ...anInterface, version: 51 }, method(isPublic), 'illegal modifiers');
  rule('a default method', { ...anInterface, version: 52 }, method(isPublic), 'ok');
  rule('a constructor in an interface', anInterface, method(isPublic, '<init>'), 'Interface cannot have');
  rule('an instance initialiser', { version: 51 }, method(0, '<clinit>'), 'is not static');
  rule('an old instance initialiser', { version: 50 }, method(0, '<clinit>'), 'ok');
  rule('a native initialiser', {}, method(isStatic | native, '<clinit>'), 'Absent Code');
  rule('a method twice', {}, all(method(0), method(0)), 'Duplicate method name "f"');
  rule('255 slots', {}, method(isStatic, 'f', `(I${'J'.repeat(127)})V`), 'ok');
  rule('256 slots', {}, method(0, 'f', `(I${'J'.repeat(127)})V`), 'Too many arguments');
  rule('no code', {}, (builder) => builder.method(0, 'f', '()V'), 'Absent Code');
  rule('native code', {}, (builder) => builder.method(native, 'f', '()V', returns), 'native or abstract');
  rule('throwing no class', {}, (builder) => method(0)(builder).addAttribute('Exceptions', [1]), 'Exceptions');
  rule('nameless parameters', {}, (builder) => method(0)(builder).addAttribute('MethodParameters', [{ nameIndex: 999, accessFlags: 1 }]), 'ok');

  const handler = (change) => code((body) => body.exceptionTable.push({ startPc: 0, endPc: 1, handlerPc: 0, catchType: 0, ...change }));
  rule('too few locals', {}, code((body) => (body.maxLocals = 0)), "Arguments can't fit");
  rule('empty code', {}, code((body) => (body.code = bytes())), 'Invalid method Code length 0');
  rule('too much code', {}, code((body) => (body.code = new Uint8Array(65536))), 'Code length 65536');
  rule('an empty try', {}, handler({ endPc: 0 }), 'Illegal exception table range');
  rule('a handler past the end', {}, handler({ handlerPc: 1 }), 'Illegal exception table handler');
  rule('catching no class', {}, handler({ catchType: 1 }), 'Catch type');
  rule('a line past the end', {}, code((body) => body.addAttribute('LineNumberTable', [{ startPc: 1, lineNumber: 1 }])), 'Invalid pc');
  rule('a short line table', {}, code((body) => body.addAttribute('LineNumberTable', bytes(0, 1))), 'wrong length');
  rule('a variable past the end', {}, variables('LocalVariableTable', { length: 2 }), 'Invalid length 2');
  rule('a variable past max_locals', {}, variables('LocalVariableTable', { index: 1 }), 'Invalid index 1');
  rule('a variable twice', {}, variables('LocalVariableTable', {}, {}), 'Duplicated');
  rule('a signature of no variable', {}, variables('LocalVariableTypeTable', { length: 0 }), 'does not match');

  const host = attribute('NestHost', (_, file) => ({ hostClassIndex: file.superClass }));
  rule('an unknown attribute', {}, attribute('constructor', () => bytes(1), 2), 'ok');
  rule('two source files', {}, attribute('SourceFile', () => ({ sourceFileIndex: 1 }), 2), "Multiple 'SourceFile'");
  rule('a Deprecated with a body', {}, attribute('Deprecated', () => bytes(0)), 'wrong length');
  rule('a signature that is no text', {}, attribute('Signature', () => bytes(0, 0)), 'Signature');
  rule('a signature too early to matter', { version: 48 }, attribute('Signature', () => bytes(0)), 'ok');
  rule('malformed annotations', {}, attribute('RuntimeVisibleAnnotations', () => bytes(0, 9, 9)), 'ok');
  rule('annotations twice', {}, attribute('RuntimeVisibleAnnotations', () => bytes(0, 0), 2), 'Multiple');
  rule('its own outer class', {}, inner({ innerClassInfoIndex: 2 }), 'both outer and inner');
  rule('spare bytes in InnerClasses', {}, attribute('InnerClasses', () => bytes(0, 0, 0)), 'wrong length');
  rule('spare bytes in an old InnerClasses', { version: 48 }, attribute('InnerClasses', () => bytes(0, 0, 0)), 'ok');
  rule('an inner class twice', {}, inner({}, {}), 'Duplicate entry');
  rule('an abstract final inner class', {}, inner({ innerClassAccessFlags: abstract | final }), 'Illegal class modifiers');
  rule('enclosed by no class', {}, attribute('EnclosingMethod', () => bytes(0, 0, 0, 0)), 'EnclosingMethod');
  rule('host and member', {}, all(host, attribute('NestMembers', () => [])), 'Conflicting');
  rule('a nest too early to matter', { version: 54 }, all(host, host), 'ok');
  rule('a void component', {}, attribute('Record', (pool) => [recordComponent(pool, 'x', 'V')]), 'illegal signature');
  rule('a sealed final class', { accessFlags: final }, attribute('PermittedSubclasses', () => [2]), 'in final class');
  rule('a sealed class with no subclass', {}, attribute('PermittedSubclasses', () => []), 'ok');
}
