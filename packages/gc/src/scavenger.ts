import { type Address, type Arena, objectSize, type Ref } from '@zerospot/arena';
import { ArrayField, Card, KlassField, KlassFlag, ObjectField } from '@zerospot/arena/constants';
import { forEachDirtyRun } from './card-table.js';
import type { ReferenceProcessor, Tracer } from './reference-processor.js';
import type { ImmortalRoots, Roots } from './roots.js';
import { type Generations, moveObject, type OldSpace, type Space } from './spaces.js';

/**
 * The young collection: Cheney's algorithm. What lives in eden goes to a survivor space, and what
 * lives there goes to the old generation, which always has room. The klass word of a copied object
 * holds its new address, negated.
 */
export class Scavenger implements Tracer {
  private readonly i32: Int32Array;
  private readonly old: OldSpace;
  private readonly youngStart: Address;
  private readonly edenEnd: Address;
  private to: Space;
  private toLimit: Address = 0;
  /** The first copies in each space whose fields are yet to be traced. */
  private toScan: Address = 0;
  private oldScan: Address = 0;

  constructor(
    private readonly arena: Arena,
    private readonly generations: Generations,
    private readonly immortal: ImmortalRoots,
    private readonly references: ReferenceProcessor,
  ) {
    this.i32 = arena.i32;
    this.old = generations.old;
    this.youngStart = generations.eden.start;
    this.edenEnd = generations.eden.end;
    this.to = generations.to;
  }

  /** @param survivorUnits How much may stay young. */
  collect(roots: Roots, survivorUnits: number): void {
    const { old } = this;
    const { to } = this.generations;
    this.to = to;
    this.toLimit = Math.min(to.end, to.start + survivorUnits);
    this.toScan = to.start;
    this.oldScan = old.top;

    forEachDirtyRun(this.arena, old.start, old.top, (from, end) => this.scanCards(from, end));
    this.immortal.forEachDirtySlot((slot) => this.trace(slot));
    roots.forEachRoot((ref) => (ref < this.youngStart ? ref : this.evacuate(ref)), false);
    this.drain();
    this.references.process(this);
    roots.sweepWeakRoots?.((ref) => this.survivor(ref), false);
  }

  survivor(object: Ref): Ref {
    if (object < this.youngStart || this.isCopy(object)) return object;
    return Math.max(0, -this.i32[object + ObjectField.klass]);
  }

  trace(slot: Address): void {
    const { i32, youngStart } = this;
    const object = i32[slot];
    if (object < youngStart) return;
    const copy = this.evacuate(object);
    i32[slot] = copy;
    if (slot < youngStart && copy >= youngStart) {
      this.arena.u8[Card.table + (slot >> Card.shift)] = Card.dirty;
    }
  }

  drain(): void {
    const { old, to } = this;
    while (this.toScan < to.top || this.oldScan < old.top) {
      while (this.toScan < to.top) this.toScan += this.scanCopy(this.toScan);
      while (this.oldScan < old.top) this.oldScan += this.scanCopy(this.oldScan);
    }
  }

  /** A slot may be reached twice: an instance can span two runs of cards. */
  private isCopy(object: Ref): boolean {
    return object >= this.to.start && object < this.to.end;
  }

  private evacuate(object: Ref): Ref {
    const { i32, to, old } = this;
    const klass = i32[object + ObjectField.klass];
    if (klass < 0) return -klass;
    if (this.isCopy(object)) return object;
    const size = objectSize(this.arena, object) | 0;
    let copy = to.top;
    if (object < this.edenEnd && size <= this.toLimit - copy) {
      to.top = copy + size;
    } else {
      copy = old.top;
      old.top = copy + size;
      old.recordObject(copy, size);
    }
    moveObject(i32, object, copy, size);
    i32[object + ObjectField.klass] = -copy;
    return copy;
  }

  /** Returns the object's size. */
  private scanCopy(object: Ref): number {
    const { i32 } = this;
    const klass = i32[object + ObjectField.klass];
    const flags = i32[klass + KlassField.flags];
    if (flags & KlassFlag.array) {
      if (flags & KlassFlag.objectArray) {
        const first = object + ArrayField.elements;
        this.traceRange(first, first + i32[object + ArrayField.length]);
      }
      return objectSize(this.arena, object) | 0;
    }
    this.traceFields(object, klass);
    if (flags & KlassFlag.anyReference) this.references.discover(object, flags, this);
    return i32[klass + KlassField.instanceSize];
  }

  private scanCards(from: Address, to: Address): void {
    const { i32 } = this;
    for (let object = this.old.objectAtCard(from); object < to;) {
      const klass = i32[object + ObjectField.klass];
      const flags = i32[klass + KlassField.flags];
      if (flags & KlassFlag.objectArray) {
        const first = object + ArrayField.elements;
        const end = first + i32[object + ArrayField.length];
        this.traceRange(Math.max(first, from), Math.min(end, to));
      } else {
        this.traceFields(object, klass);
      }
      // An old Reference may be dead itself, and so must not be queued: it counts as strong.
      if (flags & KlassFlag.anyReference) {
        this.trace(object + this.references.layout.referent);
        this.trace(object + this.references.layout.discovered);
      }
      object += objectSize(this.arena, object);
    }
  }

  private traceFields(object: Ref, klass: Address): void {
    const { i32 } = this;
    const offsets = i32[klass + KlassField.referenceOffsets];
    const last = offsets + i32[offsets];
    for (let entry = offsets + 1; entry <= last; entry++) this.trace(object + i32[entry]);
  }

  private traceRange(from: Address, to: Address): void {
    for (let slot = from; slot < to; slot++) this.trace(slot);
  }
}
