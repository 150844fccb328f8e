import { BasicType } from '@zerospot/arena/constants';
import type { Klass, Vm } from '@zerospot/runtime';
import type { Bridge } from './bridge.js';
import { functionalMethod } from './members.js';
import { ClassReference, ObjectReference } from './references.js';
import { BOXES, elementTypeOf, typesOf } from './value-types.js';

/** Each kind of conversion ranks after every use of the kinds before it. */
const enum Cost {
  none = 0,
  boxing = 10,
  untypedArray = 100,
}

/** How one JavaScript value becomes a Java one. */
export interface Fit {
  /** A lower cost is a more natural conversion. */
  readonly cost: number;
  /** The class or primitive type to make: the target itself, or a subtype. */
  readonly type: Klass;
}

/** The best way to pass a value as a `target`, if there is any. */
export function fit(bridge: Bridge, value: unknown, target: Klass): Fit | undefined {
  const { vm } = bridge;
  const as = (type: Klass, cost: number = Cost.none): Fit | undefined =>
    type.isSubtypeOf(target) ? { cost, type } : undefined;

  if (target.isPrimitive) return fitPrimitive(vm, value, target);
  if (value === null || value === undefined) return as(target);
  if (value instanceof ObjectReference) return as(vm.objects.klassOf(bridge.objectOf(value)));
  if (value instanceof ClassReference) return as(vm.dictionary.bootClass('java/lang/Class'));
  if (typeof value === 'function') {
    const parameters = functionalMethod(target)?.signature.parameters;
    return parameters && as(target, +(parameters.length !== value.length));
  }
  if (Array.isArray(value)) {
    const component = target.component ?? vm.dictionary.bootClass('java/lang/Object');
    let cost: number = target.component ? Cost.none : Cost.untypedArray;
    if (!vm.klasses.arrayOf(component).isSubtypeOf(target)) return undefined;
    for (const element of value) {
      const elementFit = fit(bridge, element, component);
      if (!elementFit) return undefined;
      cost = Math.max(cost, elementFit.cost);
    }
    return as(vm.klasses.arrayOf(component), cost);
  }
  const elementType = elementTypeOf(value);
  if (elementType) return as(vm.klasses.arrayOf(vm.klasses.primitive(elementType)));
  const string = typeof value === 'string' && as(vm.dictionary.bootClass('java/lang/String'));
  return string || fitPrimitive(vm, value, target);
}

/** As a primitive, or as its box. */
function fitPrimitive(vm: Vm, value: unknown, target: Klass): Fit | undefined {
  for (const [rank, type] of typesOf(value).entries()) {
    // A string is a String first, and a char only where that will not do.
    const cost = type === BasicType.char ? 1 : rank;
    if (target.isPrimitive) {
      if (target.type === type) return { cost, type: target };
    } else {
      const box = vm.dictionary.bootClass(BOXES[type]!);
      if (box.isSubtypeOf(target)) return { cost: Cost.boxing + cost, type: box };
    }
  }
  return undefined;
}

/** What an error message calls a value. */
export function describe(value: unknown): string {
  if (value instanceof ObjectReference) return value.className;
  if (value instanceof ClassReference) return 'java.lang.Class';
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'object' && value !== null) return value.constructor?.name ?? 'Object';
  return ['string', 'function', 'symbol'].includes(typeof value) ? typeof value : String(value);
}
