import { constants } from 'node:buffer';
import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { javaLang, nonNull, unbox, type Vm } from '@zerospot/runtime';
import type { JavaResult } from './api.js';
import { bytesOf, elementBytes } from './array-copy.js';
import type { Bridge } from './bridge.js';
import { TYPED_ARRAYS } from './value-types.js';

/** Converts a Java value. Strings, boxes and arrays are copied, and other objects are referred to. */
export function fromJava(bridge: Bridge, type: BasicType, value: JavaValue): JavaResult {
  if (type !== BasicType.object) return fromPrimitive(type, value);
  const { objects } = bridge.vm;
  // An array of references is made when it is first met, since it may hold itself, and filled later.
  const copies = new Map<Ref, JavaResult[]>();
  const convert = (object: Ref): JavaResult => {
    if (object === 0) return null;
    if (objects.klassOf(object).component?.isPrimitive !== false) return fromLeaf(bridge, object);
    if (!copies.has(object)) copies.set(object, []);
    return copies.get(object);
  };
  const result = convert(value as Ref);
  for (const [array, copy] of copies) {
    for (const element of objects.elements(array)) copy.push(convert(element));
  }
  return result;
}

/** Converts an object that is no array of references. */
export function fromLeaf(bridge: Bridge, object: Ref): JavaResult {
  const { vm } = bridge;
  const { name, component } = vm.objects.klassOf(object);
  if (name === 'java/lang/String') return readString(vm, object);
  if (!component) {
    const boxed = unbox(vm, object);
    return boxed ? fromPrimitive(boxed.type, boxed.value) : bridge.refer(object);
  }
  const typed = new (TYPED_ARRAYS[component.type] ?? Int8Array)(vm.objects.length(object));
  bytesOf(typed).set(elementBytes(vm, object, typed.byteLength));
  return component.type === BasicType.boolean ? Array.from(typed as Int8Array, Boolean) : typed;
}

/** Java's strings may be longer than JavaScript's. */
export function readString(vm: Vm, string: Ref): string {
  nonNull(string);
  const { stringValue, stringCoder } = vm.library;
  const length = vm.objects.length(stringValue.get(vm, string)) >> stringCoder.get(vm, string);
  if (length <= constants.MAX_STRING_LENGTH) return vm.strings.read(string);
  throw javaLang('OutOfMemoryError', `A string of ${length} characters is too long for JavaScript`);
}

function fromPrimitive(type: BasicType, value: JavaValue): JavaResult {
  if (type === BasicType.void) return undefined;
  if (type === BasicType.boolean) return value !== 0;
  return type === BasicType.char ? String.fromCharCode(value as number) : value;
}
