/**
 * A `jobject` is no address, but a small number: an index, over two bits that say in which table.
 * So the collector can move objects while C runs, and a reference that is none can be told.
 */
import type { Ref } from '@zerospot/arena';
import type { Vm } from '@zerospot/runtime';
import { misuse } from './native-crash.js';

/** The values of `jobjectRefType`. */
export const enum ReferenceKind {
  invalid,
  local,
  global,
  weak,
}
export const KIND_MASK = 3;
const KIND_BITS = 2;

const encode = (index: number, kind: ReferenceKind): number => (index << KIND_BITS) | kind;

/** The local references of one thread, in a stack of frames. */
export class LocalReferences {
  private objects = new Int32Array(64);
  private top = 0;
  /** Where the top frame begins, and where each one under it does. */
  private base = 0;
  private readonly outerBases: number[] = [];
  /** Indices that have been deleted. Those of the top frame come last. */
  private readonly holes: number[] = [];

  get frameCount(): number {
    return this.outerBases.length;
  }

  add(object: Ref): number {
    if (object === 0) return 0;
    const index = this.hasHole ? this.holes.pop()! : this.top++;
    if (index === this.objects.length) {
      const larger = new Int32Array(2 * index);
      larger.set(this.objects);
      this.objects = larger;
    }
    this.objects[index] = object;
    return encode(index, ReferenceKind.local);
  }

  /** Null for one that has been deleted, or whose frame has ended. */
  get(reference: number): Ref {
    const index = reference >>> KIND_BITS;
    return index < this.top ? this.objects[index] : 0;
  }

  delete(reference: number): void {
    if (this.get(reference) === 0) return;
    const index = reference >>> KIND_BITS;
    this.objects[index] = 0;
    if (index >= this.base) this.holes.push(index);
  }

  pushFrame(): void {
    this.outerBases.push(this.base);
    this.base = this.top;
  }

  /** Pops frames until so many are left. */
  popFrames(count: number): void {
    while (this.outerBases.length > count) {
      while (this.hasHole) this.holes.pop();
      this.top = this.base;
      this.base = this.outerBases.pop()!;
    }
  }

  visit(visit: (object: Ref) => Ref): void {
    const { objects } = this;
    for (let index = 0; index < this.top; index++) objects[index] = visit(objects[index]);
  }

  private get hasHole(): boolean {
    const { holes } = this;
    return holes.length > 0 && holes[holes.length - 1] >= this.base;
  }
}

/** The global and the weak references of one VM. */
export class GlobalReferences {
  /** The index of a global reference is the address of a root. */
  private readonly roots = new Set<number>();
  private readonly weakObjects: (Ref | undefined)[] = [];
  private readonly weakHoles: number[] = [];

  constructor(private readonly vm: Vm) {}

  add(object: Ref): number {
    if (object === 0) return 0;
    const root = this.vm.heap.newRoot(object);
    this.roots.add(root);
    return encode(root, ReferenceKind.global);
  }

  addWeak(object: Ref): number {
    if (object === 0) return 0;
    const index = this.weakHoles.pop() ?? this.weakObjects.length;
    this.weakObjects[index] = object;
    return encode(index, ReferenceKind.weak);
  }

  has(reference: number): boolean {
    const [index, kind] = [reference >>> KIND_BITS, reference & KIND_MASK];
    if (kind === ReferenceKind.global) return this.roots.has(index);
    return kind === ReferenceKind.weak && this.weakObjects[index] !== undefined;
  }

  get(reference: number): Ref {
    if (!this.has(reference)) throw misuse('a reference that was deleted, or never was one');
    const index = reference >>> KIND_BITS;
    const isWeak = (reference & KIND_MASK) === ReferenceKind.weak;
    return isWeak ? this.weakObjects[index]! : this.vm.arena.i32[index];
  }

  delete(reference: number): void {
    if (!this.has(reference)) return;
    const index = reference >>> KIND_BITS;
    if ((reference & KIND_MASK) === ReferenceKind.weak) {
      this.weakObjects[index] = undefined;
      this.weakHoles.push(index);
    } else {
      this.roots.delete(index);
      this.vm.heap.freeRoot(index);
    }
  }

  sweep(forward: (object: Ref) => Ref): void {
    this.weakObjects.forEach((object, index, all) => object && (all[index] = forward(object)));
  }
}

/** The `jmethodID`s or the `jfieldID`s of one VM. They keep no class from being unloaded. */
export class MemberIds<Member extends object> {
  private readonly members: (Member | undefined)[] = [undefined];
  private readonly ids = new Map<Member, number>();

  idOf(member: Member): number {
    let id = this.ids.get(member);
    if (id === undefined) this.ids.set(member, (id = this.members.push(member) - 1));
    return id;
  }

  get(id: number): Member {
    const member = this.members[id];
    if (member === undefined) throw misuse('the ID of no member of any loaded class');
    return member;
  }

  forget(isGone: (member: Member) => boolean): void {
    for (const [member, id] of this.ids) {
      if (!isGone(member)) continue;
      this.ids.delete(member);
      this.members[id] = undefined;
    }
  }
}
