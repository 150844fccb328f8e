import {
  type Address,
  type Arena,
  arraySize,
  drawHash,
  objectSize,
  type Ref,
} from '@zerospot/arena';
import {
  ArrayField,
  BasicType,
  Global,
  KlassField,
  MirrorField,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { type JavaValue, narrow } from '@zerospot/interpreter';
import { HeapExhausted, javaLang } from '../utilities/java-error.js';
import type { Klass } from './klass.js';
import type { Universe } from './universe.js';

/** HotSpot's limit, which programs can see in the message of an OutOfMemoryError. */
const MAXIMUM_ARRAY_LENGTH = 2 ** 31 - 3;

/** The size in units of an array. Throws what Java throws for a length that none can have. */
export function checkedArraySize(arena: Arena, klass: Address, length: number): number {
  if (length < 0) throw javaLang('NegativeArraySizeException', String(length));
  if (length > MAXIMUM_ARRAY_LENGTH) {
    throw javaLang('OutOfMemoryError', 'Requested array size exceeds VM limit');
  }
  return arraySize(arena.i32[klass + KlassField.elementShift], length);
}

/** The class of an object, if `ref` is one. It may be any number. */
export function klassOfSuspect({ arena, klasses }: Universe, ref: Ref): Klass | undefined {
  const record = arena.i32[ref + ObjectField.klass];
  if (!(record >= arena.metadata.start && record < arena.metadata.top)) return undefined;
  const mirror = arena.i32[record + KlassField.mirror];
  if (mirror < arena.immortal.start || mirror >= arena.immortal.top) return undefined;
  return arena.i32[mirror + ObjectField.first] === record ? klasses.at(record) : undefined;
}

/** Makes, reads and writes Java objects for the runtime. Nothing here starts a collection. */
export class Objects {
  private readonly arena: Arena;
  private readonly i32: Int32Array;
  /** A thread record that runs nothing, for the sake of its TLAB. */
  private readonly allocator: Address;

  constructor(private readonly universe: Universe) {
    this.arena = universe.arena;
    this.i32 = universe.arena.i32;
    this.allocator = universe.arena.malloc.allocate(ThreadField.size);
    this.i32.fill(0, this.allocator, this.allocator + ThreadField.size);
    this.hashState = Math.imul(universe.flags.seed, 0x9e37_79b1) ^ 0x2545_f491 || 1;
  }

  /** The state of the generator of identity hashes. It is never 0. */
  get hashState(): number {
    return this.i32[Global.hashState];
  }

  set hashState(state: number) {
    this.i32[Global.hashState] = state;
  }

  klassOf(object: Ref): Klass {
    return this.universe.klasses.at(this.i32[object + ObjectField.klass]);
  }

  /** The class that a `java.lang.Class` stands for. */
  klassOfMirror(mirror: Ref): Klass {
    return this.universe.klasses.at(this.i32[mirror + MirrorField.klass]);
  }

  /** False for null. */
  isInstance(object: Ref, klass: Klass): boolean {
    return object !== 0 && this.klassOf(object).isSubtypeOf(klass);
  }

  /** A zeroed instance. It neither initialises the class nor runs a constructor. */
  newInstance(klass: Klass): Ref {
    return this.allocate(klass.address, this.i32[klass.address + KlassField.instanceSize]);
  }

  /** An array with elements of the class `component`, which may be primitive. */
  newArray(component: Klass, length: number): Ref {
    const klass = this.universe.klasses.arrayOf(component).address;
    const array = this.allocate(klass, checkedArraySize(this.arena, klass, length));
    this.i32[array + ArrayField.length] = length;
    return array;
  }

  /** JVMS §6.5 multianewarray. */
  newMultiArray(arrayKlass: Klass, lengths: readonly number[]): Ref {
    const negative = lengths.find((length) => length < 0);
    if (negative !== undefined) throw javaLang('NegativeArraySizeException', String(negative));
    const build = ({ component }: Klass, depth: number): Ref => {
      const array = this.newArray(component!, lengths[depth]);
      if (depth + 1 === lengths.length) return array;
      for (let index = 0; index < lengths[depth]; index++) {
        this.setElement(array, index, build(component!, depth + 1));
      }
      return array;
    };
    return build(arrayKlass, 0);
  }

  /** @param component A class, or the name of a boot class. */
  newObjectArray(component: Klass | string, elements: readonly Ref[]): Ref {
    const klass =
      typeof component === 'string' ? this.universe.dictionary.bootClass(component) : component;
    const array = this.newArray(klass, elements.length);
    this.i32.set(elements, array + ArrayField.elements);
    this.arena.dirtyCards(array + ArrayField.elements, elements.length);
    return array;
  }

  newByteArray(bytes: Uint8Array): Ref {
    const array = this.newArray(this.universe.klasses.primitive(BasicType.byte), bytes.length);
    this.arena.u8.set(bytes, (array + ArrayField.elements) * 4);
    return array;
  }

  newIntArray(values: ArrayLike<number>): Ref {
    const array = this.newArray(this.universe.klasses.primitive(BasicType.int), values.length);
    this.i32.set(values, array + ArrayField.elements);
    return array;
  }

  /** A shallow copy, with no lock and no hash. */
  copy(object: Ref): Ref {
    const size = objectSize(this.arena, object);
    const copy = this.allocate(this.i32[object + ObjectField.klass], size);
    this.copyUnits(object + ObjectField.first, copy + ObjectField.first, size - ObjectField.first);
    this.arena.dirtyCards(copy, size);
    return copy;
  }

  /** Copies as `memmove` does, but never tears a unit, or an aligned long, that another thread writes. */
  copyUnits(from: Address, to: Address, count: number): void {
    const { i32, i64 } = this.arena;
    if (!this.universe.isParallel) {
      i32.copyWithin(to, from, from + count);
      return;
    }
    const inPairs = ((from ^ to) & 1) === 0;
    const forwards = to <= from;
    for (let done = 0; done < count;) {
      const edge = forwards ? done : count - done;
      const width = inPairs && ((from + edge) & 1) === 0 && count - done >= 2 ? 2 : 1;
      const at = forwards ? edge : edge - width;
      if (width === 2) i64[(to + at) >> 1] = i64[(from + at) >> 1];
      else i32[to + at] = i32[from + at];
      done += width;
    }
  }

  length(array: Ref): number {
    return this.i32[array + ArrayField.length];
  }

  /** An element of an array of references or ints. The index is not checked. */
  element(array: Ref, index: number): number {
    return this.i32[array + ArrayField.elements + index];
  }

  /** Stores a reference, with neither a bounds check nor a type check. */
  setElement(array: Ref, index: number, value: Ref): void {
    this.arena.storeReference(array + ArrayField.elements + index, value);
  }

  /** A copy of the elements of an array of references or ints. */
  elements(array: Ref): number[] {
    const first = array + ArrayField.elements;
    return Array.from(this.i32.subarray(first, first + this.length(array)));
  }

  /** A view of part of a byte array, valid until the next yield. It checks for null and bounds. */
  bytes(array: Ref, offset: number = 0, length: number = this.length(array) - offset): Uint8Array {
    if (array === 0) throw javaLang('NullPointerException');
    if (offset < 0 || length < 0 || length > this.length(array) - offset) {
      throw javaLang('IndexOutOfBoundsException');
    }
    const start = (array + ArrayField.elements) * 4 + offset;
    return this.arena.u8.subarray(start, start + length);
  }

  /** Reads a field or a stack word. */
  load(address: Address, type: BasicType): JavaValue {
    if (type === BasicType.object || type === BasicType.int) return this.i32[address];
    if (type === BasicType.long) return this.arena.i64[address >> 1];
    if (type === BasicType.double) return this.arena.f64[address >> 1];
    return type === BasicType.float ? this.arena.f32[address] : narrow(type, this.i32[address]);
  }

  /** Writes a field. */
  store(address: Address, type: BasicType, value: JavaValue): void {
    if (type === BasicType.object) this.arena.storeReference(address, value as Ref);
    else if (type === BasicType.long) this.arena.i64[address >> 1] = value as bigint;
    else if (type === BasicType.double) this.arena.f64[address >> 1] = value as number;
    else if (type === BasicType.float) this.arena.f32[address] = value as number;
    else this.i32[address] = narrow(type, value as number);
  }

  /** Only the VM thread draws hashes, so two threads cannot give one object different ones. */
  identityHash(object: Ref): number {
    while (this.i32[object + ObjectField.hash] === 0) drawHash(this.i32, object);
    return this.i32[object + ObjectField.hash];
  }

  private allocate(klass: Address, units: number): Ref {
    const { heap } = this.universe;
    const object = units * 4 > heap.maximumBytes ? 0 : heap.allocate(this.allocator, units);
    if (object === 0) throw new HeapExhausted(units);
    this.i32[object + ObjectField.klass] = klass;
    return object;
  }
}
