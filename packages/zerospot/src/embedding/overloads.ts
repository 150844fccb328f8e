import { Access } from '@zerospot/classfile/constants';
import {
  isThrown,
  type JavaThread,
  type Klass,
  type Method,
  resolveType,
  type Routine,
} from '@zerospot/runtime';
import type { Bridge } from './bridge.js';
import { describe, fit } from './fitting.js';
import { hasParameters, publicMethods, signatureOf } from './members.js';

/** A method that can take the arguments. */
export interface Overload {
  readonly method: Method;
  readonly parameters: readonly Klass[];
  /** One for each parameter: variable arguments have been gathered in an array. */
  readonly values: readonly unknown[];
  /** For each argument as it was given, the type that it is passed as, and at what cost. */
  readonly targets: readonly Klass[];
  readonly costs: readonly number[];
}

/**
 * Chooses the method that `written`, such as `add` or `add(int, Object)`, means for these
 * arguments. As in JLS §15.12.2, variable arity is tried last, and the most specific method wins.
 */
export function* chooseOverload(
  bridge: Bridge,
  thread: JavaThread,
  klass: Klass,
  hasReceiver: boolean,
  written: string,
  args: readonly unknown[],
): Routine<Overload> {
  const [, name, parameters] = /^(.*?)(?:\((.*)\))?$/s.exec(written)!;
  const isConstructor = name === 'new' && !hasReceiver;
  const named = publicMethods(klass, isConstructor ? '<init>' : name).filter(
    (method) => isConstructor || (method.name !== '<init>' && (hasReceiver || method.isStatic)),
  );
  if (named.length === 0) {
    const what = isConstructor ? 'constructor' : `${hasReceiver ? '' : 'static '}method ${name}`;
    throw new TypeError(`${klass.externalName} has no public ${what}`);
  }

  const call = (): string =>
    `${klass.externalName}.${written} for (${args.map(describe).join(', ')})`;
  const list = (methods: Method[]): string =>
    methods.map((it) => `\n  ${signatureOf(it)}`).join('');
  const methods = named.filter((it) => parameters === undefined || hasParameters(it, parameters));
  for (const gathers of [false, true]) {
    const applicable: Overload[] = [];
    for (const method of methods) {
      try {
        const overload = yield* apply(bridge, thread, method, args, gathers);
        if (overload) applicable.push(overload);
      } catch (error) {
        // An overload for a library that is not on the class path must not spoil the others.
        const isMissing = isThrown(thread.vm, error, 'java/lang/NoClassDefFoundError');
        if (!isMissing || methods.length === 1) throw error;
      }
    }
    const best = applicable.filter(
      (one) => !applicable.some((other) => isAsGood(other, one) && !isAsGood(one, other)),
    );
    if (best.length === 1) return best[0];
    if (best.length > 1) {
      const choices = list(best.map(({ method }) => method));
      throw new TypeError(`The call of ${call()} is ambiguous. Name one of these:${choices}`);
    }
  }
  throw new TypeError(`There is no overload of ${call()}. There are:${list(named)}`);
}

function* apply(
  bridge: Bridge,
  thread: JavaThread,
  method: Method,
  args: readonly unknown[],
  gathers: boolean,
): Routine<Overload | undefined> {
  const descriptors = method.signature.parameters;
  const last = descriptors.length - 1;
  const isVariable = (method.accessFlags & Access.varargs) !== 0 && descriptors[last]?.[0] === '[';
  if (gathers ? !isVariable || args.length < last : args.length !== last + 1) return undefined;

  const parameters: Klass[] = [];
  for (const descriptor of descriptors) {
    parameters.push(yield* resolveType(thread, method.holder, descriptor));
  }
  const targets = args.map((_, at) =>
    gathers && at >= last ? parameters[last].component! : parameters[at],
  );
  const costs = args.map((value, at) => fit(bridge, value, targets[at])?.cost ?? Infinity);
  if (costs.includes(Infinity)) return undefined;
  const values = gathers ? [...args.slice(0, last), args.slice(last)] : args;
  return { method, parameters, values, targets, costs };
}

function isAsGood(one: Overload, other: Overload): boolean {
  return one.costs.every(
    (cost, at) =>
      cost < other.costs[at] ||
      (cost === other.costs[at] && one.targets[at].isSubtypeOf(other.targets[at])),
  );
}
