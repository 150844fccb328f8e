import type { Klass } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import { foreignOverrides, implementations } from '../oops/method-selection.js';
import { describeLoaders } from '../oops/modules.js';
import { javaLang } from '../utilities/java-error.js';

/** The name of a class on which the loaders of two methods with one descriptor differ, if any. */
function clashOf({ holder, descriptor }: Method, other: Method): string | undefined {
  const { constraints } = holder.universe.dictionary;
  return constraints.impose(descriptor, holder.loader, other.holder.loader)?.replaceAll('/', '.');
}

/** JVMS §5.4.2: a method must mean the same by its types as each one in whose place it is selected. */
export function constrainOverrides(klass: Klass): void {
  if (klass.loader.isBoot || klass.isInterface) return;
  for (const [overridden, selected] of foreignOverrides(klass)) {
    const type = clashOf(selected, overridden);
    if (type === undefined) continue;
    const above = overridden.holder;
    throw javaLang(
      'LinkageError',
      `loader constraint violation for class ${klass.externalName}: when selecting overriding ` +
        `method '${selected.externalName}' the class loader ${klass.loader.nameAndId} of the selected ` +
        `method's type ${klass.externalName}, and the class loader ${above.loader.nameAndId} for its super ` +
        `type ${above.externalName} have different Class objects for the type ` +
        `${type} used in the signature ${describeLoaders(klass, above)}`,
    );
  }
  for (const [declared, selected] of implementations(klass)) {
    const type = clashOf(selected, declared);
    if (type === undefined) continue;
    const [above, holder] = [declared.holder, selected.holder];
    throw javaLang(
      'LinkageError',
      `loader constraint violation in interface itable initialization for class ${klass.externalName}: ` +
        `when selecting method '${declared.externalName}' the class loader ${above.loader.nameAndId} ` +
        `for super interface ${above.externalName}, and the class loader ${holder.loader.nameAndId} ` +
        `of the selected method's ${holder.externalKind}, ${holder.externalName} have different Class ` +
        `objects for the type ${type} used in the signature ${describeLoaders(above, holder)}`,
    );
  }
}
