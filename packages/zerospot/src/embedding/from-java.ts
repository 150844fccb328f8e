import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { unbox } from '@zerospot/runtime';
import type { JavaResult } from './api.js';
import type { Bridge } from './bridge.js';
import { bytesOf, elementBytes } from './to-java.js';
import { TYPED_ARRAYS } from './value-types.js';

/**
 * Converts a Java value. Strings, boxes and arrays are copied, and other objects are referred to.
 *
 * @param copies The arrays of references that are being copied, since one may hold itself.
 */
export function fromJava(
  bridge: Bridge,
  type: BasicType,
  value: JavaValue,
  copies: Map<Ref, JavaResult[]> = new Map(),
): JavaResult {
  if (type === BasicType.void) return undefined;
  if (type === BasicType.boolean) return value !== 0;
  if (type === BasicType.char) return String.fromCharCode(value as number);
  if (type !== BasicType.object) return value;
  if (value === 0) return null;

  const { vm } = bridge;
  const object = value as Ref;
  const { name, component } = vm.objects.klassOf(object);
  if (name === 'java/lang/String') return vm.strings.read(object);
  if (!component) {
    const boxed = unbox(vm, object);
    return boxed ? fromJava(bridge, boxed.type, boxed.value) : bridge.refer(object);
  }

  if (component.isPrimitive) {
    const typed = new (TYPED_ARRAYS[component.type] ?? Int8Array)(vm.objects.length(object));
    bytesOf(typed).set(elementBytes(vm, object, typed.byteLength));
    return component.type === BasicType.boolean ? Array.from(typed as Int8Array, Boolean) : typed;
  }
  let copy = copies.get(object);
  if (!copy) {
    copies.set(object, (copy = []));
    for (const element of vm.objects.elements(object)) {
      copy.push(fromJava(bridge, BasicType.object, element, copies));
    }
  }
  return copy;
}
