import { BasicType } from '@zerospot/arena/constants';
import type { Klass, Vm } from '@zerospot/runtime';
import { ArrayCopy } from './array-copy.js';
import { collectionFor, partType } from './collections.js';
import type { JavaType } from './java-type.js';
import { functionalMethod } from './members.js';
import { ClassReference } from './references.js';
import { Root } from './roots.js';
import { BOXES, type Container, isContainer, typesOf } from './value-types.js';

/** Each kind of conversion ranks after every use of the kinds before it. */
export const enum Cost {
  none = 0,
  boxing = 10,
  untypedArray = 100,
  /** To another kind of container, as from an array to a List or from a Map to a TreeMap. */
  reshaping = 1000,
}

/** How one captured value becomes a Java one. */
export interface Fit {
  /** A lower cost is a more natural conversion. */
  readonly cost: number;
  /** The class or primitive type to make: the target itself, or a subtype. */
  readonly klass: Klass;
  /** Of a container, the type of the elements or keys, and of a map's values. */
  readonly parts?: readonly JavaType[];
}

/**
 * The best way to pass a value as a `target`, if there is any. It does not look at a container's contents.
 *
 * @param isInCollection There, an array that may be any object is a List, and not an `Object[]`.
 */
export function fit(
  vm: Vm,
  value: unknown,
  target: JavaType,
  isInCollection: boolean,
): Fit | undefined {
  const as = (klass: Klass, cost: number = Cost.none): Fit | undefined =>
    klass.isSubtypeOf(target.klass) ? { cost, klass } : undefined;

  if (target.klass.isPrimitive) return fitPrimitive(vm, value, target.klass);
  if (value === null || value === undefined) return as(target.klass);
  if (value instanceof Root) return as(value.klass);
  if (value instanceof ClassReference) return as(vm.dictionary.bootClass('java/lang/Class'));
  if (typeof value === 'function') {
    const parameters = functionalMethod(target.klass)?.signature.parameters;
    return parameters && as(target.klass, +(parameters.length !== value.length));
  }
  if (isContainer(value)) return fitContainer(vm, value, target, isInCollection);
  if (value instanceof ArrayCopy) {
    return as(vm.klasses.arrayOf(vm.klasses.primitive(value.elementType)));
  }
  const string = typeof value === 'string' && as(vm.dictionary.bootClass('java/lang/String'));
  return string || fitPrimitive(vm, value, target.klass);
}

/** The cost of passing a value with all that it holds, which is Infinity if that cannot be done. */
export function costOf(vm: Vm, value: unknown, target: JavaType, isInCollection = false): number {
  const found = fit(vm, value, target, isInCollection);
  if (!found?.parts) return found?.cost ?? Infinity;
  const { klass, parts } = found;
  const contents = value instanceof Map ? [value.keys(), value.values()] : [value as unknown[]];
  let { cost } = found;
  for (const [index, elements] of contents.entries()) {
    for (const element of elements) {
      const elementCost = costOf(vm, element, parts[index], !klass.isArray);
      if (elementCost === Infinity) return Infinity;
      // As in Java, type arguments have no say in which overload is the most specific.
      if (klass.isArray) cost = Math.max(cost, elementCost);
    }
  }
  return cost;
}

function fitContainer(
  vm: Vm,
  value: Container,
  target: JavaType,
  isInCollection: boolean,
): Fit | undefined {
  const { klass, typeArguments } = target;
  if (Array.isArray(value)) {
    const { component } = klass;
    if (component) return { cost: Cost.none, klass, parts: [{ klass: component, typeArguments }] };
    const object = vm.dictionary.bootClass('java/lang/Object');
    const objects = vm.klasses.arrayOf(object);
    if (!isInCollection && objects.isSubtypeOf(klass)) {
      return { cost: Cost.untypedArray, klass: objects, parts: [{ klass: object }] };
    }
  }
  const made = collectionFor(vm, value, klass);
  if (!made) return undefined;
  const cost = made.rank > 0 || Array.isArray(value) ? Cost.reshaping + made.rank : Cost.none;
  return { cost, klass: made.klass, parts: [0, 1].map((index) => partType(vm, target, index)) };
}

/** As a primitive, or as its box. */
function fitPrimitive(vm: Vm, value: unknown, target: Klass): Fit | undefined {
  for (const [rank, type] of typesOf(value).entries()) {
    // A string is a String first, and a char only where that will not do.
    const cost = type === BasicType.char ? 1 : rank;
    if (target.isPrimitive) {
      if (target.type === type) return { cost, klass: target };
    } else {
      const box = vm.dictionary.bootClass(BOXES[type]!);
      if (box.isSubtypeOf(target)) return { cost: Cost.boxing + cost, klass: box };
    }
  }
  return undefined;
}

/** What an error message calls a captured value. */
export function describe(value: unknown): string {
  if (value instanceof Root) return value.klass.externalName;
  if (value instanceof ClassReference) return 'java.lang.Class';
  if (value instanceof ArrayCopy) return describe(value.typed);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'object' && value !== null) return value.constructor?.name ?? 'Object';
  return ['string', 'function', 'symbol'].includes(typeof value) ? typeof value : String(value);
}
