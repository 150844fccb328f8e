import type { Address, Ref } from '@zerospot/arena';
import type { Klass, Reachability, Vm } from '@zerospot/runtime';

/** Keeps a Java object alive, as a global reference of JNI does, until all its holders drop it. */
export class Root {
  readonly klass: Klass;
  readonly address: Address;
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

  get isShared(): boolean {
    return this.holders > 1;
  }

  hold(): this {
    this.holders++;
    return this;
  }

  drop(): void {
    if (--this.holders === 0) this.vm.heap.freeRoot(this.address);
  }
}

/** What an owner keeps alive. */
interface Holding {
  readonly root: Root;
  /** During a search for cycles, the functions that Java reaches from the root. */
  reached?: object;
}

/** The roots that JavaScript objects own. Each is dropped when its owner is released or collected. */
export class Roots {
  /** Called whenever an owner is given an object. */
  onHold: (() => void) | undefined = undefined;
  private readonly byOwner = new WeakMap<object, Holding>();
  /** The holding is at hand here, since to read it from the owner would keep that alive for a turn. */
  private readonly owners = new Map<Root, { owner: WeakRef<object>; holding?: Holding }>();
  private readonly finalizer = new FinalizationRegistry<Root>((root) => this.disown(root));

  constructor(private readonly vm: Vm) {}

  get size(): number {
    return this.owners.size;
  }

  hold(owner: object, object: Ref): void {
    const root = new Root(this.vm, object);
    const holding = { root, reached: undefined };
    this.byOwner.set(owner, holding);
    this.owners.set(root, { owner: new WeakRef(owner), holding });
    this.finalizer.register(owner, root);
    this.onHold?.();
  }

  /** Undefined if `owner` holds nothing in this VM. */
  of(owner: object): Root | undefined {
    return this.byOwner.get(owner)?.root;
  }

  release(owner: object): void {
    const root = this.of(owner);
    this.byOwner.delete(owner);
    if (root) this.disown(root);
  }

  /** Until `sweep`, has each owner alone hold what Java reaches from it. Gives what the rest of Java reaches. */
  loosen(reachability: Reachability): object {
    const addresses = new Set<Address>();
    for (const [root, ownership] of this.owners) {
      if (root.isShared) continue;
      addresses.add(root.address);
      ownership.holding!.reached = reachability.of(root.object);
      ownership.holding = undefined;
    }
    return reachability.ofRoots(addresses);
  }

  /** Drops the roots of collected owners now. The finalizer would in a later turn of the event loop. */
  sweep(): void {
    for (const [root, ownership] of this.owners) {
      const owner = ownership.owner.deref();
      if (owner) (ownership.holding = this.byOwner.get(owner)!).reached = undefined;
      else this.disown(root);
    }
  }

  private disown(root: Root): void {
    if (this.owners.delete(root)) root.drop();
  }
}
