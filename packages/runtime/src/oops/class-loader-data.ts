import type { Address, Ref } from '@zerospot/arena';
import { INJECTED_ID } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
import type { LoaderTraits } from './java-classes.js';
import type { Metaspace } from './metaspace.js';
import type { ModuleEntry, PackageEntry } from './modules.js';
import type { Universe } from './universe.js';

const BOOT_TRAITS: LoaderTraits = {
  kind: 'boot',
  isParallelCapable: true,
  nameAndId: "'bootstrap'",
};

/** The VM's record of one class loader. */
export class ClassLoaderData {
  /** The Klass records of the classes that it defined or initiated the loading of (JVMS §5.3). */
  readonly classes = new Map<string, Address>();
  /** The packages of its named modules, written with slashes. */
  readonly packages = new Map<string, PackageEntry>();
  readonly moduleNames = new Set<string>();
  /** If it is not parallel capable: the classes that it is being asked for, and by which thread's id. */
  readonly placeholders = new Map<string, number>();
  readonly isBoot: boolean;
  /** Whether its classes are spared verification and access checks. */
  readonly isTrusted: boolean;
  private knownTraits: LoaderTraits | undefined;

  constructor(
    private readonly universe: Universe,
    readonly id: number,
    /** Holds the `ClassLoader`, or null for the boot loader. */
    readonly root: Address,
    private readonly unnamedModuleId: number,
    readonly metaspace: Metaspace = universe.metaspaces.permanent,
  ) {
    this.isBoot = id === 0;
    this.isTrusted = this.isBoot && universe.library.trustsBootClasses;
    this.knownTraits = this.isBoot ? BOOT_TRAITS : undefined;
  }

  get object(): Ref {
    return this.universe.arena.i32[this.root];
  }

  get unnamedModule(): ModuleEntry {
    return this.universe.modules.all[this.unnamedModuleId];
  }

  get traits(): LoaderTraits {
    return (this.knownTraits ??= this.universe.library.loaders!.traitsOf(
      this.universe,
      this.object,
    ));
  }

  get isPlatform(): boolean {
    return this.traits.kind === 'platform';
  }

  /** Whether it is the boot, platform or application loader. */
  get isBuiltIn(): boolean {
    return this.traits.kind !== 'custom' && !this.isReflection;
  }

  get isReflection(): boolean {
    return this.traits.kind === 'reflection';
  }

  get parent(): ClassLoaderData {
    return this.universe.loaders.of(
      this.universe.library.loaders!.parent.get(this.universe, this.object),
    );
  }

  get nameAndId(): string {
    return this.traits.nameAndId;
  }

  /** A class that it has already loaded. */
  find(name: string): Klass | undefined {
    const address = this.classes.get(name);
    return address === undefined ? undefined : this.universe.klasses.at(address);
  }
}

/** About what the VM's record of a loader takes on JavaScript's heap. */
const LOADER_BYTES = 2048;

/** Every class loader that the VM has met, and that is still alive. */
export class ClassLoaders {
  /** By id, with holes. */
  readonly all: ClassLoaderData[] = [];
  private readonly freeIds: number[] = [];

  constructor(private readonly universe: Universe) {}

  get boot(): ClassLoaderData {
    return this.all[0] ?? this.add(0, 0, this.universe.metaspaces.permanent);
  }

  /** The record of a `ClassLoader`; null is the boot loader. */
  of(loader: Ref): ClassLoaderData {
    if (loader === 0) return this.boot;
    const known = this.known(loader);
    if (known) return known;
    const { universe } = this;
    const { traitsOf, unnamedModule } = universe.library.loaders!;
    const { kind } = traitsOf(universe, loader);
    const isPermanent = kind === 'platform' || kind === 'application';
    const metaspace = isPermanent
      ? universe.metaspaces.permanent
      : universe.metaspaces.newCollectible();
    const data = this.add(loader, unnamedModule.get(universe, loader), metaspace);
    universe.arena.i32[loader + INJECTED_ID] = data.id;
    return data;
  }

  /** The record of a `ClassLoader`, if it has one yet. A clone has only its original's id. */
  known(loader: Ref): ClassLoaderData | undefined {
    const data = this.all[this.universe.arena.i32[loader + INJECTED_ID]];
    return data?.object === loader ? data : undefined;
  }

  /** Forgets loaders that have died. */
  remove(loaders: readonly ClassLoaderData[]): void {
    for (const { id } of loaders) {
      delete this.all[id];
      this.freeIds.push(id);
    }
  }

  private add(loader: Ref, unnamedModule: Ref, metaspace: Metaspace): ClassLoaderData {
    const { universe } = this;
    const module = universe.modules.add(unnamedModule, {}, metaspace);
    const id = this.freeIds.pop() ?? this.all.length;
    const data = new ClassLoaderData(universe, id, metaspace.newRoot(loader), module.id, metaspace);
    if (metaspace.isCollectible) metaspace.loader = data;
    metaspace.charge(LOADER_BYTES);
    return (this.all[id] = data);
  }
}
