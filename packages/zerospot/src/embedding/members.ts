import { javaTypeName } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import type { Field, Klass, Method } from '@zerospot/runtime';

/** Which members a call may use. With `super` they are a subclass's, less its own overrides. */
export type Reach = 'public' | 'protected' | 'super';

type HasFlags = { readonly accessFlags: number };

export const isPublic = ({ accessFlags }: HasFlags): boolean => (accessFlags & Access.public) !== 0;

export const isWithin = (reach: Reach, { accessFlags }: HasFlags): boolean =>
  (accessFlags & (reach === 'public' ? Access.public : Access.public | Access.protected)) !== 0;

/** A method's name and parameter types: what overriding compares. */
const overridingKey = ({ name, descriptor }: Method): string => name + descriptor.split(')')[0];

/** A class, its superclasses from the nearest, and then its interfaces. */
export function supertypes(klass: Klass): Klass[] {
  const classes: Klass[] = [];
  for (let each: Klass | undefined = klass; each; each = each.superclass) classes.push(each);
  return [...classes, ...klass.allInterfaces];
}

/** The names of the methods that a class has or inherits. */
export function methodNames(klass: Klass, reach: Reach): Set<string> {
  const methods = supertypes(klass).flatMap((owner) => owner.outline?.methods ?? []);
  const isNamed = ({ name }: { name: string }): boolean => name[0] !== '<';
  return new Set(methods.filter((it) => isNamed(it) && isWithin(reach, it)).map((it) => it.name));
}

/** What `methodsNamed` has found. */
const knownMethods = new WeakMap<Klass, Map<string, readonly Method[]>>();

/** The methods of a name that a class has or inherits, less those that are overridden. */
export function methodsNamed(klass: Klass, name: string, reach: Reach): readonly Method[] {
  const byKey = knownMethods.get(klass) ?? new Map<string, readonly Method[]>();
  const key = `${reach} ${name}`;
  if (!byKey.has(key)) knownMethods.set(klass, byKey.set(key, findMethods(klass, name, reach)));
  return byKey.get(key)!;
}

function findMethods(klass: Klass, name: string, reach: Reach): Method[] {
  const found = new Map<string, Method>();
  for (const owner of name === '<init>' ? [klass] : supertypes(klass)) {
    if (!owner.findMethod(name)) continue;
    for (const method of owner.methods) {
      if (method.name !== name || !isWithin(reach, method)) continue;
      if (method.isStatic && owner.isInterface && owner !== klass) continue; // JLS §8.4.8
      const known = found.get(overridingKey(method));
      // The bridge of a covariant override has the same parameters, and a vaguer result.
      const replaces = known?.holder === owner && known.accessFlags & Access.bridge;
      if (!known || replaces) found.set(overridingKey(method), method);
    }
  }
  return [...found.values()];
}

export function fieldNamed(klass: Klass, name: string, reach: Reach): Field | undefined {
  const fields = supertypes(klass).map((owner) => owner.findField(name));
  return fields.find((field) => field && isWithin(reach, field));
}

/** The methods that a subclass could define for a class or interface, and those that are final. */
export function inheritedMethods(klass: Klass): Method[] {
  const found = new Map<string, Method>();
  for (const owner of supertypes(klass)) {
    for (const method of owner.methods) {
      if (method.isStatic || method.name === '<init>' || !isWithin('protected', method)) continue;
      const key = method.name + method.descriptor;
      const known = found.get(key);
      if (!known || prevails(method, known)) found.set(key, method);
    }
  }
  return [...found.values()];
}

/** Whether a method is selected rather than one that comes before it in `supertypes` (JVMS §5.4.6). */
function prevails(method: Method, earlier: Method): boolean {
  if (!earlier.holder.isInterface) return method.holder.isInterface && !isPublic(earlier);
  // An interface may declare `equals` and its kin again, which its classes inherit from Object.
  return method.holder.isInterface ? method.holder.isSubtypeOf(earlier.holder) : isPublic(method);
}

const functionalMethods = new WeakMap<Klass, Method | undefined>();

/** The abstract method of a functional interface (JLS §9.8), which generics may give several forms. */
export function functionalMethod(klass: Klass): Method | undefined {
  if (!klass.isInterface || !isPublic(klass)) return undefined;
  if (functionalMethods.has(klass)) return functionalMethods.get(klass);
  const [first, ...others] = inheritedMethods(klass).filter(({ isAbstract }) => isAbstract);
  const isSame = ({ name, signature }: Method): boolean =>
    name === first.name && signature.parameters.length === first.signature.parameters.length;
  return functionalMethods.set(klass, others.every(isSame) ? first : undefined).get(klass);
}

/** The name in `add` or `add(int, Object)`, and the parameters if they are there. */
export function parseWritten(written: string): [name: string, parameters: string | undefined] {
  const [, name, parameters] = /^(.*?)(?:\((.*)\))?$/s.exec(written)!;
  return [name, parameters];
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
