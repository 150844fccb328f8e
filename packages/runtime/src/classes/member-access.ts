import { Access } from '@zerospot/classfile/constants';
import { isExempt } from '../oops/class-access.js';
import type { Field } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import { describeThrowable, isThrown, materialize } from '../threads/exceptions.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Routine } from '../utilities/routine.js';
import { resolveClassAt } from './class-constants.js';

/** JVMS §5.4.4. A class whose claim to a nest fails is its own host. */
export function* nestHostOf(thread: JavaThread, klass: Klass): Routine<Klass> {
  if (klass.nestHost) return klass.nestHost;
  let host = klass;
  const hasNests = klass.file && klass.file.majorVersion >= 55;
  const claim = hasNests && klass.file.attribute('NestHost');
  if (claim) {
    try {
      const named = yield* resolveClassAt(thread, klass, claim.hostClassIndex);
      const members = named.file?.attribute('NestMembers') ?? [];
      const isListed = members.some((index) => named.pool.className(index) === klass.name);
      const isNear = named.isInPackageOf(klass);
      if (isNear && isListed && named.file!.majorVersion >= 55) host = named;
      else {
        const [member, claimed] = [klass, named].map(
          (each) => `${each.externalName} (loader: ${each.loader.nameAndId})`,
        );
        const reason = isNear
          ? 'current type is not listed as a nest member'
          : 'types are in different packages';
        klass.nestHostError = `Type ${member} is not a nest member of type ${claimed}: ${reason}`;
      }
    } catch (error) {
      const isRefusal =
        isThrown(thread.vm, error, 'java/lang/Throwable') &&
        !isThrown(thread.vm, error, 'java/lang/VirtualMachineError');
      if (!isRefusal) throw error;
      const name = klass.pool.className(claim.hostClassIndex).replaceAll('/', '.');
      const reason = describeThrowable(thread.vm, (yield* materialize(thread, error)).ref);
      klass.nestHostError = `Nest host resolution of ${klass.externalName} with host ${name} failed: ${reason}`;
    }
  }
  return (klass.nestHost ??= host);
}

/** The routine that must run before `canAccessMember` can tell, if there is one. */
export function findNestHosts(
  thread: JavaThread,
  accessor: Klass | undefined,
  { holder, accessFlags }: Field | Method,
): Routine<unknown> | undefined {
  if (!(accessFlags & Access.private) || !accessor || accessor === holder) return undefined;
  const next = accessor.nestHost ? holder : accessor;
  return next.nestHost || isExempt(accessor) ? undefined : nestHostOf(thread, next);
}

/** JVMS §5.4.4 for a field or method that `accessor` names through `named`. */
export function canAccessMember(
  accessor: Klass,
  named: Klass,
  { holder, accessFlags: flags }: Field | Method,
): boolean {
  if (flags & Access.public || accessor === holder) return true;
  if (flags & Access.protected && !accessor.isInterface && accessor.isSubtypeOf(holder)) {
    if (flags & Access.static || accessor.isSubtypeOf(named) || named.isSubtypeOf(accessor)) {
      return true;
    }
  }
  const isNear =
    flags & Access.private ? accessor.nestHost === holder.nestHost : accessor.isInPackageOf(holder);
  return isNear || isExempt(accessor);
}
