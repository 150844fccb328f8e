import type { Ref } from '@zerospot/arena';
import { ArrayField, BasicType } from '@zerospot/arena/constants';
import { basicTypeOf, type JavaValue } from '@zerospot/interpreter';
import {
  allocateOrCollect,
  type Handle,
  JavaCalls,
  type JavaThread,
  type Klass,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import type { JavaCallback, PrimitiveArray } from './api.js';
import type { Bridge } from './bridge.js';
import { describe, fit } from './fitting.js';
import { ClassReference, ObjectReference } from './references.js';
import { TYPED_ARRAYS } from './value-types.js';

/** Converts a value to the type `target`. A reference comes in a Handle. */
export function* toJava(
  bridge: Bridge,
  thread: JavaThread,
  value: unknown,
  target: Klass,
): Routine<JavaValue | Handle> {
  const { vm } = thread;
  const type = fit(bridge, value, target)?.type;
  if (!type) throw new TypeError(`Cannot convert ${describe(value)} to ${target.externalName}`);

  if (type.isPrimitive) return toPrimitive(value, type.type);
  if (value === null || value === undefined) return thread.handle(0);
  if (value instanceof ObjectReference) return thread.handle(bridge.objectOf(value));
  if (value instanceof ClassReference) {
    return thread.handle((yield* bridge.classOf(thread, value)).mirror);
  }
  if (typeof value === 'function') {
    return yield* bridge.callbacks.implement(thread, type, value as JavaCallback);
  }
  if (type.component) {
    return yield* toArray(bridge, thread, value as unknown[] | PrimitiveArray, type.component);
  }
  if (type.name === 'java/lang/String') {
    return thread.handle(allocateOrCollect(vm, () => vm.strings.create(value as string)));
  }
  const { descriptor } = type.findField('value')!;
  const valueOf = `(${descriptor})${type.descriptor}`;
  const primitive = toPrimitive(value, basicTypeOf(descriptor));
  return thread.handle(yield* JavaCalls.callStatic(thread, type, 'valueOf', valueOf, [primitive]));
}

/** A converted value as a field or a native's result takes it: valid until the next yield. */
export function rawValue(value: JavaValue | Handle): JavaValue {
  return typeof value === 'object' ? value.ref : value;
}

/** The bytes of a typed array. */
export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** A view of the start of a primitive array's elements, valid until the next yield. */
export function elementBytes(vm: Vm, array: Ref, byteLength: number): Uint8Array {
  const start = (array + ArrayField.elements) * 4;
  return vm.arena.u8.subarray(start, start + byteLength);
}

function toPrimitive(value: unknown, type: BasicType): JavaValue {
  if (type === BasicType.char) return (value as string).charCodeAt(0);
  return type === BasicType.long ? BigInt(value as number | bigint) : Number(value);
}

function* toArray(
  bridge: Bridge,
  thread: JavaThread,
  values: readonly unknown[] | PrimitiveArray,
  component: Klass,
): Routine<Handle> {
  const { vm } = thread;
  const allocate = (): Ref => vm.objects.newArray(component, values.length);
  const array = thread.handle(allocateOrCollect(vm, allocate));
  if (component.isPrimitive) {
    const bytes = bytesOf(ArrayBuffer.isView(values) ? values : pack(values, component.type));
    elementBytes(vm, array.ref, bytes.length).set(bytes);
    return array;
  }
  const mark = thread.handleMark;
  for (let index = 0; index < values.length; index++) {
    const element = yield* toJava(bridge, thread, values[index], component);
    vm.objects.setElement(array.ref, index, rawValue(element) as Ref);
    thread.releaseHandles(mark);
  }
  return array;
}

function pack(values: readonly unknown[], type: BasicType): PrimitiveArray {
  const packed = new (TYPED_ARRAYS[type] ?? Int8Array)(values.length);
  values.forEach((value, index) => (packed[index] = toPrimitive(value, type)));
  return packed;
}
