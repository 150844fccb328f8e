import { type Address, type Arena, arraySize, objectSize, type Ref } from '@zerospot/arena';
import { ArrayField, KlassField, ObjectField, ThreadField } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import type { ClassTable } from './class-table.js';
import { JavaException } from './java-exception.js';

const TLAB_UNITS = 128;

const VIEWS = {
  Z: Uint8Array,
  B: Int8Array,
  C: Uint16Array,
  S: Int16Array,
  F: Float32Array,
  J: BigInt64Array,
  D: Float64Array,
};

/** A live view of an array's elements. */
export interface ArrayElements extends Iterable<JavaValue> {
  readonly length: number;
  [index: number]: JavaValue;
}

/** The objects of a Harness. Nothing is collected. */
export class HarnessHeap {
  /** All below this has been handed out. */
  top: Address;
  private readonly stringRoots = new Map<string, Address>();
  private readonly texts = new Map<Ref, string>();

  /** @internal */
  constructor(
    private readonly arena: Arena,
    private readonly classes: ClassTable,
  ) {
    this.top = arena.heap.start;
  }

  /** An object with all fields zero. No constructor runs. */
  newInstance(className: string): Ref {
    const { address } = this.classes.get(className);
    return this.allocate(address, this.arena.i32[address + KlassField.instanceSize]);
  }

  /** An array of a type such as `[I`, with these elements or of this length. */
  newArray(descriptor: string, contents: number | ArrayLike<JavaValue>): Ref {
    const { i32 } = this.arena;
    if (descriptor[0] !== '[') throw new TypeError(`${descriptor} is not an array type`);
    const length = typeof contents === 'number' ? contents : contents.length;
    if (length < 0) throw new JavaException('NegativeArraySizeException', String(length));
    const { address } = this.classes.get(descriptor);
    const array = this.allocate(address, arraySize(i32[address + KlassField.elementShift], length));
    i32[array + ArrayField.length] = length;
    if (typeof contents !== 'number') Object.assign(this.elements(array), contents);
    return array;
  }

  /** A typed array over a Java array's elements. References read as numbers. */
  elements(array: Ref): ArrayElements {
    const { i32, memory } = this.arena;
    const { name } = this.classes.of(array);
    if (name[0] !== '[') throw new TypeError(`${name} is not an array type`);
    const View = VIEWS[name[1] as keyof typeof VIEWS] ?? Int32Array;
    const start = (array + ArrayField.elements) * 4;
    return new View(memory.buffer, start, i32[array + ArrayField.length]);
  }

  /** The text of a string constant. To Java code a string is an object with no methods. */
  textOf(string: Ref): string | undefined {
    return this.texts.get(string);
  }

  /** @internal The address of a root that holds a string constant. */
  stringRoot(text: string): Address {
    let root = this.stringRoots.get(text);
    if (root === undefined) {
      const string = this.newInstance('java/lang/String');
      this.texts.set(string, text);
      this.stringRoots.set(text, (root = this.newRoot(string)));
    }
    return root;
  }

  /** The address of a new root, which holds `object`. */
  newRoot(object: Ref): Address {
    const root = this.arena.immortal.allocate(1);
    this.arena.i32[root] = object;
    return root;
  }

  /** @internal */
  clone(object: Ref): Ref {
    const size = objectSize(this.arena, object);
    const copy = this.allocate(this.arena.i32[object + ObjectField.klass], size);
    this.arena.i32.copyWithin(copy + ObjectField.first, object + ObjectField.first, object + size);
    return copy;
  }

  /** Gives a thread a new allocation buffer, as far as there is room. */
  refillTlab(thread: Address, units: number = TLAB_UNITS): void {
    const { i32, heap } = this.arena;
    i32[thread + ThreadField.tlabTop] = this.top;
    i32[thread + ThreadField.tlabEnd] = this.top = Math.min(this.top + units, heap.end);
  }

  private allocate(klass: Address, units: number): Ref {
    const object = this.top;
    if (units > this.arena.heap.end - object) {
      throw new JavaException('OutOfMemoryError', 'the heap is full, and nothing is collected');
    }
    this.top += units;
    this.arena.i32[object + ObjectField.klass] = klass;
    return object;
  }
}
