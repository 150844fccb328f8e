import { Access } from '@zerospot/classfile/constants';
import type { Klass } from '../oops/klass.js';
import { mayConstrain } from '../oops/loader-constraints.js';
import type { Method } from '../oops/method.js';
import {
  findDefault,
  findImplementation,
  findOverrider,
  maximallySpecificMethods,
} from '../oops/method-selection.js';
import { describeLoaders } from '../oops/modules.js';
import { javaLang } from '../utilities/java-error.js';

/** The methods of other loaders' superclasses that a class's own override, each with its overrider. */
function* foreignOverrides(klass: Klass): Generator<[Method, Method]> {
  for (let above = klass.superclass; above?.superclass; above = above.superclass) {
    if (above.loader === klass.loader) continue;
    for (const { name, descriptor } of klass.outline!.methods) {
      const overridden = mayConstrain(descriptor) && above.findMethod(name, descriptor);
      if (!overridden || overridden.isStaticallyBound) continue;
      const selected = findOverrider(klass, overridden);
      if (selected.holder === klass) yield [overridden, selected];
    }
  }
  // HotSpot counts what the superclass takes from its interfaces as the superclass's own.
  const superclass = klass.superclass!;
  if (superclass.allInterfaces.size === 0) return;
  for (const [index, { name, descriptor }] of klass.outline!.methods.entries()) {
    const selected = mayConstrain(descriptor) && klass.methodAt(index);
    if (!selected || selected.isPrivate || selected.isStatic) continue;
    if (findImplementation(superclass, selected)) continue;
    const [inherited] = maximallySpecificMethods(superclass, name, descriptor);
    if (inherited) yield [inherited, selected];
  }
}

/** The methods of a class's interfaces, each with the method that it declares or inherits for it. */
function* implementations(klass: Klass): Generator<[Method, Method]> {
  for (const each of klass.allInterfaces) {
    for (const [index, { descriptor }] of each.outline!.methods.entries()) {
      const declared = mayConstrain(descriptor) && each.methodAt(index);
      if (!declared || declared.isStaticallyBound) continue;
      const selected = findImplementation(klass, declared) ?? findDefault(klass, declared, true);
      if (selected && !selected.isAbstract && selected.accessFlags & Access.public)
        yield [declared, selected];
    }
  }
}

/** The name of a class on which the loaders of two methods with one descriptor differ, if any. */
function clashOf({ holder, descriptor }: Method, other: Method): string | undefined {
  const { constraints } = holder.universe.dictionary;
  return constraints.impose(descriptor, holder.loader, other.holder.loader)?.replaceAll('/', '.');
}

/** False if no supertype of another loader's has a method on whose types two loaders could differ. */
function hasForeignTypes(klass: Klass): boolean {
  const isForeign = (each: Klass): boolean => each.loader !== klass.loader && each.mayConstrain;
  for (let above = klass.superclass; above; above = above.superclass) {
    if (isForeign(above)) return true;
  }
  for (const each of klass.allInterfaces) if (isForeign(each)) return true;
  return false;
}

/** JVMS §5.4.2: a method must mean the same by its types as each one in whose place it is selected. */
export function constrainOverrides(klass: Klass): void {
  if (klass.loader.isBoot || klass.isInterface || !hasForeignTypes(klass)) return;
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
