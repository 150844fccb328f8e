import type { Address, Ref } from '@zerospot/arena';
import type { Klass, Vm } from '@zerospot/runtime';

/** Keeps a Java object alive, as a global reference of JNI does, until all its holders drop it. */
export class Root {
  readonly klass: Klass;
  private readonly address: Address;
  private holders = 1;

  constructor(
    private readonly vm: Vm,
    object: Ref,
  ) {
    this.klass = vm.objects.klassOf(object);
    this.address = vm.heap.newRoot(object);
  }

  /** Valid until the next yield. */
  get object(): Ref {
    return this.vm.arena.i32[this.address];
  }

  hold(): this {
    this.holders++;
    return this;
  }

  drop(): void {
    if (--this.holders === 0) this.vm.heap.freeRoot(this.address);
  }
}

/** The roots that JavaScript objects own. Each is dropped when its owner is released or collected. */
export class Roots {
  /** Called whenever an owner is given an object. */
  onHold: (() => void) | undefined = undefined;
  private readonly byOwner = new WeakMap<object, Root>();
  private readonly owners = new Map<Root, WeakRef<object>>();
  private readonly finalizer = new FinalizationRegistry<Root>((root) => this.disown(root));

  constructor(private readonly vm: Vm) {}

  get size(): number {
    return this.owners.size;
  }

  hold(owner: object, object: Ref): void {
    const root = new Root(this.vm, object);
    this.byOwner.set(owner, root);
    this.owners.set(root, new WeakRef(owner));
    this.finalizer.register(owner, root);
    this.onHold?.();
  }

  /** Undefined if `owner` holds nothing in this VM. */
  of(owner: object): Root | undefined {
    return this.byOwner.get(owner);
  }

  release(owner: object): void {
    const root = this.byOwner.get(owner);
    this.byOwner.delete(owner);
    if (root) this.disown(root);
  }

  /** Drops the roots of collected owners now. The finalizer would in a later turn of the event loop. */
  sweep(): void {
    for (const [root, owner] of this.owners) if (!owner.deref()) this.disown(root);
  }

  private disown(root: Root): void {
    if (this.owners.delete(root)) root.drop();
  }
}
