import type { Address, Ref } from '@zerospot/arena';
import { INJECTED_ID } from '../oops/field.js';
import { javaField } from '../oops/java-field.js';
import type { Klass } from '../oops/klass.js';
import type { Vm } from '../vm.js';
import type { ModuleEntry, PackageEntry } from './modules.js';

const parentField = javaField('java/lang/ClassLoader', 'parent');
const nameAndIdField = javaField('java/lang/ClassLoader', 'nameAndId');
const unnamedModuleField = javaField('java/lang/ClassLoader', 'unnamedModule');
const parallelLockMapField = javaField('java/lang/ClassLoader', 'parallelLockMap');

/** The VM's record of one class loader. */
export class ClassLoaderData {
  /** The Klass records of the classes that it defined or initiated the loading of (JVMS §5.3). */
  readonly classes = new Map<string, Address>();
  /** The packages of its named modules, written with slashes. */
  readonly packages = new Map<string, PackageEntry>();
  readonly isBoot: boolean;

  constructor(
    private readonly vm: Vm,
    readonly id: number,
    /** Holds the `ClassLoader`, or null for the boot loader. */
    readonly root: Address,
    private readonly unnamedModuleId: number,
  ) {
    this.isBoot = id === 0;
  }

  get object(): Ref {
    return this.vm.arena.i32[this.root];
  }

  get unnamedModule(): ModuleEntry {
    return this.vm.modules.all[this.unnamedModuleId];
  }

  get isPlatform(): boolean {
    return this.isA('jdk/internal/loader/ClassLoaders$PlatformClassLoader');
  }

  /** Whether it is the boot, platform or application loader. */
  get isBuiltIn(): boolean {
    return (
      this.isBoot || this.isPlatform || this.isA('jdk/internal/loader/ClassLoaders$AppClassLoader')
    );
  }

  /** Whether it exists only to hold one accessor that reflection generated. */
  get isReflection(): boolean {
    return this.isA('jdk/internal/reflect/DelegatingClassLoader');
  }

  get isParallelCapable(): boolean {
    return this.isBoot || parallelLockMapField.get(this.vm, this.object) !== 0;
  }

  get parent(): ClassLoaderData {
    return this.vm.loaders.of(parentField.get(this.vm, this.object));
  }

  /** As in messages: `'app'`. */
  get nameAndId(): string {
    if (this.isBoot) return "'bootstrap'";
    return this.vm.strings.readOrUndefined(nameAndIdField.get(this.vm, this.object)) ?? 'unnamed';
  }

  /** A class that it has already loaded. */
  find(name: string): Klass | undefined {
    const address = this.classes.get(name);
    return address === undefined ? undefined : this.vm.klasses.at(address);
  }

  private isA(className: string): boolean {
    return !this.isBoot && this.vm.objects.klassOf(this.object).name === className;
  }
}

/** Every class loader that the VM has met. */
export class ClassLoaders {
  readonly all: ClassLoaderData[] = [];

  constructor(private readonly vm: Vm) {}

  get boot(): ClassLoaderData {
    return this.all[0] ?? this.add(0, 0);
  }

  /** The record of a `ClassLoader`; null is the boot loader. */
  of(loader: Ref): ClassLoaderData {
    if (loader === 0) return this.boot;
    const { i32 } = this.vm.arena;
    if (i32[loader + INJECTED_ID] === 0) {
      i32[loader + INJECTED_ID] = this.add(loader, unnamedModuleField.get(this.vm, loader)).id;
    }
    return this.all[i32[loader + INJECTED_ID]];
  }

  private add(loader: Ref, unnamedModule: Ref): ClassLoaderData {
    const { vm } = this;
    const module = vm.modules.add(unnamedModule, {});
    const data = new ClassLoaderData(vm, this.all.length, vm.heap.newRoot(loader), module.id);
    this.all.push(data);
    return data;
  }
}
