import type { Address, Ref, Region } from '@zerospot/arena';
import { ArrayField, KlassField, KlassFlag, ObjectField } from '@zerospot/arena/constants';
import type { Runtime } from '../threads/java-thread.js';
import { visitRoots } from './collection.js';
import { visitFrames } from './frame-roots.js';

/** A stack that may grow as deep as the heap has objects, and so stays out of V8's own heap. */
class IntStack {
  items = new Int32Array(1024);
  size = 0;

  push(item: number): void {
    if (this.size === this.items.length) {
      const larger = new Int32Array(2 * this.size);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.size++] = item;
  }

  pop(): number {
    return this.items[--this.size];
  }
}

/**
 * Retells what Java objects reach in JavaScript objects, so that V8's collector can trace through
 * Java's heap. Some Java objects are given a *stand-in*; any other's is an object that holds the
 * stand-ins of all that it reaches. Tarjan's strongly connected components share one, and most
 * objects need none. It is good only while Java stands still.
 */
export class Reachability {
  private readonly regions: readonly Region[];
  /**
   * For each object of each region: 0 if it has not been seen; from 1 up, the lowest place in `open`
   * that it is known to reach; or else, inverted, the index of its stand-in.
   */
  private readonly states: readonly Int32Array[];
  private readonly standIns: (object | undefined)[] = [undefined];
  /** The objects whose components are not yet complete. */
  private readonly open = new IntStack();
  /** Objects to enter and, negated, the places in `open` of objects to leave. */
  private readonly work = new IntStack();

  constructor(
    private readonly vm: Runtime,
    private readonly given: ReadonlyMap<Ref, object>,
  ) {
    this.regions = vm.heap.usedRegions();
    this.states = this.regions.map(({ start, end }) => new Int32Array((end - start) >> 1));
  }

  /** The stand-ins of the roots, but for some global ones. The statics of every class count. */
  ofRoots(except: ReadonlySet<Address>): object {
    const { vm } = this;
    const found = new Set<object | undefined>();
    vm.heap.forEachImmortalSlot((slot) => {
      if (!except.has(slot)) found.add(this.of(vm.arena.i32[slot]));
    });
    visitRoots(vm, (object) => (found.add(this.of(object)), object), true);
    return found;
  }

  /** Undefined if the object reaches none that was given a stand-in. */
  of(object: Ref): object | undefined {
    const { open, work } = this;
    const schedule = (next: Ref): void => {
      if (this.stateOf(next) === 0) work.push(next);
    };
    schedule(object);
    while (work.size > 0) {
      const next = work.pop();
      if (next < 0) {
        this.leave(-next);
      } else if (this.stateOf(next) === 0) {
        open.push(next);
        this.setState(next, open.size);
        work.push(-open.size);
        this.forEachReferent(next, schedule);
      }
    }
    return this.standIns[~this.stateOf(object)];
  }

  private leave(place: number): void {
    const { open, standIns } = this;
    const object = open.items[place - 1];
    let lowest = place;
    this.forEachReferent(object, (next) => {
      const state = this.stateOf(next);
      if (state > 0 && state < lowest) lowest = state;
    });
    if (lowest < place) return this.setState(object, lowest);

    let reached: Set<number> | undefined;
    const note = (index: number): void => {
      if (index > 0) (reached ??= new Set()).add(index);
    };
    for (let at = place - 1; at < open.size; at++) {
      const own = this.given.get(open.items[at]);
      if (own) note(standIns.push(own) - 1);
      this.forEachReferent(open.items[at], (next) => note(~this.stateOf(next)));
    }
    let [index = 0] = reached ?? [];
    if (reached && reached.size > 1)
      index = standIns.push(Array.from(reached, (each) => standIns[each])) - 1;
    while (open.size >= place) this.setState(open.pop(), ~index);
  }

  /** All that a full collection could keep alive for the object's sake, apart from classes. */
  private forEachReferent(object: Ref, visit: (referent: Ref) => void): void {
    const { vm } = this;
    const { i32 } = vm.arena;
    const klass = i32[object + ObjectField.klass];
    const flags = i32[klass + KlassField.flags];
    if (flags & KlassFlag.objectArray) {
      const first = object + ArrayField.elements;
      const end = first + i32[object + ArrayField.length];
      for (let slot = first; slot < end; slot++) visit(i32[slot]);
    }
    const offsets = i32[klass + KlassField.referenceOffsets];
    for (let entry = offsets + i32[offsets]; entry > offsets; entry--)
      visit(i32[object + i32[entry]]);
    if (flags & KlassFlag.anyReference) {
      const { discovered, referent } = vm.heap.referenceLayout;
      visit(i32[object + discovered]);
      if (flags & (KlassFlag.softReference | KlassFlag.finalReference))
        visit(i32[object + referent]);
    }
    const continuation = flags & KlassFlag.stackChunk && vm.continuations.of(object);
    if (continuation && !continuation.carrier)
      visitFrames(vm, continuation.block.suspended, (next) => (visit(next), next));
  }

  /** Null and mirrors lie in no region, and reach nothing that is not a root. */
  private stateOf(object: Ref): number {
    const index = this.regionOf(object);
    return index < 0 ? ~0 : this.states[index][(object - this.regions[index].start) >> 1];
  }

  private setState(object: Ref, state: number): void {
    const index = this.regionOf(object);
    this.states[index][(object - this.regions[index].start) >> 1] = state;
  }

  private regionOf(object: Ref): number {
    return this.regions.findIndex(({ start, end }) => object >= start && object < end);
  }
}
