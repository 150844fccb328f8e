import type { Ref } from '@zerospot/arena';
import { ConstantTag } from '@zerospot/classfile/constants';
import {
  javaLang,
  type JavaThread,
  type Klass,
  type NativeFunction,
  natives,
  resolveClassAt,
  type Routine,
} from '@zerospot/runtime';
import { illegalArgument } from './conversion.js';
import { reflectField, reflectMethod } from './members.js';

type Reader = (thread: JavaThread, klass: Klass, index: number) => ReturnType<NativeFunction>;

const CLASS = [ConstantTag.class];
const FIELD = [ConstantTag.fieldref];
const METHOD = [ConstantTag.methodref, ConstantTag.interfaceMethodref];
const MEMBER = [...FIELD, ...METHOD];

/** A native that reads an entry with one of these tags, or with any. The pool is named by its mirror. */
function entry(tags: readonly ConstantTag[] | undefined, read: Reader): NativeFunction {
  return (thread, _: Ref, mirror: Ref, index: number) => {
    const klass = thread.vm.objects.klassOfMirror(mirror);
    const { pool } = klass;
    if (index < 1 || index >= pool.count)
      throw illegalArgument('Constant pool index out of bounds');
    if (tags && !tags.includes(pool.tag(index))) {
      throw illegalArgument('Wrong type at constant pool index');
    }
    return read(thread, klass, index);
  };
}

function loadedClass(klass: Klass, index: number): Klass | undefined {
  return klass.constants.knownClass(index) ?? klass.loader.find(klass.pool.className(index));
}

function* memberAt(thread: JavaThread, klass: Klass, index: number): Routine<Ref> {
  const { classIndex, name, descriptor, tag } = klass.pool.memberReference(index);
  const named = yield* resolveClassAt(thread, klass, classIndex);
  for (let owner: Klass | undefined = named; owner; owner = owner.superclass) {
    const field = owner.findField(name, descriptor);
    if (field) return (yield* reflectField(thread, field)).ref;
    const method = owner.findMethod(name, descriptor);
    if (method) return (yield* reflectMethod(thread, method)).ref;
  }
  const kind = tag === ConstantTag.fieldref ? 'field' : 'method';
  throw javaLang('RuntimeException', `Unable to look up ${kind} in target class`);
}

const memberIfLoaded: Reader = (thread, klass, index) =>
  loadedClass(klass, klass.pool.memberReference(index).classIndex)
    ? memberAt(thread, klass, index)
    : 0;

export const constantPoolNatives = natives('jdk/internal/reflect/ConstantPool', {
  'getSize0(Ljava/lang/Object;)I': ({ vm }, _: Ref, mirror: Ref) =>
    vm.objects.klassOfMirror(mirror).pool.count,
  'getTagAt0(Ljava/lang/Object;I)B': entry(undefined, (_, { pool }, index) => pool.tag(index)),

  'getClassAt0(Ljava/lang/Object;I)Ljava/lang/Class;': entry(
    CLASS,
    function* (thread, klass, index) {
      return (yield* resolveClassAt(thread, klass, index)).mirror;
    },
  ),
  'getClassAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/Class;': entry(
    CLASS,
    (_, klass, index) => loadedClass(klass, index)?.mirror ?? 0,
  ),
  'getClassRefIndexAt0(Ljava/lang/Object;I)I': entry(
    MEMBER,
    (_, { pool }, index) => pool.memberReference(index).classIndex,
  ),
  'getMethodAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;': entry(METHOD, memberAt),
  'getMethodAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;': entry(
    METHOD,
    memberIfLoaded,
  ),
  'getFieldAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;': entry(FIELD, memberAt),
  'getFieldAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;': entry(FIELD, memberIfLoaded),

  'getMemberRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;': entry(
    MEMBER,
    ({ vm }, { pool }, index) => {
      const { className, name, descriptor } = pool.memberReference(index);
      return vm.strings.createArray([className, name, descriptor]);
    },
  ),
  'getNameAndTypeRefIndexAt0(Ljava/lang/Object;I)I': entry(
    [...MEMBER, ConstantTag.invokeDynamic],
    (_, { pool }, index) => (pool.get(index) as { nameAndTypeIndex: number }).nameAndTypeIndex,
  ),
  'getNameAndTypeRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;': entry(
    [ConstantTag.nameAndType],
    ({ vm }, { pool }, index) => {
      const { name, descriptor } = pool.nameAndType(index);
      return vm.strings.createArray([name, descriptor]);
    },
  ),

  'getIntAt0(Ljava/lang/Object;I)I': entry([ConstantTag.integer], (_, { pool }, index) =>
    pool.integer(index),
  ),
  'getLongAt0(Ljava/lang/Object;I)J': entry([ConstantTag.long], (_, { pool }, index) =>
    pool.long(index),
  ),
  'getFloatAt0(Ljava/lang/Object;I)F': entry([ConstantTag.float], (_, { pool }, index) =>
    pool.float(index),
  ),
  'getDoubleAt0(Ljava/lang/Object;I)D': entry([ConstantTag.double], (_, { pool }, index) =>
    pool.double(index),
  ),
  'getStringAt0(Ljava/lang/Object;I)Ljava/lang/String;': entry(
    [ConstantTag.string],
    ({ vm }, { pool }, index) => vm.strings.intern(pool.string(index)),
  ),
  'getUTF8At0(Ljava/lang/Object;I)Ljava/lang/String;': entry(
    [ConstantTag.utf8],
    ({ vm }, { pool }, index) => vm.strings.create(pool.utf8(index)),
  ),
});
