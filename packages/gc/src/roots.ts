import type { Address, Arena, Ref } from '@zerospot/arena';
import { forEachDirtyRun } from './card-table.js';

/** The references that lie outside the heap and the immortal region. */
export interface Roots {
  /**
   * Replaces each strong reference, null or not, by what `visit` returns. A full collection calls it
   * twice. A young one need not see a reference that two collections have seen: its object is old.
   */
  forEachRoot(visit: (ref: Ref) => Ref, isFull: boolean): void;
  /** Called as a full collection begins, when roots may still be freed. */
  beforeFullCollection?(): void;
  /** Updates references that keep nothing alive; `forward` gives 0 for an object that has died. */
  sweepWeakRoots?(forward: (ref: Ref) => Ref, isFull: boolean): void;
  readonly classes?: CollectibleClasses;
  readonly stacks?: SuspendedStacks;
}

/**
 * The stacks that belong to objects with `KlassFlag.stackChunk`, for a full collection. A young one
 * must be given those that it needs among the roots.
 */
export interface SuspendedStacks {
  /** Visits the references on the stack of a live object. */
  trace(chunk: Ref, visit: (ref: Ref) => Ref): void;
  /** Frees the stacks that were not traced. No object has moved yet, and no class is unloaded. */
  sweep(): void;
  /** Replaces each reference on the others. */
  adjust(forward: (ref: Ref) => Ref): void;
}

/**
 * The classes that a full collection may find dead. Their slots in the immortal region keep nothing
 * alive until the classes are reached. To a young collection those are roots like any other.
 */
export interface CollectibleClasses {
  /** Begins a collection, with none reached, and visits all their slots. */
  begin(visit: (slot: Address) => void): void;
  /** Notes a live mirror, or a live instance of a class that is `collectible` or a `classLoader`. */
  reach(object: Ref): void;
  /** The slots of classes that have been reached, each given once. Undefined if no more have. */
  takeReachedSlots(): readonly Address[] | undefined;
  /** Whether the class of a mirror has been reached. */
  isAlive(mirror: Ref): boolean;
  /** Frees those that were not reached. No object has moved yet. */
  unload(): void;
}

/** Knows which units of the immortal region hold references: static fields and global roots. */
export class ImmortalRoots {
  /** One bit for each unit of the region. */
  readonly bits: Int32Array;
  readonly free: Address[] = [];

  constructor(private readonly arena: Arena) {
    this.bits = new Int32Array((arena.immortal.end - arena.immortal.start) >> 5);
  }

  add(slot: Address): void {
    const { start } = this.arena.immortal;
    this.bits[(slot - start) >> 5] |= 1 << slot;
  }

  remove(slot: Address): void {
    const { start } = this.arena.immortal;
    this.bits[(slot - start) >> 5] &= ~(1 << slot);
  }

  allocate(): Address {
    if (this.free.length === 0) {
      const pair = this.arena.immortal.allocate(2);
      this.add(pair);
      this.add(pair + 1);
      this.free.push(pair + 1, pair);
    }
    return this.free.pop()!;
  }

  forEachSlot(visit: (slot: Address) => void): void {
    this.forEachSlotIn(this.arena.immortal.start, this.arena.immortal.top, visit);
  }

  /** Visits the slots on dirty cards, which it cleans first. */
  forEachDirtySlot(visit: (slot: Address) => void): void {
    const { start, top } = this.arena.immortal;
    forEachDirtyRun(this.arena, start, top, (from, to) => this.forEachSlotIn(from, to, visit));
  }

  private forEachSlotIn(from: Address, to: Address, visit: (slot: Address) => void): void {
    const { start } = this.arena.immortal;
    for (let base = from; base < to; base += 32) {
      for (let word = this.bits[(base - start) >> 5]; word !== 0; word &= word - 1) {
        visit(base + 31 - Math.clz32(word & -word));
      }
    }
  }
}
