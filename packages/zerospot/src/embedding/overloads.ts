import { Access } from '@zerospot/classfile/constants';
import {
  isThrown,
  type JavaThread,
  type Klass,
  type Method,
  resolveType,
  type Routine,
} from '@zerospot/runtime';
import { Cost, costOf, describe } from './fitting.js';
import { type JavaType, targetFor } from './java-type.js';
import { hasParameters, methodsNamed, parseWritten, type Reach, signatureOf } from './members.js';
import { Mistake } from './mistake.js';

/** A method that can take the arguments. */
export interface Overload {
  readonly method: Method;
  readonly parameters: readonly JavaType[];
  /** One for each parameter: variable arguments have been gathered in an array. */
  readonly values: readonly unknown[];
  /** For each argument as it was given, the type that it is passed as, and at what cost. */
  readonly targets: readonly JavaType[];
  readonly costs: readonly number[];
}

/** Where a method is sought. */
export interface Scope {
  readonly klass: Klass;
  readonly hasReceiver: boolean;
  readonly reach: Reach;
}

/** As in JLS §15.12.2, variable arity is tried late. Later still, containers may change their kind. */
const PHASES = [Cost.reshaping, Infinity].flatMap((costLimit) =>
  [false, true].map((gathers) => ({ costLimit, gathers })),
);

/**
 * Chooses the method that `written`, such as `add` or `add(int, Object)`, means for these
 * arguments: the most specific of those that fit in the first phase in which any does.
 */
export function* chooseOverload(
  thread: JavaThread,
  { klass, hasReceiver, reach }: Scope,
  written: string,
  args: readonly unknown[],
): Routine<Overload> {
  const [name, parameters] = parseWritten(written);
  const isConstructor = name === 'new' && !hasReceiver;
  const named = methodsNamed(klass, isConstructor ? '<init>' : name, reach).filter(
    (method) => isConstructor || (method.name !== '<init>' && (hasReceiver || method.isStatic)),
  );
  if (named.length === 0) {
    const what = isConstructor ? 'constructor' : `${hasReceiver ? '' : 'static '}method ${name}`;
    const access = reach === 'public' ? 'public' : 'public or protected';
    throw new Mistake(`${klass.externalName} has no ${access} ${what}`);
  }

  const call = (): string =>
    `${klass.externalName}.${written} for (${args.map(describe).join(', ')})`;
  const list = (methods: Method[]): string =>
    methods.map((it) => `\n  ${signatureOf(it)}`).join('');
  const methods = named.filter((it) => parameters === undefined || hasParameters(it, parameters));
  for (const { costLimit, gathers } of PHASES) {
    const applicable: Overload[] = [];
    for (const method of methods) {
      try {
        const overload = yield* apply(thread, method, args, gathers);
        if (overload?.costs.every((cost) => cost < costLimit)) applicable.push(overload);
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
      throw new Mistake(`The call of ${call()} is ambiguous. Name one of these:${choices}`);
    }
  }
  throw new Mistake(`There is no overload of ${call()}. There are:${list(named)}`);
}

function* apply(
  thread: JavaThread,
  method: Method,
  args: readonly unknown[],
  gathers: boolean,
): Routine<Overload | undefined> {
  const descriptors = method.signature.parameters;
  const last = descriptors.length - 1;
  const isVariable = (method.accessFlags & Access.varargs) !== 0 && descriptors[last]?.[0] === '[';
  if (gathers ? !isVariable || args.length < last : args.length !== last + 1) return undefined;

  const values = gathers ? [...args.slice(0, last), args.slice(last)] : args;
  const parameters: JavaType[] = [];
  for (const [at, descriptor] of descriptors.entries()) {
    const klass = yield* resolveType(thread, method.holder, descriptor);
    parameters.push(yield* targetFor(thread, values[at], method, last - at + 2, klass));
  }
  const rest = parameters[last];
  const targets = args.map((_, at) =>
    gathers && at >= last ? { ...rest, klass: rest.klass.component! } : parameters[at],
  );
  const costs = args.map((value, at) => costOf(thread.vm, value, targets[at]));
  return { method, parameters, values, targets, costs };
}

function isAsGood(one: Overload, other: Overload): boolean {
  return one.costs.every(
    (cost, at) =>
      cost < other.costs[at] ||
      (cost === other.costs[at] && one.targets[at].klass.isSubtypeOf(other.targets[at].klass)),
  );
}
