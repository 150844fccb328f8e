import { javaTypeName } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import type { Field, Klass, Method } from '@zerospot/runtime';

const isPublic = ({ accessFlags }: Method | Field | Klass): boolean =>
  (accessFlags & Access.public) !== 0;

/** A method's name and parameter types: what overriding compares. */
const overridingKey = ({ name, descriptor }: Method): string => name + descriptor.split(')')[0];

/** A class, its superclasses from the nearest, and then its interfaces. */
function supertypes(klass: Klass): Klass[] {
  const classes: Klass[] = [];
  for (let each: Klass | undefined = klass; each; each = each.superclass) classes.push(each);
  return [...classes, ...klass.allInterfaces];
}

/** What `publicMethods` has found in one VM, by class and name. */
class KnownMethods {
  readonly byKey = new Map<string, readonly Method[]>();
}

/** The public methods of a name that a class has or inherits, less those that are overridden. */
export function publicMethods(klass: Klass, name: string): readonly Method[] {
  const { byKey } = klass.universe.attachment(KnownMethods);
  const key = `${klass.address} ${name}`;
  if (!byKey.has(key)) byKey.set(key, findPublicMethods(klass, name));
  return byKey.get(key)!;
}

function findPublicMethods(klass: Klass, name: string): Method[] {
  const found = new Map<string, Method>();
  for (const owner of name === '<init>' ? [klass] : supertypes(klass)) {
    if (!owner.findMethod(name)) continue;
    for (const method of owner.methods) {
      if (method.name !== name || !isPublic(method)) continue;
      if (method.isStatic && owner.isInterface && owner !== klass) continue; // JLS §8.4.8
      const known = found.get(overridingKey(method));
      // The bridge of a covariant override has the same parameters, and a vaguer result.
      const replaces = known?.holder === owner && known.accessFlags & Access.bridge;
      if (!known || replaces) found.set(overridingKey(method), method);
    }
  }
  return [...found.values()];
}

export function publicField(klass: Klass, name: string): Field | undefined {
  const fields = supertypes(klass).map((owner) => owner.findField(name));
  return fields.find((field) => field && isPublic(field));
}

/** The methods that a class could define for an interface, or none if it is no public interface. */
export function interfaceMethods(klass: Klass): Method[] {
  if (!klass.isInterface || !isPublic(klass)) return [];
  const found = new Map<string, Method>();
  for (const owner of [klass, ...klass.allInterfaces]) {
    for (const method of owner.methods) {
      if (method.isStatic || !isPublic(method)) continue;
      const key = method.name + method.descriptor;
      const known = found.get(key);
      if (!known || owner.isSubtypeOf(known.holder)) found.set(key, method);
    }
  }
  return [...found.values()];
}

/** Those that a class must define. It inherits `equals` and its kin from Object. */
export function abstractMethods(klass: Klass): Method[] {
  return interfaceMethods(klass).filter(({ isAbstract, name, descriptor }) => {
    const inherited = klass.superclass!.findMethod(name, descriptor);
    return isAbstract && !(inherited && isPublic(inherited));
  });
}

/** The abstract method of a functional interface (JLS §9.8), which generics may give several forms. */
export function functionalMethod(klass: Klass): Method | undefined {
  const [first, ...others] = abstractMethods(klass);
  const isSame = ({ name, signature }: Method): boolean =>
    name === first.name && signature.parameters.length === first.signature.parameters.length;
  return others.every(isSame) ? first : undefined;
}

/** As a caller writes it to choose an overload: `remove(java.lang.Object)`. */
export function signatureOf({ name, signature }: Method): string {
  return `${name === '<init>' ? 'new' : name}(${signature.parameters.map(javaTypeName).join(', ')})`;
}

/** Whether a method has the parameters that `written` lists, with or without their packages. */
export function hasParameters(method: Method, written: string): boolean {
  const names = written.replaceAll('...', '[]').match(/[^\s,]+/g) ?? [];
  const types = method.signature.parameters.map(javaTypeName);
  const isNamed = (type: string, name: string): boolean =>
    `.${type}`.replaceAll('$', '.').endsWith(`.${name}`.replaceAll('$', '.'));
  return names.length === types.length && types.every((type, at) => isNamed(type, names[at]));
}
