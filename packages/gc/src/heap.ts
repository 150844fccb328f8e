import type { Address, Arena, Ref, Region } from '@zerospot/arena';
import { Card, Global, ThreadField } from '@zerospot/arena/constants';
import { cleanCards } from './card-table.js';
import { MarkCompact } from './mark-compact.js';
import { type ReferenceLayout, ReferenceProcessor } from './reference-processor.js';
import { ImmortalRoots, type Roots } from './roots.js';
import { newScavenger, type Scavenge } from './scavenger.js';
import { SizePolicy } from './size-policy.js';
import { Generations, type Space } from './spaces.js';

/** For a `Heap`. */
export interface HeapOptions {
  /**
   * How much of the arena's heap region the young generation may grow to: a quarter by default,
   * and at most half. It is working space: the rest of the region is the heap's `maximumBytes`.
   */
  readonly youngBytes?: number;
  /** How full the old generation may get before the first full collection. */
  readonly initialBytes?: number;
  /** Overwrites freed space, so that a stale reference fails at once. */
  readonly poison?: boolean;
}

/** What one collection must achieve. */
export interface CollectionOptions {
  /** Insists on a full collection. The heap also chooses one when the old generation has grown. */
  readonly full?: boolean;
  /** Clears every soft reference whose referent nothing else holds. It implies `full`. */
  readonly clearSoftReferences?: boolean;
  /** The size of the allocation that failed. */
  readonly neededUnits?: number;
  /** The time by which soft references age. */
  readonly nowMillis?: number;
}

/** Sizes are in bytes. */
export interface CollectionResult {
  readonly full: boolean;
  readonly usedBefore: number;
  readonly usedAfter: number;
  readonly capacity: number;
}

/** What a heap knows that is not in its arena. It survives a structured clone. */
export interface HeapState {
  /** The one part of the heap region that holds objects. No card is dirty. */
  readonly objects: Region;
  readonly blockOffsets: Int32Array;
  readonly immortalReferences: Int32Array;
  readonly freeRoots: readonly Address[];
  readonly referenceLayout: ReferenceLayout;
}

/** A thread's buffer starts small, so that thousands fit, doubles at each refill, and halves at each collection. */
const FIRST_TLAB_UNITS = 256;
const LARGEST_TLAB_UNITS = 32 * 1024;

/** Kept for the runtime's small allocations, so that it can build an OutOfMemoryError. */
const RESERVE_UNITS = 32 * 1024;

/** As a klass word or as a reference, it lies outside every arena. */
const POISON = 0x7bad_bee0;

/** HotSpot's SoftRefLRUPolicyMSPerMB: a second for each free MiB. */
const SOFT_MILLIS_PER_FREE_UNIT = 1000 / 2 ** 18;

/**
 * A precise, moving, generational heap. The same calls always give the same addresses.
 *
 * It never holds more than would fit in the old generation alone, so no collection can run out of
 * room: eden shrinks as the old generation fills.
 */
export class Heap {
  /** Set when `allocate` found no room in eden. The owner should collect at its next chance. */
  collectionRequested = false;
  readonly maximumBytes: number;
  private readonly generations: Generations;
  private readonly immortal: ImmortalRoots;
  private readonly references: ReferenceProcessor;
  private readonly policy: SizePolicy;
  private readonly scavenge: Scavenge;
  private markCompact: MarkCompact | undefined;
  private readonly pendingRoot: Address;
  private readonly poison: boolean;
  /** For each thread that has a buffer, the size of its next. */
  private readonly tlabUnits = new Map<Address, number>();

  constructor(
    private readonly arena: Arena,
    { youngBytes, initialBytes = 0, poison = false }: HeapOptions = {},
  ) {
    const { start, end } = arena.heap;
    const youngUnits = Math.min((youngBytes ?? end - start) >> 2, (end - start) >> 1);
    this.generations = new Generations(start, end, youngUnits);
    const { old, eden } = this.generations;
    this.maximumBytes = (old.end - old.start) * 4;
    this.policy = new SizePolicy(old.end - old.start, eden.end - eden.start, initialBytes >> 2);
    this.poison = poison;
    this.immortal = new ImmortalRoots(arena);
    this.pendingRoot = this.newRoot(0);
    this.references = new ReferenceProcessor(arena, this.pendingRoot);
    this.scavenge = newScavenger(arena, this.generations, this.immortal, this.references);
  }

  /** It must be set before the first collection that meets a Reference. */
  get referenceLayout(): ReferenceLayout {
    return this.references.layout;
  }

  set referenceLayout(layout: ReferenceLayout) {
    this.references.layout = layout;
  }

  /** The References that collections have queued, linked by `discovered`. Store 0 to take them. */
  get pendingReferences(): Ref {
    return this.arena.i32[this.pendingRoot];
  }

  set pendingReferences(head: Ref) {
    this.arena.storeReference(this.pendingRoot, head);
  }

  get usedBytes(): number {
    const { i32 } = this.arena;
    let units = this.generations.used;
    for (const thread of this.tlabUnits.keys()) {
      units -= i32[thread + ThreadField.tlabEnd] - i32[thread + ThreadField.tlabTop];
    }
    return units * 4;
  }

  /** How much the heap would hold before it had to collect in full or grow. */
  get committedBytes(): number {
    const units = Math.max(this.policy.oldLimit + this.policy.edenLimit, this.generations.used);
    return Math.min(this.maximumBytes, units * 4);
  }

  /** The parts of the arena's heap region that hold objects, live or dead, and threads' buffers. */
  usedRegions(): Region[] {
    const { old, eden, from } = this.generations;
    return [old, eden, from].map(({ start, top }) => ({ start, end: top }));
  }

  /**
   * Returns an even number of zeroed units, from the thread's buffer if they fit there, or 0 if it
   * is time to collect. The caller writes the klass word, and an array's length, at once.
   */
  tryAllocate(thread: Address, units: number): Ref {
    const { i32 } = this.arena;
    const top = i32[thread + ThreadField.tlabTop];
    if (units <= i32[thread + ThreadField.tlabEnd] - top) {
      i32[thread + ThreadField.tlabTop] = top + units;
      return top;
    }
    const room = this.room - RESERVE_UNITS;
    if (units > room) return 0;
    const { old, eden } = this.generations;
    if (this.policy.isLarge(units)) {
      return old.used + units > this.policy.oldLimit ? 0 : this.allocateOld(units);
    }
    const edenRoom = Math.min(room, this.policy.edenLimit - eden.used);
    if (units > edenRoom) return 0;

    const wanted = this.tlabUnits.get(thread) ?? FIRST_TLAB_UNITS;
    // An OS thread stands still while its buffer is refilled, so there it gets a share of eden.
    const share =
      i32[Global.parallel] &&
      (this.policy.edenLimit / (2 * (this.tlabUnits.size + 1))) & -FIRST_TLAB_UNITS;
    this.tlabUnits.set(thread, Math.min(2 * wanted, Math.max(share, LARGEST_TLAB_UNITS)));
    // An object that would take much of a new buffer leaves the present one in use.
    if (units > wanted >> 2) return eden.allocate(this.arena, units);
    const size = Math.min(wanted, edenRoom);
    const object = eden.allocate(this.arena, size);
    i32[thread + ThreadField.tlabTop] = object + units;
    i32[thread + ThreadField.tlabEnd] = object + size;
    return object;
  }

  /** Like `tryAllocate`, for a caller that cannot collect now. It gives 0 only if the heap is full. */
  allocate(thread: Address, units: number): Ref {
    const object = this.tryAllocate(thread, units);
    if (object !== 0) return object;
    this.collectionRequested = true;
    const reserved = units > RESERVE_UNITS >> 2 ? RESERVE_UNITS : 0;
    return units > this.room - reserved ? 0 : this.allocateOld(units);
  }

  /** Gives up a thread's buffer. It must precede the freeing of the thread's record. */
  retireTlab(thread: Address): void {
    this.arena.i32[thread + ThreadField.tlabTop] = 0;
    this.arena.i32[thread + ThreadField.tlabEnd] = 0;
    this.tlabUnits.delete(thread);
  }

  /** Moves objects. No thread may be running. */
  collect(roots: Roots, options: CollectionOptions = {}): CollectionResult {
    const { clearSoftReferences = false, neededUnits = 0, nowMillis = 0 } = options;
    const { policy, generations } = this;
    const usedBefore = this.usedBytes;
    for (const [thread, units] of [...this.tlabUnits]) {
      this.retireTlab(thread);
      if (units > FIRST_TLAB_UNITS) this.tlabUnits.set(thread, units >> 1);
    }
    policy.makeEdenFit(neededUnits);
    const neededInOld = policy.isLarge(neededUnits) ? neededUnits : 0;
    const full =
      options.full === true ||
      clearSoftReferences ||
      generations.old.used + neededInOld > policy.oldLimit;
    if (full) {
      roots.beforeFullCollection?.();
      this.collectFully(roots, clearSoftReferences);
      policy.afterFullCollection(generations.old.used + neededInOld);
    } else {
      this.collectYoung(roots);
    }
    this.references.setClock(nowMillis);
    this.collectionRequested = false;
    return { full, usedBefore, usedAfter: this.usedBytes, capacity: this.committedBytes };
  }

  /** Declares that a unit of the immortal region holds a reference, stored with its card marked. */
  addImmortalReference(slot: Address): void {
    this.immortal.add(slot);
  }

  /** A bit for each unit of the immortal region that is in use, set where it holds a reference. */
  get immortalReferences(): Int32Array {
    const { start, top } = this.arena.immortal;
    return this.immortal.bits.subarray(0, ((top - start) >> 5) + 1);
  }

  /** Visits each static field that holds a reference, and each root from `newRoot`. */
  forEachImmortalSlot(visit: (slot: Address) => void): void {
    this.immortal.forEachSlot(visit);
  }

  /** Returns the address of a slot that keeps its object alive. Change it by `storeReference`. */
  newRoot(object: Ref): Address {
    const root = this.immortal.allocate();
    this.arena.storeReference(root, object);
    return root;
  }

  /** Gives back a root, whose object may then be collected. */
  freeRoot(root: Address): void {
    this.arena.i32[root] = 0;
    this.immortal.add(root);
    this.immortal.free.push(root);
  }

  /** Call it straight after a full collection. Copy `objects` and the immortal region with it. */
  save(): HeapState {
    const { old, used } = this.generations;
    if (used !== old.used) throw new Error('only a heap with no young objects can be saved');
    return {
      objects: { start: old.start, end: old.top },
      blockOffsets: old.blockOffsets.slice(0, (old.used >> Card.shift) + 1),
      immortalReferences: this.immortalReferences.slice(),
      freeRoots: [...this.immortal.free],
      referenceLayout: this.referenceLayout,
    };
  }

  /** Makes a new heap of any size that can hold them adopt saved objects, at their old addresses. */
  restore(state: HeapState): void {
    const { old } = this.generations;
    if (state.objects.start !== old.start || state.objects.end > old.end - RESERVE_UNITS) {
      throw new RangeError('the saved objects do not fit this heap');
    }
    old.top = state.objects.end;
    old.blockOffsets.set(state.blockOffsets);
    this.immortal.bits.set(state.immortalReferences);
    this.immortal.free.splice(0, Infinity, ...state.freeRoots);
    this.referenceLayout = state.referenceLayout;
    this.policy.afterFullCollection(old.used);
  }

  /** Zeroes all that it has used, so that a new heap can take its place in the arena. */
  wipe(): void {
    const { old, eden, from, to } = this.generations;
    for (const space of [old, eden, from, to]) space.wipe(this.arena);
    cleanCards(this.arena, this.arena.immortal.start, this.arena.heap.end);
  }

  /** In units. */
  private get room(): number {
    return this.maximumBytes / 4 - this.generations.used;
  }

  private allocateOld(units: number): Ref {
    const { old } = this.generations;
    const object = old.allocate(this.arena, units);
    old.recordObject(object, units);
    return object;
  }

  private collectYoung(roots: Roots): void {
    const { generations, policy } = this;
    const { old, eden, from, to } = generations;
    const oldBefore = old.used;
    this.references.softLifetime = Infinity;
    this.scavenge(roots, policy.survivorLimit);
    policy.afterYoungCollection(eden.used, to.used + old.used - oldBefore);
    this.free(eden, eden.start);
    this.free(from, from.start);
    generations.from = to;
    generations.to = from;
  }

  private collectFully(roots: Roots, clearSoftReferences: boolean): void {
    const { generations, references } = this;
    const { old, eden, from } = generations;
    references.softLifetime = clearSoftReferences
      ? -Infinity
      : this.policy.freeAfterFullCollection * SOFT_MILLIS_PER_FREE_UNIT;
    this.markCompact ??= new MarkCompact(this.arena, generations, this.immortal, references);
    this.free(old, this.markCompact.collect(roots));
    this.free(eden, eden.start);
    this.free(from, from.start);
  }

  private free(space: Space, from: Address): void {
    if (this.poison) this.arena.i32.fill(POISON, from, space.top);
    space.shrinkTo(from);
  }
}
