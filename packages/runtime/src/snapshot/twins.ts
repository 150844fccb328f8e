import { type Address, selectorsOf } from '@zerospot/arena';
import { KlassField, MethodField } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { setConstantValues } from '../classes/initialization.js';
import { deriveClass } from '../oops/class-definition.js';
import { type Klass, vtableEndOf } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import type { Universe } from '../oops/universe.js';
import type { Runtime } from '../threads/java-thread.js';
import { linkMethod } from '../traps/method-linker.js';
import { attempt } from './prelink.js';

/**
 * Copies the classes of a run into another VM from the same snapshot. A *twin* is defined from the same
 * file and has the twins of the same supertypes. A class of the snapshot is its own twin.
 */
export class Twins {
  /** By the original. */
  readonly classes = new Map<Klass, Klass | undefined>();
  /** Where the snapshot's records end. */
  private readonly snapshotEnd: Address;

  constructor(
    private readonly run: Universe,
    private readonly vm: Runtime,
  ) {
    this.snapshotEnd = vm.arena.metadata.top;
    for (const klass of run.klasses.byId) {
      if (klass && klass.address < this.snapshotEnd) this.of(klass)!.shareReading(klass);
    }
  }

  /** Undefined for a class that cannot be archived, and for all that derive from it. */
  of(klass: Klass): Klass | undefined {
    if (klass.address < this.snapshotEnd) return this.vm.klasses.at(klass.address);
    if (!this.classes.has(klass))
      this.classes.set(
        klass,
        attempt(() => this.define(klass)),
      );
    return this.classes.get(klass);
  }

  /** The record of the twin of the class that has this record, or 0. */
  recordOf(record: Address): Address {
    return record < this.snapshotEnd
      ? record
      : (this.of(this.run.klasses.at(record))?.address ?? 0);
  }

  /** Has each loader know the classes that it has had from others. */
  copyLoaders(): void {
    for (const loader of this.vm.loaders.all.slice(1)) {
      for (const [name, record] of this.run.loaders.all[loader.id].classes) {
        const twin = this.recordOf(record);
        if (twin !== 0) loader.classes.set(name, twin);
      }
    }
  }

  /** Links the methods that the run has linked, and fills the entries of the tables that it has filled. */
  link(klass: Klass, twin: Klass): void {
    const { i32 } = this.run.arena;
    const records = i32[klass.address + KlassField.methods];
    for (let index = 0; index < klass.methodCount; index++) {
      if (i32[i32[records + index] + MethodField.kind] === MethodKind.unlinked) continue;
      linkMethod(this.vm, twin.methodAt(index).address);
    }
    const verifiedWith = klass.verifiedWith?.map((each) => this.recordOf(each));
    if (!verifiedWith?.includes(0)) twin.verifiedWith = verifiedWith;
    if (klass.accessFlags & Access.abstract) return;

    const entries = vtableEndOf(klass.accessFlags & Access.final ? klass.superclass : klass);
    for (let offset = KlassField.vtable; offset < KlassField.vtable + entries; offset++) {
      const selected = i32[klass.address + offset];
      if (selected !== 0) this.vm.arena.i32[twin.address + offset] = this.methodOf(selected);
    }
    for (const [selector, value] of selectorsOf(i32, klass.address)) {
      this.copySelector(twin, selector, value);
    }
  }

  private define(klass: Klass): Klass | undefined {
    const { vm } = this;
    if (klass.component) {
      const component = this.of(klass.component);
      return component && vm.klasses.arrayOf(component);
    }
    const { name, origin, isPrivileged } = klass;
    const loader = vm.loaders.all[klass.loader.id];
    if (!origin || !loader) return undefined;
    const supertypes = klass.supertypes.map((each) => this.of(each));
    if (supertypes.includes(undefined)) return undefined;
    const superclass = supertypes.pop();
    const interfaces = supertypes as Klass[];
    const file = klass.file!;
    const definition = { file, loader, superclass, interfaces, isHidden: false, isPrivileged };
    const twin = loader.find(name) ?? deriveClass(vm, definition, origin.source);
    twin.shareReading(klass);
    twin.origin = origin;
    twin.checks = klass.checks;
    // A String must be interned in each run, and no sooner than without an archive.
    const hasText = file.fields.some(
      (field) => field.descriptor.length > 1 && field.rawAttribute('ConstantValue'),
    );
    if (!hasText) setConstantValues(twin);
    return twin;
  }

  /** The same for a Method record, whose class is known to have a twin. */
  private methodOf(record: Address): Address {
    return record < this.snapshotEnd ? record : this.methodAt(record).address;
  }

  private methodAt(record: Address): Method {
    const { holder, index } = this.run.klasses.methodAt(record);
    return this.of(holder)!.methodAt(index);
  }

  private copySelector(twin: Klass, selector: number, value: number): void {
    const { selectors, klasses, arena } = this.vm;
    const named = this.recordOf(this.run.selectors.meanings[selector]);
    const resolved = this.run.selectors.meanings[selector + 1];
    if (named === 0 || resolved < 0) return;
    if (resolved === 0) return twin.setSelector(arena.i32[named + KlassField.selector], value);
    const call = selectors.forCall(klasses.at(named), this.methodAt(resolved));
    twin.setSelector(call, this.methodOf(value));
  }
}
