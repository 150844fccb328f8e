import { type Address, type Arena, objectSize, type Ref } from '@zerospot/arena';
import { ArrayField, KlassField, KlassFlag, ObjectField } from '@zerospot/arena/constants';
import { cleanCards } from './card-table.js';
import { MarkBitmap } from './mark-bitmap.js';
import type { ReferenceProcessor, Tracer } from './reference-processor.js';
import type { CollectibleClasses, ImmortalRoots, Roots, SuspendedStacks } from './roots.js';
import { type Generations, moveObject, type Space } from './spaces.js';

/** The full collection: it marks, then slides all that lives to the start of the old generation. */
export class MarkCompact implements Tracer {
  private readonly i32: Int32Array;
  private readonly heapStart: Address;
  private readonly bitmap: MarkBitmap;
  /** Marked objects whose fields are yet to be traced. */
  private stack = new Int32Array(4096);
  private depth = 0;
  /** Nothing below this moves. */
  private denseEnd: Address = 0;
  private classes: CollectibleClasses | undefined = undefined;
  private stacks: SuspendedStacks | undefined = undefined;
  private readonly markRoot = (object: Ref): Ref => {
    this.mark(object);
    return object;
  };

  constructor(
    private readonly arena: Arena,
    private readonly generations: Generations,
    private readonly immortal: ImmortalRoots,
    private readonly references: ReferenceProcessor,
  ) {
    this.i32 = arena.i32;
    this.heapStart = arena.heap.start;
    this.bitmap = new MarkBitmap(arena.heap);
  }

  /** Returns the new top of the old generation. The caller frees what lies above it. */
  collect(roots: Roots): Address {
    const { arena, bitmap, immortal } = this;
    const { old, eden, from } = this.generations;
    this.classes = roots.classes;
    this.stacks = roots.stacks;
    this.classes?.begin((slot) => immortal.remove(slot));
    immortal.forEachSlot((slot) => this.trace(slot));
    roots.forEachRoot(this.markRoot, true);
    this.drain();
    this.references.process(this);
    this.stacks?.sweep();
    this.classes?.unload();

    this.denseEnd = bitmap.densePrefixEnd(old);
    const spaces = [old, eden, from];
    const top = spaces.reduce((next, space) => bitmap.plan(space, next), old.start);
    immortal.forEachSlot((slot) => this.adjust(slot));
    roots.forEachRoot((ref) => this.forward(ref), true);
    this.stacks?.adjust((ref) => this.forward(ref));
    for (const space of spaces) this.compact(space);
    roots.sweepWeakRoots?.((ref) => this.forward(this.survivor(ref)), true);

    for (const space of spaces) bitmap.clear(space);
    cleanCards(arena, arena.immortal.start, arena.immortal.top);
    cleanCards(arena, old.start, old.top);
    return top;
  }

  survivor(object: Ref): Ref {
    if (object >= this.heapStart) return this.bitmap.isMarked(object) ? object : 0;
    return object !== 0 && this.classes?.isAlive(object) === false ? 0 : object;
  }

  trace(slot: Address): void {
    this.mark(this.i32[slot]);
  }

  drain(): void {
    for (;;) {
      while (this.depth > 0) this.scan(this.stack[--this.depth]);
      const slots = this.classes?.takeReachedSlots();
      if (slots === undefined) return;
      for (const slot of slots) {
        this.immortal.add(slot);
        this.trace(slot);
      }
    }
  }

  private mark(object: Ref): void {
    if (object < this.heapStart) return object === 0 ? undefined : this.classes?.reach(object);
    if (this.bitmap.isMarked(object)) return;
    this.bitmap.mark(object, objectSize(this.arena, object) | 0);
    if (this.depth === this.stack.length) {
      const larger = new Int32Array(2 * this.depth);
      larger.set(this.stack);
      this.stack = larger;
    }
    this.stack[this.depth++] = object;
  }

  /** The runtime's `Reachability` must follow the same references. */
  private scan(object: Ref): void {
    const { i32 } = this;
    const klass = i32[object + ObjectField.klass];
    const flags = i32[klass + KlassField.flags];
    if (flags & (KlassFlag.collectible | KlassFlag.classLoader)) this.classes?.reach(object);
    if (flags & KlassFlag.stackChunk) this.stacks?.trace(object, this.markRoot);
    if (flags & KlassFlag.objectArray) {
      const first = object + ArrayField.elements;
      const end = first + i32[object + ArrayField.length];
      for (let slot = first; slot < end; slot++) this.trace(slot);
      return;
    }
    const offsets = i32[klass + KlassField.referenceOffsets];
    for (let entry = offsets + i32[offsets]; entry > offsets; entry--) {
      this.trace(object + i32[entry]);
    }
    if (flags & KlassFlag.anyReference) this.references.discover(object, flags, this);
  }

  private forward(object: Ref): Ref {
    return object < this.denseEnd ? object : this.bitmap.destinationOf(object);
  }

  private adjust(slot: Address): void {
    this.i32[slot] = this.forward(this.i32[slot]);
  }

  private compact({ start, top }: Space): void {
    let object = this.bitmap.nextMarked(start, top);
    while (object < top) object = this.bitmap.nextMarked(object + this.relocate(object), top);
  }

  /** Updates an object's references, moves it, and returns its size. */
  private relocate(object: Ref): number {
    const { i32 } = this;
    const klass = i32[object + ObjectField.klass];
    const flags = i32[klass + KlassField.flags];
    if (flags & KlassFlag.objectArray) {
      const first = object + ArrayField.elements;
      const end = first + i32[object + ArrayField.length];
      for (let slot = first; slot < end; slot++) this.adjust(slot);
    }
    const offsets = i32[klass + KlassField.referenceOffsets];
    for (let entry = offsets + i32[offsets]; entry > offsets; entry--) {
      this.adjust(object + i32[entry]);
    }
    if (flags & KlassFlag.anyReference) {
      this.adjust(object + this.references.layout.referent);
      this.adjust(object + this.references.layout.discovered);
    }

    const size = objectSize(this.arena, object) | 0;
    const destination = this.forward(object);
    if (destination !== object) {
      moveObject(i32, object, destination, size);
      this.generations.old.recordObject(destination, size);
    }
    return size;
  }
}
