import type { Address, Arena, Ref } from '@zerospot/arena';
import { KlassFlag } from '@zerospot/arena/constants';

/** Where the fields of `java.lang.ref.Reference` and `SoftReference` lie, in units. */
export interface ReferenceLayout {
  readonly referent: number;
  readonly discovered: number;
  readonly next: number;
  readonly softTimestamp: number;
  /** The address of the static field `SoftReference.clock`. */
  readonly softClock: Address;
}

/** What reference processing needs of a collector. */
export interface Tracer {
  /** Where an object that was found alive is now, or 0. */
  survivor(object: Ref): Ref;
  /** Keeps alive what a slot refers to, and updates the slot. */
  trace(slot: Address): void;
  /** Follows all that was traced. */
  drain(): void;
}

/** Clears and queues the References whose referents died, in the order of `java.lang.ref`. */
export class ReferenceProcessor {
  layout: ReferenceLayout = { referent: 0, discovered: 0, next: 0, softTimestamp: 0, softClock: 0 };
  /** How many milliseconds a soft reference may go unused and keep its referent. */
  softLifetime = Infinity;
  private readonly weak: Ref[] = [];
  private readonly final: Ref[] = [];
  private readonly phantom: Ref[] = [];

  /** @param pendingRoot Holds the head of the list that the Reference Handler takes. */
  constructor(
    private readonly arena: Arena,
    private readonly pendingRoot: Address,
  ) {}

  /** Traces the fields of a live Reference that its class's offsets leave out, or defers that. */
  discover(reference: Ref, flags: number, tracer: Tracer): void {
    const { i32 } = this.arena;
    const { referent, discovered } = this.layout;
    tracer.trace(reference + discovered);
    if (i32[reference + referent] === 0) return;
    const list = this.listFor(reference, flags);
    if (list) list.push(reference);
    else tracer.trace(reference + referent);
  }

  /** Call it once all that is strongly reachable has been traced. */
  process(tracer: Tracer): void {
    const { referent, next } = this.layout;
    // What a finalizer can reach may hold further References.
    while (this.weak.length + this.final.length > 0) {
      this.clearDead(this.weak, tracer);
      for (const reference of this.takeDead(this.final, tracer)) {
        tracer.trace(reference + referent);
        // A FinalReference keeps its referent; a `next` marks it as inactive.
        this.arena.storeReference(reference + next, reference);
        this.enqueue(reference);
      }
      tracer.drain();
    }
    this.clearDead(this.phantom, tracer);
  }

  setClock(millis: number): void {
    const { softClock } = this.layout;
    if (softClock !== 0) this.arena.i64[softClock >> 1] = BigInt(millis);
  }

  private listFor(reference: Ref, flags: number): Ref[] | undefined {
    const { i32, i64 } = this.arena;
    if (flags & KlassFlag.phantomReference) return this.phantom;
    if (flags & KlassFlag.finalReference) {
      return i32[reference + this.layout.next] === 0 ? this.final : undefined;
    }
    if (flags & KlassFlag.softReference) {
      const { softClock, softTimestamp } = this.layout;
      const idle = Number(i64[softClock >> 1] - i64[(reference + softTimestamp) >> 1]);
      if (idle <= this.softLifetime) return undefined;
    }
    return this.weak;
  }

  /** Empties a list. It returns those whose referents are dead, and updates the others. */
  private takeDead(list: Ref[], tracer: Tracer): Ref[] {
    const { i32 } = this.arena;
    const { referent } = this.layout;
    return list.splice(0).filter((reference) => {
      if (tracer.survivor(i32[reference + referent]) === 0) return true;
      tracer.trace(reference + referent);
      return false;
    });
  }

  private clearDead(list: Ref[], tracer: Tracer): void {
    for (const reference of this.takeDead(list, tracer)) {
      this.arena.i32[reference + this.layout.referent] = 0;
      this.enqueue(reference);
    }
  }

  private enqueue(reference: Ref): void {
    const { arena, pendingRoot } = this;
    arena.storeReference(reference + this.layout.discovered, arena.i32[pendingRoot]);
    arena.storeReference(pendingRoot, reference);
  }
}
