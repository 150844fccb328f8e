import { Arena, arraySize, newKlassRecord, objectSize } from '@zerospot/arena';
import {
  ArrayField,
  BasicType,
  KlassFlag,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { expect } from 'vitest';
import { type CollectionOptions, Heap, type HeapOptions } from '../src/index.js';

export type ReferenceKind = 'soft' | 'weak' | 'final' | 'phantom';
export type Kind = 'node' | 'array' | 'ints' | ReferenceKind;

/** An object as the model sees it. Its id is kept in the hash word. */
export interface Model {
  id: number;
  kind: Kind;
  length: number;
  fields: (Model | undefined)[];
  referent?: Model;
}

export const layout = { referent: 3, discovered: 4, next: 5, softTimestamp: 8 };
const NODE_FIELDS = [3, 5, 200];
const REFERENCE_FIELD = 6;

/** A heap beside a model of its object graph. */
export class World {
  readonly arena;
  readonly heap;
  readonly klasses;
  readonly threads;
  /** Roots 0 to 3 are `forEachRoot`'s; the rest are `newRoot`'s and a static field. */
  readonly roots: (Model | undefined)[] = Array.from({ length: 8 });
  readonly slots;
  readonly stack = [0, 0, 0, 0];
  /** Weak roots, to every object that the heap still has. */
  readonly addresses = new Map<Model, number>();
  private nextId = 1;

  constructor(heapBytes = 2 << 20, options: HeapOptions = { youngBytes: 1 << 17, poison: true }) {
    const arena = (this.arena = new Arena({ heap: heapBytes }));
    const heap = (this.heap = new Heap(arena, options));
    heap.referenceLayout = { ...layout, softClock: arena.immortal.allocate(2) };
    const instance = (instanceSize, referenceOffsets, flags = 0) =>
      newKlassRecord(arena, { selector: 2, instanceSize, referenceOffsets, flags });
    const array = (type) => newKlassRecord(arena, { selector: 2, element: { type, klass: 0 } });
    const reference = (flag) => instance(10, [layout.next, REFERENCE_FIELD], flag);
    this.klasses = {
      node: instance(202, NODE_FIELDS),
      array: array(BasicType.object),
      ints: array(BasicType.int),
      soft: reference(KlassFlag.softReference),
      weak: reference(KlassFlag.weakReference),
      final: reference(KlassFlag.finalReference),
      phantom: reference(KlassFlag.phantomReference),
    };
    this.threads = [0, 1].map(() => arena.malloc.allocate(ThreadField.size));
    const staticField = arena.immortal.allocate(300) + 299;
    heap.addImmortalReference(staticField);
    this.slots = [heap.newRoot(0), heap.newRoot(0), heap.newRoot(0), staticField];
  }

  addressOf(object?: Model) {
    return object ? this.addresses.get(object)! : 0;
  }

  setRoot(index: number, object?: Model) {
    this.roots[index] = object;
    if (index < 4) this.stack[index] = this.addressOf(object);
    else this.arena.storeReference(this.slots[index - 4], this.addressOf(object));
  }

  setField(holder: Model, index: number, object?: Model) {
    holder.fields[index] = object;
    this.arena.storeReference(this.fieldAddress(holder, index), this.addressOf(object));
  }

  setReferent(reference: Model, object: Model) {
    reference.referent = object;
    this.arena.storeReference(this.addressOf(reference) + layout.referent, this.addressOf(object));
  }

  /** Gives undefined if it is time to collect. */
  create(kind: Kind, length = 0, way: 'tryAllocate' | 'allocate' = 'tryAllocate', thread = 0) {
    const { i32 } = this.arena;
    const isArray = kind === 'array' || kind === 'ints';
    const units = isArray ? arraySize(2, length) : kind === 'node' ? 202 : 10;
    const address = this.heap[way](this.threads[thread], units);
    if (address === 0) return undefined;
    if (i32.subarray(address, address + units).some((unit) => unit !== 0)) {
      expect.fail('a new object is not zeroed');
    }
    const count = { node: 3, array: length, ints: 0 }[kind] ?? 1;
    const object: Model = { id: this.nextId++, kind, length, fields: new Array(count) };
    i32[address] = this.klasses[kind];
    i32[address + ObjectField.hash] = object.id;
    if (isArray) i32[address + ArrayField.length] = length;
    // Ints that look like a reference must be left alone.
    if (kind === 'ints') i32.fill(this.decoy, address + 4, address + 4 + length);
    this.addresses.set(object, address);
    return object;
  }

  collect(options?: CollectionOptions) {
    return this.heap.collect(
      {
        forEachRoot: (visit) => this.stack.forEach((ref, at) => (this.stack[at] = visit(ref))),
        sweepWeakRoots: (forward) => {
          for (const [object, address] of this.addresses) {
            if (forward(address) === 0) this.addresses.delete(object);
            else this.addresses.set(object, forward(address));
          }
        },
      },
      options,
    );
  }

  /** Does what the Reference Handler does. */
  takePending() {
    const { i32 } = this.arena;
    const byAddress = new Map([...this.addresses].map(([object, address]) => [address, object]));
    const taken: Model[] = [];
    for (let address = this.heap.pendingReferences; address !== 0;) {
      taken.push(byAddress.get(address)!);
      const link = address + layout.discovered;
      address = i32[link];
      i32[link] = 0;
    }
    this.heap.pendingReferences = 0;
    return taken;
  }

  reachable(followsReferent: (reference: Model) => boolean = () => false) {
    const found = new Set(this.roots.filter((root) => root !== undefined));
    for (const object of found) {
      object.fields.forEach((field) => field && found.add(field));
      if (object.referent && followsReferent(object)) found.add(object.referent);
    }
    return found;
  }

  /** Checks that the heap holds the model's graph, and returns its size in bytes. */
  check() {
    const { i32 } = this.arena;
    const wrong: string[] = [];
    const same = (actual, wanted, what) => {
      if (actual !== wanted) wrong.push(`${what}: ${actual}, not ${wanted}`);
    };
    this.roots.forEach((root, at) =>
      same(at < 4 ? this.stack[at] : i32[this.slots[at - 4]], this.addressOf(root), `root ${at}`),
    );
    let bytes = 0;
    for (const object of this.reachable(() => true)) {
      const { id, kind, fields, length } = object;
      const address = this.addressOf(object);
      same(i32[address], this.klasses[kind], `klass of ${id}`);
      same(i32[address + ObjectField.hash], id, `hash of ${id}`);
      fields.forEach((field, at) =>
        same(i32[this.fieldAddress(object, at)], this.addressOf(field), `field ${at} of ${id}`),
      );
      if (kind === 'ints' && length > 0)
        same(i32[address + 3 + length], this.decoy, `end of ${id}`);
      if (isReference(kind)) {
        same(i32[address + layout.referent], this.addressOf(object.referent), `referent of ${id}`);
      }
      bytes += 4 * objectSize(this.arena, address);
    }
    expect(wrong).toEqual([]);
    return bytes;
  }

  private get decoy() {
    return this.arena.heap.end - 1000;
  }

  private fieldAddress(object: Model, index: number) {
    const { kind } = object;
    const offset = { node: NODE_FIELDS[index], array: 4 + index }[kind] ?? REFERENCE_FIELD;
    return this.addressOf(object) + offset;
  }
}

export const isReference = (kind: Kind) => !['node', 'array', 'ints'].includes(kind);
