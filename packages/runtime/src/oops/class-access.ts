import { Access } from '@zerospot/classfile/constants';
import type { Klass } from '../oops/klass.js';
import { type JavaError, javaLang } from '../utilities/java-error.js';
import { describeOrigins, isExportedTo, type ModuleEntry } from './modules.js';

/** Whether a class is the library's own, whose references need no checks. `-Xbootclasspath/a` is not. */
export function isTrusted(klass: Klass): boolean {
  const { loader, universe } = klass;
  return (
    loader.isTrusted &&
    (!universe.modules.isJavaBaseDefined || loader.packages.has(klass.packageName))
  );
}

/** Whether the library lets a class use all others and their members. */
export function isExempt(klass: Klass): boolean {
  return klass.universe.library.isExemptFromAccessChecks?.(klass) ?? false;
}

function nameOf(klass: Klass, module: ModuleEntry): string {
  if (module.name) return `module ${module.name}`;
  return `unnamed module @0x${klass.universe.objects.identityHash(module.object).toString(16)}`;
}

/** What stands between the modules of two classes, if anything does. */
function moduleObstacle(accessor: Klass, target: Klass): string | undefined {
  const [from, to] = [accessor.module, target.module];
  if (from === to || !accessor.universe.modules.isJavaBaseDefined) return undefined;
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
  if (isTrusted(accessor) || !target.isInstanceKlass || accessor.isInPackageOf(target))
    return undefined;
  const isPublic = (target.accessFlags & Access.public) !== 0;
  const obstacle = isPublic ? moduleObstacle(accessor, target) : undefined;
  if ((isPublic && obstacle === undefined) || isExempt(accessor)) return undefined;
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
