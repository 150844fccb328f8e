import { type Address, clearSelectors, type Ref } from '@zerospot/arena';
import { Global, KlassField, KlassFlag, MirrorField, ObjectField } from '@zerospot/arena/constants';
import type { CollectibleClasses } from '@zerospot/gc';
import type { Metaspace } from '../oops/metaspace.js';
import type { Universe } from '../oops/universe.js';

/** One full collection's search for dead classes. */
export class ClassUnloading implements CollectibleClasses {
  /** Reached, but not yet traced. */
  private readonly pending: Metaspace[] = [];

  constructor(private readonly vm: Universe) {}

  begin(visit: (slot: Address) => void): void {
    const { collectible, permanent } = this.vm.metaspaces;
    for (const metaspace of collectible) {
      metaspace.isReached = false;
      metaspace.slots.forEach(visit);
    }
    this.pending.push(permanent);
  }

  reach(object: Ref): void {
    const { arena, loaders } = this.vm;
    const isMirror = object < arena.heap.start;
    const klass = arena.i32[object + (isMirror ? MirrorField.klass : ObjectField.klass)];
    this.mark(this.metaspaceOf(klass));
    if (!isMirror && arena.i32[klass + KlassField.flags] & KlassFlag.classLoader) {
      this.mark(loaders.known(object)?.metaspace);
    }
  }

  takeReachedSlots(): readonly Address[] | undefined {
    const metaspace = this.pending.pop();
    metaspace?.needs.forEach((each) => this.mark(each));
    return metaspace?.slots;
  }

  isAlive(mirror: Ref): boolean {
    return this.metaspaceOf(this.vm.arena.i32[mirror + MirrorField.klass])?.isReached ?? true;
  }

  unload(): void {
    const { vm } = this;
    const { arena, heap, metaspaces } = vm;
    const dead = metaspaces.collectible.filter(({ isReached }) => !isReached);
    metaspaces.collectible = metaspaces.collectible.filter(({ isReached }) => isReached);
    if (dead.length > 0) {
      const klasses = dead.flatMap((each) => each.klasses);
      const loaders = dead.flatMap(({ loader }) => loader ?? []);
      // The selectors of the dead will stand for other classes.
      for (const { address } of metaspaces.askers) clearSelectors(arena, address);
      metaspaces.askers.clear();
      vm.selectors.remove(dead.flatMap(({ selectors }) => selectors));
      vm.dictionary.constraints.remove(loaders, klasses);
      vm.klasses.remove(klasses);
      vm.loaders.remove(loaders);
      vm.modules.remove(dead.flatMap(({ modules }) => modules));
      for (const { roots, mirrors, metadata } of dead) {
        for (const root of roots) heap.freeRoot(root);
        for (const block of mirrors) arena.immortal.free(arena.i32, block);
        for (const block of metadata) arena.metadata.free(arena.i32, block);
      }
      arena.i32[Global.unloadings]++;
    }
    metaspaces.resetThreshold();
  }

  /** It looks at the flag first, so as not to revive every class of a snapshot. */
  private metaspaceOf(klass: Address): Metaspace | undefined {
    const { arena, klasses } = this.vm;
    const isCollectible = arena.i32[klass + KlassField.flags] & KlassFlag.collectible;
    return isCollectible ? klasses.at(klass).metaspace : undefined;
  }

  private mark(metaspace: Metaspace | undefined): void {
    if (metaspace?.isReached !== false) return;
    metaspace.isReached = true;
    this.pending.push(metaspace);
  }
}
