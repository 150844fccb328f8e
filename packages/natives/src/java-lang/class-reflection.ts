import type { Ref } from '@zerospot/arena';
import type { InnerClass, RecordComponent } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import {
  type Handle,
  isThrown,
  javaLang,
  type JavaThread,
  type Klass,
  linkClass,
  type NativeFunction,
  natives,
  nestHostOf,
  resolveClassAt,
  resolveType,
  type Routine,
} from '@zerospot/runtime';
import {
  attributeBytes,
  classArray,
  genericSignature,
  isRecord,
  newFilledInstance,
  reflectAll,
  reflectField,
  reflectMethod,
} from '../java-lang-reflect/members.js';

/** Gives a native the class that its receiver stands for. */
function ofClass(
  native: (thread: JavaThread, klass: Klass, publicOnly: boolean) => ReturnType<NativeFunction>,
): NativeFunction {
  return (thread, mirror: Ref, publicOnly: boolean) =>
    native(thread, thread.vm.objects.klassOfMirror(mirror), publicOnly);
}

function declared<Member extends { readonly accessFlags: number }>(
  className: string,
  membersOf: (klass: Klass) => readonly Member[],
  reflect: (thread: JavaThread, member: Member) => Routine<Handle>,
): NativeFunction {
  return ofClass(function* (thread, klass, publicOnly) {
    yield* linkClass(thread, klass);
    const members = membersOf(klass).filter(
      ({ accessFlags }) => !publicOnly || accessFlags & Access.public,
    );
    return yield* reflectAll(thread, className, members, reflect);
  });
}

function innerClassesOf({ file }: Klass): readonly InnerClass[] {
  return file?.attribute('InnerClasses') ?? [];
}

/** Whether a Class constant of `owner` has the name of `klass`. It loads nothing. */
function names(owner: Klass, index: number, klass: Klass): boolean {
  return index !== 0 && owner.pool.className(index) === klass.file!.name;
}

function ownEntry(klass: Klass): InnerClass | undefined {
  return innerClassesOf(klass).find((entry) => names(klass, entry.innerClassInfoIndex, klass));
}

/** The outer class has the last word on which classes are its own (JVMS §4.7.6). */
function* checkNesting(thread: JavaThread, outer: Klass, inner: Klass, isMember: boolean): Routine {
  const listed = innerClassesOf(outer).find(
    ({ innerClassInfoIndex, outerClassInfoIndex }) =>
      names(outer, innerClassInfoIndex, inner) &&
      (isMember ? names(outer, outerClassInfoIndex, outer) : outerClassInfoIndex === 0),
  );
  if (listed && (yield* resolveClassAt(thread, outer, listed.innerClassInfoIndex)) === inner)
    return;
  const message = `${outer.externalName} and ${inner.externalName} disagree on InnerClasses attribute`;
  throw javaLang('IncompatibleClassChangeError', message);
}

/** The classes at these indices, without those that cannot be loaded. */
function* resolveLeniently(
  thread: JavaThread,
  klass: Klass,
  indices: readonly number[],
): Routine<Klass[]> {
  const found: Klass[] = [];
  for (const index of indices) {
    try {
      const each = yield* resolveClassAt(thread, klass, index);
      if (each.file) found.push(each);
    } catch (error) {
      if (isThrown(thread.vm, error, 'java/lang/VirtualMachineError')) throw error;
    }
  }
  return found;
}

function* reflectComponent(
  thread: JavaThread,
  record: Klass,
  component: RecordComponent,
): Routine<Handle> {
  const { vm } = thread;
  const type = yield* resolveType(thread, record, component.descriptor);
  const method = record.findMethod(component.name, `()${component.descriptor}`);
  const signature = component.attribute('Signature');
  const accessor = method && (yield* reflectMethod(thread, method));
  return yield* newFilledInstance(thread, 'java/lang/reflect/RecordComponent', () => ({
    clazz: record.mirror,
    name: vm.strings.intern(component.name),
    type: type.mirror,
    accessor: accessor?.ref ?? 0,
    signature: signature ? vm.strings.intern(record.pool.utf8(signature.signatureIndex)) : 0,
    annotations: attributeBytes(vm, component, 'RuntimeVisibleAnnotations'),
    typeAnnotations: attributeBytes(vm, component, 'RuntimeVisibleTypeAnnotations'),
  }));
}

/** The natives of Class that describe its members, its nesting and its annotations. */
export const classReflectionNatives = natives('java/lang/Class', {
  'getDeclaredFields0(Z)[Ljava/lang/reflect/Field;': declared(
    'java/lang/reflect/Field',
    ({ fields }) => fields,
    reflectField,
  ),
  'getDeclaredMethods0(Z)[Ljava/lang/reflect/Method;': declared(
    'java/lang/reflect/Method',
    ({ methods }) => methods.filter(({ name }) => name[0] !== '<'),
    reflectMethod,
  ),
  'getDeclaredConstructors0(Z)[Ljava/lang/reflect/Constructor;': declared(
    'java/lang/reflect/Constructor',
    ({ methods }) => methods.filter(({ name }) => name === '<init>'),
    reflectMethod,
  ),

  'getDeclaredClasses0()[Ljava/lang/Class;': ofClass(function* (thread, klass) {
    const members: Klass[] = [];
    for (const entry of innerClassesOf(klass)) {
      if (!names(klass, entry.outerClassInfoIndex, klass)) continue;
      const member = yield* resolveClassAt(thread, klass, entry.innerClassInfoIndex);
      if (member.file) members.push(member);
    }
    return classArray(thread.vm, members);
  }),

  'getDeclaringClass0()Ljava/lang/Class;': ofClass(function* (thread, klass) {
    const entry = ownEntry(klass);
    const index =
      entry && (entry.outerClassInfoIndex || klass.file!.attribute('EnclosingMethod')?.classIndex);
    if (!index) return 0;
    const isMember = entry.outerClassInfoIndex !== 0;
    const outer = yield* resolveClassAt(thread, klass, index);
    yield* checkNesting(thread, outer, klass, isMember);
    return isMember ? outer.mirror : 0;
  }),

  'getSimpleBinaryName0()Ljava/lang/String;': ofClass(({ vm }, klass) => {
    const index = ownEntry(klass)?.innerNameIndex;
    return index ? vm.strings.intern(klass.pool.utf8(index)) : 0;
  }),

  'getEnclosingMethod0()[Ljava/lang/Object;': ofClass(function* (thread, klass) {
    const { objects, strings } = thread.vm;
    const enclosing = klass.file?.attribute('EnclosingMethod');
    if (!enclosing) return 0;
    const outer = yield* resolveClassAt(thread, klass, enclosing.classIndex);
    const method = enclosing.methodIndex
      ? klass.pool.nameAndType(enclosing.methodIndex)
      : undefined;
    return objects.newObjectArray('java/lang/Object', [
      outer.mirror,
      strings.createOrNull(method?.name),
      strings.createOrNull(method?.descriptor),
    ]);
  }),

  'getGenericSignature0()Ljava/lang/String;': ofClass(({ vm }, { file }) =>
    genericSignature(vm, file),
  ),
  'getRawAnnotations()[B': ofClass(({ vm }, { file }) =>
    attributeBytes(vm, file, 'RuntimeVisibleAnnotations'),
  ),
  'getRawTypeAnnotations()[B': ofClass(({ vm }, { file }) =>
    attributeBytes(vm, file, 'RuntimeVisibleTypeAnnotations'),
  ),

  'getConstantPool()Ljdk/internal/reflect/ConstantPool;': ofClass(function* (thread, klass) {
    if (!klass.file) return 0;
    const values = () => ({ constantPoolOop: klass.mirror });
    return (yield* newFilledInstance(thread, 'jdk/internal/reflect/ConstantPool', values)).ref;
  }),

  'isRecord0()Z': ofClass((_, klass) => isRecord(klass)),

  'getRecordComponents0()[Ljava/lang/reflect/RecordComponent;': ofClass((thread, klass) => {
    const components = klass.file?.attribute('Record');
    if (!components) return 0;
    return reflectAll(thread, 'java/lang/reflect/RecordComponent', components, (_, component) =>
      reflectComponent(thread, klass, component),
    );
  }),

  'getPermittedSubclasses0()[Ljava/lang/Class;': ofClass(function* (thread, klass) {
    const { file } = klass;
    const permitted = file && file.majorVersion >= 61 && file.attribute('PermittedSubclasses');
    return permitted ? classArray(thread.vm, yield* resolveLeniently(thread, klass, permitted)) : 0;
  }),

  'getNestHost0()Ljava/lang/Class;': ofClass(function* (thread, klass) {
    return (yield* nestHostOf(thread, klass)).mirror;
  }),

  'getNestMembers0()[Ljava/lang/Class;': ofClass(function* (thread, klass) {
    const host = yield* nestHostOf(thread, klass);
    const hasNest = host.file!.majorVersion >= 55 && !host.isHidden;
    const listed = (hasNest && host.file!.attribute('NestMembers')) || [];
    const nest = [host];
    for (const member of yield* resolveLeniently(thread, host, listed)) {
      if ((yield* nestHostOf(thread, member)) === host) nest.push(member);
    }
    return classArray(thread.vm, nest);
  }),
});
