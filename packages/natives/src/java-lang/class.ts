import type { Ref } from '@zerospot/arena';
import { BasicType, KlassFlag, MirrorField } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  checkPackageAccess,
  findClass,
  initializeClass,
  type Intrinsic,
  intrinsic,
  javaField,
  javaLang,
  type JavaThread,
  type Klass,
  natives,
  nonNull,
  nothingToDo,
  type Routine,
} from '@zerospot/runtime';

const nameField = javaField('java/lang/Class', 'name');

const PRIMITIVES = new Map([
  ['boolean', BasicType.boolean],
  ['char', BasicType.char],
  ['float', BasicType.float],
  ['double', BasicType.double],
  ['byte', BasicType.byte],
  ['short', BasicType.short],
  ['int', BasicType.int],
  ['long', BasicType.long],
  ['void', BasicType.void],
]);

const VISIBILITY = Access.public | Access.private | Access.protected;
/** The flags that JVMS §4.1 and §4.7.6 define, but for ACC_SUPER and ACC_MODULE. */
const CLASS_FLAGS = 0x7611;
const INNER_CLASS_FLAGS = 0x761f;

/** A nested class has the flags of its InnerClasses entry (JVMS §4.7.6). */
export function modifiersOf(klass: Klass): number {
  const { file, component } = klass;
  if (component) return (modifiersOf(klass.bottom) & VISIBILITY) | Access.final | Access.abstract;
  const entry = file
    ?.attribute('InnerClasses')
    ?.find(({ innerClassInfoIndex }) => file.pool.className(innerClassInfoIndex) === file.name);
  if (!entry) return klass.accessFlags & CLASS_FLAGS;
  const flags = entry.innerClassAccessFlags & INNER_CLASS_FLAGS;
  return flags & Access.interface ? flags | Access.abstract : flags;
}

/** Binds a question about a class whose answer never changes, and is not negative. The mirror keeps it. */
export function knownAnswer(field: MirrorField, answer: (klass: Klass) => number): Intrinsic {
  const ask = ({ vm: { arena, objects } }: JavaThread, mirror: Ref): number =>
    ~(arena.i32[nonNull(mirror) + field] ||= ~answer(objects.klassOfMirror(mirror)));
  return intrinsic(MethodKind.knownAnswer, ask, field);
}

function* forName(
  thread: JavaThread,
  name: Ref,
  initialize: boolean,
  object: Ref,
  caller: Ref,
): Routine<Ref> {
  const { strings, loaders, objects } = thread.vm;
  const loader = loaders.of(object);
  const given = strings.read(name);
  if (given.includes('/')) throw javaLang('ClassNotFoundException', given);
  const internal = given.replaceAll('.', '/');
  // JVMS §4.2.1. A loader is not asked for a name that no class can have, but for a final dot.
  const isLegal = /^(\[+[ZBCSIJFD]|\[+L[^;[/]+(\/[^;[/]+)*;|[^;[/]+(\/[^;[/]+)*\/?)$/.test(
    internal,
  );
  const klass = isLegal ? yield* findClass(thread, loader, internal) : undefined;
  if (!klass) throw javaLang('ClassNotFoundException', internal);
  if (caller !== 0) yield* checkPackageAccess(thread, objects.klassOfMirror(caller), klass, loader);
  if (initialize) yield* initializeClass(thread, klass);
  return klass.mirror;
}

/** A directive for the class wins, then the one for the nearest package, then the default. */
function areAssertionsEnabled({ universe: vm, externalName, loader }: Klass): boolean {
  const { assertionDirectives, systemAssertions, userAssertions } = vm.flags;
  const find = (name: string, isPackage: boolean): boolean | undefined =>
    assertionDirectives.findLast((each) => each.name === name && each.isPackage === isPackage)
      ?.isEnabled;
  let isEnabled = find(externalName, false);
  if (!externalName.includes('.')) isEnabled ??= find('', true);
  for (let name = externalName; isEnabled === undefined && name.includes('.');) {
    name = name.slice(0, name.lastIndexOf('.'));
    isEnabled = find(name, true);
  }
  return isEnabled ?? (loader.isBoot ? systemAssertions : userAssertions);
}

export const classNatives = natives('java/lang/Class', {
  'registerNatives()V': nothingToDo,
  'forName0(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;': forName,

  'isInstance(Ljava/lang/Object;)Z': intrinsic(
    MethodKind.isInstance,
    ({ vm }, self: Ref, object: Ref) =>
      vm.objects.isInstance(object, vm.objects.klassOfMirror(self)),
  ),
  'isAssignableFrom(Ljava/lang/Class;)Z': intrinsic(
    MethodKind.isAssignableFrom,
    ({ vm }, self: Ref, other: Ref) =>
      vm.objects.klassOfMirror(nonNull(other)).isSubtypeOf(vm.objects.klassOfMirror(self)),
  ),
  'isInterface()Z': intrinsic(MethodKind.klassFlag, undefined, KlassFlag.interface),
  'isArray()Z': intrinsic(MethodKind.klassFlag, undefined, KlassFlag.array),
  'isPrimitive()Z': intrinsic(MethodKind.klassFlag, undefined, KlassFlag.primitive),
  'isHidden()Z': intrinsic(MethodKind.klassFlag, undefined, KlassFlag.hidden),

  'initClassName()Ljava/lang/String;': ({ vm }, self: Ref) => {
    const name = vm.strings.intern(vm.objects.klassOfMirror(self).externalName);
    nameField.set(vm, self, name);
    return name;
  },
  'getSuperclass()Ljava/lang/Class;': knownAnswer(MirrorField.superclass, (klass) =>
    klass.isInterface ? 0 : (klass.superclass?.mirror ?? 0),
  ),
  'getInterfaces0()[Ljava/lang/Class;': ({ vm }, self: Ref) => {
    const mirrors = vm.objects.klassOfMirror(self).interfaces.map(({ mirror }) => mirror);
    return vm.objects.newObjectArray('java/lang/Class', mirrors);
  },
  'getModifiers()I': knownAnswer(MirrorField.modifiers, modifiersOf),

  'getSigners()[Ljava/lang/Object;': ({ vm }, self: Ref) => {
    const signers = vm.arena.i32[self + MirrorField.signers];
    return signers && vm.objects.copy(signers);
  },
  'setSigners([Ljava/lang/Object;)V': ({ vm }, self: Ref, signers: Ref) => {
    const { isArray, isPrimitive } = vm.objects.klassOfMirror(self);
    if (!isArray && !isPrimitive) vm.arena.storeReference(self + MirrorField.signers, signers);
  },
  'getProtectionDomain0()Ljava/security/ProtectionDomain;': ({ vm }, self: Ref) =>
    vm.objects.klassOfMirror(self).protectionDomain,

  'getPrimitiveClass(Ljava/lang/String;)Ljava/lang/Class;': ({ vm }, name: Ref) => {
    const type = PRIMITIVES.get(vm.strings.read(name));
    if (type === undefined) throw javaLang('ClassNotFoundException', vm.strings.read(name));
    return vm.klasses.primitive(type).mirror;
  },
  'desiredAssertionStatus0(Ljava/lang/Class;)Z': ({ vm }, mirror: Ref) =>
    areAssertionsEnabled(vm.objects.klassOfMirror(mirror)),
});

/** What a class's file says of it, since release 21. An array has no file. */
export const classFileNatives = natives('java/lang/Class', {
  'getClassAccessFlagsRaw0()I': ({ vm }, self: Ref) =>
    vm.objects.klassOfMirror(self).accessFlags & (CLASS_FLAGS | Access.super),
  'getClassFileVersion0()I': ({ vm }, self: Ref) => {
    const { file } = vm.objects.klassOfMirror(self);
    return file ? (file.minorVersion << 16) | file.majorVersion : vm.library.newestClassVersion;
  },
});
