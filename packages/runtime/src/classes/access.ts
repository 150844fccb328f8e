import { Access } from '@zerospot/classfile/constants';
import { type JavaError, javaLang } from '../java-error.js';
import type { Klass } from '../oops/klass.js';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import { describeThrowable, isThrown, materialize } from '../traps/exceptions.js';
import { describeOrigins, isExportedTo, type ModuleEntry } from './modules.js';

/** The accessors that reflection generates are exempt from verification and access checks. */
export function isMagicAccessor(klass: Klass): boolean {
  for (let each: Klass | undefined = klass; each; each = each.superclass) {
    if (each.name === 'jdk/internal/reflect/MagicAccessorImpl') return each.loader.isBoot;
  }
  return false;
}

function nameOf(klass: Klass, module: ModuleEntry): string {
  if (module.name) return `module ${module.name}`;
  return `unnamed module @0x${klass.vm.objects.identityHash(module.object).toString(16)}`;
}

/** What stands between the modules of two classes, if anything does. */
function moduleObstacle(accessor: Klass, target: Klass): string | undefined {
  const [from, to] = [accessor.module, target.module];
  if (from === to || !accessor.vm.modules.isJavaBaseDefined) return undefined;
  const reads = from.canRead(to);
  if (reads && isExportedTo(target, from)) return undefined;
  const [fromName, toName] = [nameOf(accessor, from), nameOf(target, to)];
  const reason = reads
    ? `${toName} does not export ${target.packageName.replaceAll('/', '.')} to ${fromName}`
    : `${fromName} does not read ${toName}`;
  return (
    `class ${accessor.externalName} (in ${fromName}) cannot access ` +
    `class ${target.externalName} (in ${toName}) because ${reason}`
  );
}

/**
 * JVMS §5.4.4 for classes: the error to throw, if `accessor` may not use `klass`.
 * @param role "superclass" or "superinterface", where that is the use.
 */
export function classAccessError(
  accessor: Klass,
  klass: Klass,
  role?: string,
): JavaError | undefined {
  const target = klass.bottom;
  if (!target.outline || accessor.isInPackageOf(target)) return undefined;
  const isPublic = (target.accessFlags & Access.public) !== 0;
  const obstacle = isPublic ? moduleObstacle(accessor, target) : undefined;
  if ((isPublic && obstacle === undefined) || isMagicAccessor(accessor)) return undefined;
  if (obstacle !== undefined) {
    return javaLang(
      'IllegalAccessError',
      role ? `${role} access check failed: ${obstacle}` : obstacle,
    );
  }
  const isAbstract = !target.isInterface && (target.accessFlags & Access.abstract) !== 0;
  const what = role
    ? `class ${accessor.externalName} cannot access its ${isAbstract ? 'abstract ' : ''}${role} ${target.externalName}`
    : `failed to access class ${target.externalName} from class ${accessor.externalName}`;
  const origins = role ? describeOrigins(accessor, target) : describeOrigins(target, accessor);
  return javaLang('IllegalAccessError', `${what} ${origins}`);
}

/** JVMS §5.4.4. A class whose claim to a nest fails is its own host. */
export function* nestHostOf(thread: JavaThread, klass: Klass): Routine<Klass> {
  if (klass.nestHost) return klass.nestHost;
  let host = klass;
  const hasNests = klass.file && klass.file.majorVersion >= 55;
  const claim = hasNests && klass.file.attribute('NestHost');
  if (claim) {
    try {
      const named = yield* klass.constants.resolveClass(thread, claim.hostClassIndex);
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

/** JVMS §5.4.4 for a field or method of `holder` that `accessor` names through `named`. */
export function* canAccessMember(
  thread: JavaThread,
  accessor: Klass,
  named: Klass,
  holder: Klass,
  flags: number,
): Routine<boolean> {
  if (flags & Access.public || accessor === holder) return true;
  if (flags & Access.protected && !accessor.isInterface && accessor.isSubtypeOf(holder)) {
    if (flags & Access.static || accessor.isSubtypeOf(named) || named.isSubtypeOf(accessor)) {
      return true;
    }
  }
  if (!(flags & Access.private)) return accessor.isInPackageOf(holder) || isMagicAccessor(accessor);
  if (isMagicAccessor(accessor)) return true;
  return (yield* nestHostOf(thread, accessor)) === (yield* nestHostOf(thread, holder));
}
