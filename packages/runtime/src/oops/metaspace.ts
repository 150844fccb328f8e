import type { Address, Ref, Region } from '@zerospot/arena';
import type { ClassLoaderData } from './class-loader-data.js';
import type { Klass } from './klass.js';
import type { ModuleEntry } from './modules.js';
import type { Universe } from './universe.js';

const MEBIBYTE = 1 << 20;
/** How much may be loaded between two full collections, at least. */
const FIRST_THRESHOLD = 32 * MEBIBYTE;

/**
 * Classes that can only be unloaded together (JLS §12.7), with all that the VM keeps for them: those
 * of one loader, or one hidden class.
 */
export class Metaspace {
  readonly klasses: Klass[] = [];
  /** The loader and the modules that die with it. */
  loader: ClassLoaderData | undefined = undefined;
  readonly modules: ModuleEntry[] = [];
  readonly selectors: number[] = [];
  readonly mirrors: Region[] = [];
  readonly metadata: Region[] = [];
  readonly roots: Address[] = [];
  /** The roots, and the references in the mirrors. */
  readonly slots: Address[] = [];
  /** Those whose records its own records point to. */
  readonly needs = new Set<Metaspace>();
  /** About what it costs, in bytes of the arena and of JavaScript's heap. */
  weight = 0;
  isReached = true;

  constructor(
    private readonly universe: Universe,
    readonly isCollectible: boolean,
  ) {}

  /** Makes what `action` allocates in the arena's metadata region its own. */
  owning<Result>(action: () => Result): Result {
    const { metadata } = this.universe.arena;
    const outer = metadata.onAllocate;
    metadata.onAllocate = this.isCollectible ? (block) => this.own(block) : undefined;
    try {
      return action();
    } finally {
      metadata.onAllocate = outer;
    }
  }

  /** A root that keeps its object alive for as long as these classes are. */
  newRoot(object: Ref): Address {
    const root = this.universe.heap.newRoot(object);
    if (this.isCollectible) {
      this.roots.push(root);
      this.slots.push(root);
    }
    return root;
  }

  /** Declares that a unit of one of its mirrors holds a reference. */
  addReference(slot: Address): void {
    this.universe.heap.addImmortalReference(slot);
    if (this.isCollectible) this.slots.push(slot);
  }

  /** Keeps `other` alive for as long as this is. */
  keepAlive(other: Metaspace): void {
    if (other.isCollectible && other !== this) this.needs.add(other);
  }

  charge(bytes: number): void {
    if (!this.isCollectible) return;
    this.weight += bytes;
    this.universe.metaspaces.spend(bytes);
  }

  private own(block: Region): void {
    const { metadata } = this;
    this.charge(4 * (block.end - block.start));
    const start = metadata.at(-1)?.end === block.start ? metadata.pop()!.start : block.start;
    metadata.push({ start, end: block.end });
  }
}

/** Every Metaspace of a VM, and when it is time to look for dead ones. */
export class Metaspaces {
  /** That of the boot, platform and application loaders, and of all that a snapshot holds. */
  readonly permanent: Metaspace;
  collectible: Metaspace[] = [];
  /** The classes whose selector tables say that they are no subtype of a collectible class. */
  readonly askers = new Set<Klass>();
  private allowance = FIRST_THRESHOLD;

  constructor(private readonly universe: Universe) {
    this.permanent = new Metaspace(universe, false);
  }

  /** Whether so much has been loaded that the next collection must be a full one. */
  get isOverThreshold(): boolean {
    return this.allowance < 0;
  }

  newCollectible(): Metaspace {
    if (!this.universe.flags.classUnloading) return this.permanent;
    const metaspace = new Metaspace(this.universe, true);
    this.collectible.push(metaspace);
    return metaspace;
  }

  spend(bytes: number): void {
    this.allowance -= bytes;
    if (this.isOverThreshold) this.universe.heap.collectionRequested = true;
  }

  /** Growth in proportion to what lives keeps the cost linear, and no region may fill meanwhile. */
  resetThreshold(): void {
    const { metadata, immortal } = this.universe.arena;
    const live = this.collectible.reduce((sum, { weight }) => sum + weight, 0);
    // A class weighs at least eight times its mirror.
    const room = 4 * Math.min(metadata.room, 8 * immortal.room);
    this.allowance = Math.max(MEBIBYTE, Math.min(Math.max(FIRST_THRESHOLD, live), room / 2));
  }
}
