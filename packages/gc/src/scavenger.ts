import { type Address, type Arena, objectSize, type Ref } from '@zerospot/arena';
import { ArrayField, Card, KlassField, KlassFlag, ObjectField } from '@zerospot/arena/constants';
import { forEachDirtyRun } from './card-table.js';
import type { ReferenceProcessor, Tracer } from './reference-processor.js';
import type { ImmortalRoots, Roots } from './roots.js';
import { type Generations, moveObject } from './spaces.js';

/** @param survivorUnits How much may stay young. */
export type Scavenge = (roots: Roots, survivorUnits: number) => void;

/**
 * The young collection: Cheney's algorithm. What lives in eden goes to a survivor space, and what
 * lives there goes to the old generation, which always has room. The klass word of a copied object
 * holds its new address, negated.
 *
 * It is a closure because V8 then compiles the arena's address and length in as constants.
 */
export function newScavenger(
  arena: Arena,
  generations: Generations,
  immortal: ImmortalRoots,
  references: ReferenceProcessor,
): Scavenge {
  const { i32, u8 } = arena;
  const { old } = generations;
  const { start: youngStart, end: edenEnd } = generations.eden;
  /** The survivor space that is being filled, and the first copies that are yet to be scanned. */
  const cursor = { toStart: 0, toTop: 0, toLimit: 0, toScan: 0, oldScan: 0 };

  /** A slot may be reached twice: an instance can span two runs of cards. */
  const isCopy = (object: Ref): boolean => object >= cursor.toStart && object < cursor.toLimit;

  const promote = (size: number): Ref => {
    const copy = old.top;
    old.top = copy + size;
    old.recordObject(copy, size);
    return copy;
  };

  const evacuate = (object: Ref): Ref => {
    const klass = i32[object + ObjectField.klass];
    if (klass < 0) return -klass;
    if (isCopy(object)) return object;
    const size = sizeOf(object, klass);
    let copy = cursor.toTop;
    if (object < edenEnd && size <= cursor.toLimit - copy) cursor.toTop = copy + size;
    else copy = promote(size);
    moveObject(i32, object, copy, size);
    i32[object + ObjectField.klass] = -copy;
    return copy;
  };

  const sizeOf = (object: Ref, klass: Address): number =>
    i32[klass + KlassField.flags] & KlassFlag.array
      ? objectSize(arena, object) | 0
      : i32[klass + KlassField.instanceSize];

  const trace = (slot: Address): void => {
    const object = i32[slot];
    if (object < youngStart) return;
    const copy = evacuate(object);
    i32[slot] = copy;
    if (slot < youngStart && copy >= youngStart) u8[Card.table + (slot >> Card.shift)] = Card.dirty;
  };

  const traceFields = (object: Ref, klass: Address): void => {
    const offsets = i32[klass + KlassField.referenceOffsets];
    const last = offsets + i32[offsets];
    for (let entry = offsets + 1; entry <= last; entry++) trace(object + i32[entry]);
  };

  /** Only those elements that lie between two addresses. */
  const traceElements = (array: Ref, from: Address, to: Address): void => {
    const first = array + ArrayField.elements;
    const end = Math.min(first + i32[array + ArrayField.length], to);
    for (let slot = Math.max(first, from); slot < end; slot++) trace(slot);
  };

  /** Returns `to`, where the next scan begins. */
  const scanCopies = (from: Ref, to: Address): Address => {
    for (let object = from; object < to;) {
      const klass = i32[object + ObjectField.klass];
      const flags = i32[klass + KlassField.flags];
      if (flags & KlassFlag.objectArray) traceElements(object, from, to);
      else traceFields(object, klass);
      if (flags & KlassFlag.anyReference) references.discover(object, flags, tracer);
      object += sizeOf(object, klass);
    }
    return to;
  };

  const scanCards = (from: Address, to: Address): void => {
    for (let object = old.objectAtCard(from); object < to;) {
      const klass = i32[object + ObjectField.klass];
      const flags = i32[klass + KlassField.flags];
      if (flags & KlassFlag.objectArray) traceElements(object, from, to);
      else traceFields(object, klass);
      // An old Reference may be dead itself, and so must not be queued: it counts as strong.
      if (flags & KlassFlag.anyReference) {
        trace(object + references.layout.referent);
        trace(object + references.layout.discovered);
      }
      object += sizeOf(object, klass);
    }
  };

  const drain = (): void => {
    while (cursor.toScan < cursor.toTop || cursor.oldScan < old.top) {
      cursor.toScan = scanCopies(cursor.toScan, cursor.toTop);
      cursor.oldScan = scanCopies(cursor.oldScan, old.top);
    }
  };

  const survivor = (object: Ref): Ref =>
    object < youngStart || isCopy(object) ? object : Math.max(0, -i32[object + ObjectField.klass]);

  const tracer: Tracer = { survivor, trace, drain };

  return (roots, survivorUnits) => {
    const { to } = generations;
    cursor.toStart = cursor.toTop = cursor.toScan = to.start;
    cursor.toLimit = Math.min(to.end, to.start + survivorUnits);
    cursor.oldScan = old.top;

    forEachDirtyRun(arena, old.start, old.top, scanCards);
    immortal.forEachDirtySlot(trace);
    roots.forEachRoot((ref) => (ref < youngStart ? ref : evacuate(ref)), false);
    drain();
    references.process(tracer);
    roots.sweepWeakRoots?.(survivor, false);
    to.top = cursor.toTop;
  };
}
