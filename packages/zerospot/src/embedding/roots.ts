import type { Address, Ref } from '@zerospot/arena';
import type { Vm } from '@zerospot/runtime';

/** Keeps Java objects alive for JavaScript objects, as JNI's global references do for C. */
export class Roots {
  private readonly byOwner = new WeakMap<object, Address>();
  private readonly spare: Address[] = [];
  private readonly finalizer = new FinalizationRegistry<Address>((root) => this.clear(root));

  constructor(private readonly vm: Vm) {}

  /** Holds `object` until `owner` is released or collected. */
  hold(owner: object, object: Ref): void {
    const root = this.spare.pop() ?? this.vm.heap.newRoot(0);
    this.vm.arena.storeReference(root, object);
    this.byOwner.set(owner, root);
    this.finalizer.register(owner, root, owner);
  }

  /** Undefined if `owner` holds nothing in this VM. */
  get(owner: object): Ref | undefined {
    const root = this.byOwner.get(owner);
    return root && this.vm.arena.i32[root];
  }

  release(owner: object): void {
    const root = this.byOwner.get(owner);
    if (root === undefined) return;
    this.byOwner.delete(owner);
    this.finalizer.unregister(owner);
    this.clear(root);
  }

  private clear(root: Address): void {
    this.vm.arena.storeReference(root, 0);
    this.spare.push(root);
  }
}
