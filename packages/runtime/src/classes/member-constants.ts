import { ConstantTag } from '@zerospot/classfile';
import { isTrusted } from '../oops/class-access.js';
import type { Field } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import type { JavaThread } from '../threads/java-thread.js';
import { javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { resolveClassAt } from './class-constants.js';
import { type LinkInfo, LinkResolver } from './link-resolver.js';

function* linkInfoAt(thread: JavaThread, owner: Klass, index: number): Routine<LinkInfo> {
  const { classIndex, name, descriptor } = owner.pool.memberReference(index);
  const klass =
    owner.constants.knownClass(classIndex) ?? (yield* resolveClassAt(thread, owner, classIndex));
  return { klass, name, descriptor, accessor: isTrusted(owner) ? undefined : owner };
}

/** Resolves the field at `index` in a class's constant pool. */
export function* resolveFieldAt(thread: JavaThread, owner: Klass, index: number): Routine<Field> {
  const { resolved } = owner.constants;
  let field = resolved.get(index) as Field | undefined;
  if (field === undefined) {
    field = yield* LinkResolver.resolveField(thread, yield* linkInfoAt(thread, owner, index));
    resolved.set(index, field);
  }
  return field;
}

/** Resolves the method at `index` in a class's constant pool. */
export function* resolveMethodAt(
  thread: JavaThread,
  owner: Klass,
  index: number,
  isDispatched: boolean = false,
): Routine<Method> {
  const { resolved } = owner.constants;
  let method = resolved.get(index) as Method | undefined;
  if (method === undefined) {
    const isInterface = owner.pool.tag(index) === ConstantTag.interfaceMethodref;
    const link = yield* linkInfoAt(thread, owner, index);
    if (link.klass.isInterface !== isInterface && !isDispatched) {
      const tag = isInterface ? 'Methodref' : 'InterfaceMethodref';
      const name = externalMethodName(link.klass.externalName, link.name, link.descriptor);
      throw javaLang('IncompatibleClassChangeError', `Method '${name}' must be ${tag} constant`);
    }
    method = yield* LinkResolver.resolveMethod(thread, link, isInterface);
    resolved.set(index, method);
  }
  return method;
}

/** The class that a resolved field or method reference names. */
export function namedClassAt({ constants, pool }: Klass, index: number): Klass {
  return constants.knownClass(pool.memberReference(index).classIndex)!;
}
