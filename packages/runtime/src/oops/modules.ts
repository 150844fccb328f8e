import type { Address, Ref } from '@zerospot/arena';
import { INJECTED_ID } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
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
  readonly exportedTo: number[];
}

export class Modules {
  readonly all: ModuleEntry[] = [];
  /** Until it is, no class has a module and all may access one another. */
  isJavaBaseDefined = false;

  constructor(private readonly universe: Universe) {}

  add(object: Ref, description: ModuleDescription): ModuleEntry {
    const { universe } = this;
    const module = new ModuleEntry(
      universe,
      this.all.length,
      universe.heap.newRoot(object),
      description,
    );
    if (description.name !== undefined) universe.arena.i32[object + INJECTED_ID] = module.id;
    this.all.push(module);
    return module;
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
