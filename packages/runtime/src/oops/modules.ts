import type { Address, Ref } from '@zerospot/arena';
import { INJECTED_ID } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
import type { Metaspace } from './metaspace.js';
import type { Universe } from './universe.js';

/** Stand in for a module's id in `reads` and `exportedTo`. */
export const ALL_MODULES = -1;
/** Stands for every unnamed module, where `reads` or `exportedTo` has a module's id. */
export const ALL_UNNAMED = -2;

/** What `Module.defineModule0` says. An unnamed module has no name. */
export interface ModuleDescription {
  readonly name?: string;
  readonly version?: string;
  readonly location?: string;
  readonly isOpen?: boolean;
}

/** The VM's record of one module (JVMS §5.3.6). */
export class ModuleEntry {
  /** Module ids. */
  readonly reads = new Set<number>();

  constructor(
    private readonly universe: Universe,
    readonly id: number,
    readonly root: Address,
    readonly description: ModuleDescription,
  ) {}

  get name(): string | undefined {
    return this.description.name;
  }

  /** Its `java.lang.Module`. */
  get object(): Ref {
    return this.universe.arena.i32[this.root];
  }

  canRead(other: ModuleEntry): boolean {
    if (this.name === undefined || other.name === 'java.base') return true;
    return this.reads.has(other.id) || (other.name === undefined && this.reads.has(ALL_UNNAMED));
  }
}

/** A package of a named module. */
export interface PackageEntry {
  readonly module: ModuleEntry;
  /** Module ids. */
  exportedTo: number[];
}

export class Modules {
  /** By id, with holes. */
  readonly all: ModuleEntry[] = [];
  /** Until it is, no class has a module and all may access one another. */
  isJavaBaseDefined = false;
  private readonly freeIds: number[] = [];

  constructor(private readonly universe: Universe) {}

  add(object: Ref, description: ModuleDescription, metaspace: Metaspace): ModuleEntry {
    const { universe } = this;
    const id = this.freeIds.pop() ?? this.all.length;
    const module = new ModuleEntry(universe, id, metaspace.newRoot(object), description);
    if (description.name !== undefined) universe.arena.i32[object + INJECTED_ID] = id;
    if (metaspace.isCollectible) metaspace.modules.push(module);
    return (this.all[id] = module);
  }

  /** Forgets the modules of dead loaders, and who read them or exported to them. */
  remove(modules: readonly ModuleEntry[]): void {
    const dead = new Set(modules.map(({ id }) => id));
    for (const id of dead) {
      delete this.all[id];
      this.freeIds.push(id);
    }
    this.all.forEach(({ reads }) => reads.forEach((id) => dead.has(id) && reads.delete(id)));
    this.universe.loaders.all.forEach(({ packages }) => {
      for (const entry of packages.values()) {
        entry.exportedTo = entry.exportedTo.filter((id) => !dead.has(id));
      }
    });
  }
}

/** Whether the package of `klass` is exported to `module`. */
export function isExportedTo(klass: Klass, module: ModuleEntry): boolean {
  const entry = klass.loader.packages.get(klass.packageName);
  if (entry === undefined || entry.module.description.isOpen) return true;
  return entry.exportedTo.some(
    (id) => id === ALL_MODULES || id === module.id || (id === ALL_UNNAMED && !module.name),
  );
}

function whereIs({ module, loader }: Klass): string {
  return `${module.name ? `module ${module.name}` : 'unnamed module'} of loader ${loader.nameAndId}`;
}

/** The parenthesis with which HotSpot ends a message about one class or two. */
export function describeOrigins(first: Klass, second?: Klass): string {
  if (!second) return `(${first.externalName} is in ${whereIs(first)})`;
  const [one, other] = [first.externalName, second.externalName];
  return first.module === second.module
    ? `(${one} and ${other} are in ${whereIs(first)})`
    : `(${one} is in ${whereIs(first)}; ${other} is in ${whereIs(second)})`;
}

/** The same for a clash between loaders, where their parents help to tell them apart. */
export function describeLoaders(...klasses: Klass[]): string {
  const parts = klasses.map((klass) => {
    const { loader } = klass;
    const parent = loader.isBuiltIn ? '' : `, parent loader ${loader.parent.nameAndId}`;
    return `${klass.externalName} is in ${whereIs(klass)}${parent}`;
  });
  return `(${parts.join('; ')})`;
}
