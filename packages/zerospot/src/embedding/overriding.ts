import { Access } from '@zerospot/classfile/constants';
import type { Klass, Method } from '@zerospot/runtime';
import { hasParameters, inheritedMethods, isPublic, parseWritten, signatureOf } from './members.js';
import { Mistake } from './mistake.js';

/** What matters of an object's functions: for each key, how many parameters its function declares. */
export type Arities = ReadonlyMap<string, number>;

const arityOf = ({ signature }: Method): number => signature.parameters.length;

/** The functions of an object that have one of these names, or name an overload. Object's own do not count as such. */
export function aritiesOf(methods: object, names: Iterable<string>): Arities {
  const keys = new Set(names);
  for (let each = methods; each; each = Object.getPrototypeOf(each)) {
    for (const key of Object.getOwnPropertyNames(each)) if (key.includes('(')) keys.add(key);
  }
  const arities = new Map<string, number>();
  for (const key of keys) {
    const value: unknown = Reflect.get(methods, key);
    const isInherited = value === Reflect.get(Object.prototype, key);
    if (typeof value === 'function' && !isInherited) arities.set(key, value.length);
  }
  return arities;
}

/** The methods that a subclass of `type` defines for these functions, each with its function's key. */
export function overriddenMethods(type: Klass, arities: Arities): Map<Method, string> {
  const candidates = inheritedMethods(type).filter(
    // A bridge calls the method that it stands for, and so gets to the function in any case.
    (method) => !isBridge(method) && (isPublic(method) || !type.isInterface),
  );
  const overridden = new Map<Method, string>();
  for (const [key, arity] of arities) {
    const [name, parameters] = parseWritten(key);
    const named = candidates.filter(
      (it) => it.name === name && (parameters === undefined || hasParameters(it, parameters)),
    );
    const open = named.filter(({ accessFlags }) => !(accessFlags & Access.final));
    // Any other function that overrides nothing is a helper.
    if (open.length === 0 && (parameters !== undefined || (named[0] && !type.isInterface))) {
      throw new Mistake(`${type.externalName} has no method ${key} that can be overridden`);
    }
    const takesAll = type.isInterface || parameters !== undefined;
    for (const method of takesAll ? open : overloadsFor(open, arity)) {
      if (parameters !== undefined || !overridden.has(method)) overridden.set(method, key);
    }
  }

  const missing = candidates.filter((method) => method.isAbstract && !overridden.has(method));
  if (missing.length === 0) return overridden;
  const list = missing.map(signatureOf).join(', ');
  throw new Mistake(`An implementation of ${type.externalName} also needs ${list}`);
}

/**
 * Which of a class's overloads a function stands for. A class's other overloads mostly call the
 * abstract ones, and mean something else by their result: `read()` is no `read(byte[], int, int)`.
 */
function overloadsFor(overloads: readonly Method[], arity: number): readonly Method[] {
  const alike = overloads.filter((method) => arityOf(method) === arity);
  if (alike.length === 0) return overloads;
  const isEnough = alike.some(({ isAbstract }) => isAbstract);
  return overloads.filter((method) => method.isAbstract || (!isEnough && alike.includes(method)));
}

/** Not one of those that only make a method of a superclass that is not public accessible. */
function isBridge(method: Method): boolean {
  const isTarget = (other: Method): boolean =>
    other.name === method.name &&
    arityOf(other) === arityOf(method) &&
    !(other.accessFlags & Access.bridge);
  return (method.accessFlags & Access.bridge) !== 0 && method.holder.methods.some(isTarget);
}
