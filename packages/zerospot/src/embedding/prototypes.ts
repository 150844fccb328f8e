import type { Klass, Vm } from '@zerospot/runtime';
import type { Methods } from './callbacks.js';
import { type Iteration, iterationOf } from './iteration.js';
import { methodNames, type Reach } from './members.js';
import { invoke, isOwnName, ObjectReference, PROBED_NAMES } from './references.js';

type Constructor = typeof ObjectReference;

/** None of these refers to its class, so a reference that outlives its VM holds no memory. */
const known = {
  public: new WeakMap<Klass, Constructor>(),
  protected: new WeakMap<Klass, Constructor>(),
};

function callerOf(name: string): (...args: unknown[]) => Promise<unknown> {
  return function (this: ObjectReference, ...args) {
    return invoke(this, name, args);
  };
}

function subclassWith(names: Iterable<string>, iteration: Iteration | undefined): Constructor {
  class JavaObject extends ObjectReference {}
  const define = (name: string | symbol, value: unknown): unknown =>
    Object.defineProperty(JavaObject.prototype, name, {
      value,
      writable: true,
      configurable: true,
    });
  for (const name of names) {
    const isTaken = isOwnName(ObjectReference.prototype, name) || PROBED_NAMES.includes(name);
    if (!isTaken) define(name, callerOf(name));
  }
  if (iteration) {
    define(Symbol.asyncIterator, function (this: never) {
      return iteration(this);
    });
  }
  return JavaObject;
}

/** The class of the references to a Java class's objects. It has a function for each method's name. */
export function referenceClassOf(
  vm: Vm,
  klass: Klass,
  reach: Exclude<Reach, 'super'>,
): Constructor {
  let made = known[reach].get(klass);
  if (!made) {
    made = subclassWith(methodNames(klass, reach), iterationOf(vm, klass));
    known[reach].set(klass, made);
  }
  return made;
}

/**
 * The prototype of `this` in the functions that extend a class. To the Java object's members it adds
 * `super`, and what else `methods` has: its data, which is written there too, and its helpers.
 */
export function prototypeOfThis(members: object, methods: Methods): object {
  return new Proxy(Object.create(members), {
    get(_, name, self: ObjectReference) {
      if (name === 'super') return superOf(self);
      const isData = name in methods && typeof Reflect.get(methods, name) !== 'function';
      return name in members && !isData
        ? Reflect.get(members, name, self)
        : Reflect.get(methods, name);
    },
    set: (_, name, value) => Reflect.set(methods, name, value),
  });
}

function superOf(self: ObjectReference): object {
  const get = (_: object, name: string | symbol): unknown =>
    typeof name === 'symbol' || PROBED_NAMES.includes(name)
      ? undefined
      : (...args: unknown[]) => invoke(self, name, args, 'super');
  return new Proxy({}, { get });
}
