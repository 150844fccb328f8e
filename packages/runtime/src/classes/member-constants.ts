import { ConstantTag, Op } from '@zerospot/classfile/constants';
import { isTrusted } from '../oops/class-access.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName } from '../oops/method.js';
import type { JavaThread } from '../threads/java-thread.js';
import { javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { classAtHand, resolveClassAt } from './class-constants.js';
import { checkUse, LinkResolver } from './link-resolver.js';
import { findNestHosts } from './member-access.js';

/**
 * Resolves the field or method at `index` into `owner.constants`. If a class must be loaded first, it
 * only gives the routine for that, and is to be called again. Most calls need none, and so make none.
 *
 * @param op That of the instruction which names it, if one does.
 */
export function resolveMemberAt(
  thread: JavaThread,
  owner: Klass,
  index: number,
  op?: Op,
): Routine<unknown> | undefined {
  const { resolved } = owner.constants;
  if (resolved.has(index)) return undefined;
  const { tag, classIndex, name, descriptor } = owner.pool.memberReference(index);
  const klass = classAtHand(thread, owner, classIndex);
  if (!klass) return resolveClassAt(thread, owner, classIndex);

  const isField = tag === ConstantTag.fieldref;
  const isInterface = tag === ConstantTag.interfaceMethodref;
  const isDispatched = op === Op.invokevirtual || op === Op.invokeinterface;
  if (!isField && klass.isInterface !== isInterface && !isDispatched) {
    const expected = isInterface ? 'Methodref' : 'InterfaceMethodref';
    const method = externalMethodName(klass.externalName, name, descriptor);
    throw javaLang(
      'IncompatibleClassChangeError',
      `Method '${method}' must be ${expected} constant`,
    );
  }
  const link = { klass, name, descriptor, accessor: isTrusted(owner) ? undefined : owner };
  const member = isField
    ? LinkResolver.findField(link)
    : LinkResolver.findMethod(link, isInterface);
  const first = findNestHosts(thread, link.accessor, member);
  if (first) return first;
  checkUse(link, member);
  resolved.set(index, member);
  return undefined;
}

/** The class that a resolved field or method reference names. */
export function namedClassAt({ constants, pool }: Klass, index: number): Klass {
  return constants.knownClass(pool.memberReference(index).classIndex)!;
}
