import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { basicTypeOf, type JavaValue } from '@zerospot/interpreter';
import {
  allocateOrCollect,
  box,
  type Handle,
  JavaCalls,
  type JavaThread,
  type Klass,
  type Routine,
} from '@zerospot/runtime';
import type { JavaCallback } from './api.js';
import { ArrayCopy, bytesOf, elementBytes } from './array-copy.js';
import type { Bridge } from './bridge.js';
import { describe, type Fit, fit } from './fitting.js';
import type { JavaType } from './java-type.js';
import { Mistake } from './mistake.js';
import { ClassReference } from './references.js';
import { Root } from './roots.js';
import { TYPED_ARRAYS } from './value-types.js';

const ADD_ALL = [
  'java/util/Collections',
  'addAll',
  '(Ljava/util/Collection;[Ljava/lang/Object;)Z',
] as const;
const PUT = [
  'java/util/Map',
  'put',
  '(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;',
] as const;

/** A converted value as a field or a native's result takes it: valid until the next yield. */
export function rawValue(value: JavaValue | Handle): JavaValue {
  return typeof value === 'object' ? value.ref : value;
}

/** Converts the captured values of one call. */
export class ToJava {
  /** The Java array that was made for each typed array. */
  private readonly twins: [ArrayCopy, Handle][] = [];

  constructor(
    private readonly bridge: Bridge,
    private readonly thread: JavaThread,
  ) {}

  /** Converts a value to the type `target`. A reference comes in a Handle. */
  *convert(value: unknown, target: JavaType, isInCollection = false): Routine<JavaValue | Handle> {
    const { bridge, thread } = this;
    const { vm } = thread;
    const { klass, parts } = this.fit(value, target, isInCollection);
    if (klass.isPrimitive) return toPrimitive(value, klass.type);
    if (value === null || value === undefined) return thread.handle(0);
    if (value instanceof Root) return thread.handle(value.object);
    if (value instanceof ClassReference) {
      return thread.handle((yield* bridge.classOf(thread, value)).mirror);
    }
    if (typeof value === 'function') {
      return yield* bridge.callbacks.implement(thread, klass, value as JavaCallback);
    }
    if (value instanceof ArrayCopy) {
      const twin = this.newArray(klass.component!, value.length, value.original);
      this.twins.push([value, twin]);
      return twin;
    }
    if (value instanceof Map) return yield* this.toMap(value, klass, parts!);
    if (parts) {
      const values = Array.isArray(value) ? value : [...(value as Set<unknown>)];
      const array = yield* this.toArray(values, parts[0], !klass.isArray);
      if (klass.isArray) return array;
      const collection = yield* JavaCalls.construct(thread, klass, '()V');
      yield* JavaCalls.callStatic(thread, ...ADD_ALL, [collection, array]);
      return collection;
    }
    if (klass.name === 'java/lang/String') {
      return thread.handle(allocateOrCollect(vm, () => vm.strings.create(value as string)));
    }
    const { descriptor } = klass.findField('value')!;
    const type = basicTypeOf(descriptor);
    const primitive = toPrimitive(value, type);
    // Only the boxes of small values are shared (JLS §5.1.7), and a call costs far more than a box.
    if (Math.abs(Number(primitive)) > 128 && klass.isInitialized) {
      return thread.handle(allocateOrCollect(vm, () => box(vm, type, primitive)));
    }
    const valueOf = `(${descriptor})${klass.descriptor}`;
    return thread.handle(
      yield* JavaCalls.callStatic(thread, klass, 'valueOf', valueOf, [primitive]),
    );
  }

  /** Gives each typed array what Java has written to its twin. */
  copyBack(): void {
    for (const [copy, twin] of this.twins) copy.copyBackFromJava(this.thread.vm, twin.ref);
  }

  private fit(value: unknown, target: JavaType, isInCollection: boolean): Fit {
    const found = fit(this.thread.vm, value, target, isInCollection);
    if (found) return found;
    throw new Mistake(`Cannot convert ${describe(value)} to ${target.klass.externalName}`);
  }

  private newArray(component: Klass, length: number, bytes?: Uint8Array): Handle {
    const { vm } = this.thread;
    const array = allocateOrCollect(vm, () => vm.objects.newArray(component, length));
    if (bytes) elementBytes(vm, array, bytes.length).set(bytes);
    return this.thread.handle(array);
  }

  private *toArray(
    values: readonly unknown[],
    component: JavaType,
    isInCollection: boolean,
  ): Routine<Handle> {
    const { thread } = this;
    const { klass } = component;
    if (klass.isPrimitive) return this.newArray(klass, values.length, this.pack(values, component));
    const array = this.newArray(klass, values.length);
    for (const [index, value] of values.entries()) {
      const release = this.markHandles();
      const element = yield* this.convert(value, component, isInCollection);
      thread.vm.objects.setElement(array.ref, index, rawValue(element) as Ref);
      release();
    }
    return array;
  }

  private *toMap(
    entries: Map<unknown, unknown>,
    klass: Klass,
    [keyType, valueType]: readonly JavaType[],
  ): Routine<Handle> {
    const map = yield* JavaCalls.construct(this.thread, klass, '()V');
    for (const [key, value] of entries) {
      const release = this.markHandles();
      const javaKey = yield* this.convert(key, keyType, true);
      const javaValue = yield* this.convert(value, valueType, true);
      yield* JavaCalls.callVirtual(this.thread, ...PUT, [map, javaKey, javaValue]);
      release();
    }
    return map;
  }

  /** Gives a function that drops the handles made from now on, unless a twin is among them. */
  private markHandles(): () => void {
    const { thread, twins } = this;
    const [mark, count] = [thread.handleMark, twins.length];
    return () => twins.length === count && thread.releaseHandles(mark);
  }

  private pack(values: readonly unknown[], component: JavaType): Uint8Array {
    const { type } = component.klass;
    const packed = new (TYPED_ARRAYS[type] ?? Int8Array)(values.length);
    for (const [index, value] of values.entries()) {
      this.fit(value, component, false);
      packed[index] = toPrimitive(value, type);
    }
    return bytesOf(packed);
  }
}

function toPrimitive(value: unknown, type: BasicType): JavaValue {
  if (type === BasicType.char) return (value as string).charCodeAt(0);
  return type === BasicType.long ? BigInt(value as number | bigint) : Number(value);
}
