import type { Address, Ref } from '@zerospot/arena';
import { ArrayField, KlassField, ObjectField } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  checkedArraySize,
  CollectionStatistics,
  type Klass,
  klassOfSuspect,
  type Vm,
} from '@zerospot/runtime';
import { type HarnessClasses, withErrors } from './classes.js';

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

/**
 * Makes and reads the objects of a Harness. Those made here lie in the immortal region, so that
 * their references stay good until `reset`.
 */
export class HarnessHeap {
  /** Each result that lay in the collected heap, and how many collections had come before it. */
  private readonly results = new Map<Ref, number>();
  private readonly roots: Address[] = [];

  /** @internal */
  constructor(
    private readonly vm: Vm,
    private readonly classes: HarnessClasses,
  ) {}

  /** How often the heap has been collected. Each time, the objects that Java made may move. */
  get collections(): number {
    return this.vm.attachment(CollectionStatistics).full.count;
  }

  /** An object with all fields zero. No constructor runs. */
  newInstance(className: string): Ref {
    const { arena, heap } = this.vm;
    const { i32 } = arena;
    const { address } = this.classes.get(className);
    const object = this.allocate(address, i32[address + KlassField.instanceSize]);
    const offsets = i32[address + KlassField.referenceOffsets];
    for (let index = 1; index <= i32[offsets]; index++) {
      heap.addImmortalReference(object + i32[offsets + index]);
    }
    return object;
  }

  /** An array of a type such as `[I`, with these elements or of this length. */
  newArray(descriptor: string, contents: number | ArrayLike<JavaValue>): Ref {
    const { arena, heap } = this.vm;
    if (descriptor[0] !== '[') throw new TypeError(`${descriptor} is not an array type`);
    const length = typeof contents === 'number' ? contents : contents.length;
    const { address, component } = this.classes.get(descriptor);
    const units = withErrors(() => checkedArraySize(arena, address, length));
    const array = this.allocate(address, units);
    arena.i32[array + ArrayField.length] = length;
    for (let index = component!.isPrimitive ? length : 0; index < length; index++) {
      heap.addImmortalReference(array + ArrayField.elements + index);
    }
    if (typeof contents !== 'number')
      (this.elements(array) as Int32Array).set(contents as ArrayLike<number>);
    return array;
  }

  /** A typed array over a Java array's elements. References read as numbers. */
  elements(array: Ref): ArrayElements {
    const { i32, memory } = this.vm.arena;
    const name = this.classOf(array)?.name ?? `the number ${array}`;
    if (name[0] !== '[') throw new TypeError(`${name} is not an array type`);
    const View = VIEWS[name[1] as keyof typeof VIEWS] ?? Int32Array;
    const start = (array + ArrayField.elements) * 4;
    return new View(memory.buffer, start, i32[array + ArrayField.length]);
  }

  /** The text of a string constant. To Java code a string is an object with no methods. */
  textOf(string: Ref): string | undefined {
    const { library, strings } = this.vm;
    const isString = this.classOf(string)?.name === 'java/lang/String';
    return isString && library.stringValue.get(this.vm, string) ? strings.read(string) : undefined;
  }

  /** The address of a new root, which keeps `object` alive: `arena.i32[root]` follows it as it moves. */
  newRoot(object: Ref): Address {
    const root = this.vm.heap.newRoot(object);
    this.roots.push(root);
    return root;
  }

  /** @internal */
  noteResult(object: Ref): void {
    if (object >= this.vm.arena.heap.start) this.results.set(object, this.collections);
  }

  /** @internal Undefined if the number is no reference. */
  classOf(object: Ref): Klass | undefined {
    if ((this.results.get(object) ?? Infinity) < this.collections && !this.isInRoot(object)) {
      throw new RangeError(`the result ${object} has been through a collection: keep it in a root`);
    }
    return klassOfSuspect(this.vm, object);
  }

  /** A survivor may have stayed where it was, or have come to where another result lay. */
  private isInRoot(object: Ref): boolean {
    return this.roots.some((root) => this.vm.arena.i32[root] === object);
  }

  private allocate(klass: Address, units: number): Ref {
    const { i32, immortal } = this.vm.arena;
    const object = immortal.allocate(units);
    i32[object + ObjectField.klass] = klass;
    return object;
  }
}
