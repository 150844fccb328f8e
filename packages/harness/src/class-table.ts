import { type Address, type Arena, type Ref, setSelector } from '@zerospot/arena';
import { KlassField, ObjectField } from '@zerospot/arena/constants';
import { parseClassFile } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import type { FindClass } from '@zerospot/verifier';
import { type ClassSource, HarnessClass, type HarnessMethod, has } from './harness-class.js';
import { JavaException } from './java-exception.js';

/** What a selector stands for: a type, or calls of a method on receivers of that type. */
interface Meaning {
  readonly type: HarnessClass;
  readonly method?: HarnessMethod;
}

/** JVMS §5.4.6, where every method but a private one can be overridden. */
export function selectMethod(receiver: HarnessClass, resolved: HarnessMethod): HarnessMethod {
  if (has(resolved.member, Access.private)) return resolved;
  const candidates = receiver
    .methodsNamed(resolved.member.name, resolved.member.descriptor)
    .filter(({ member }) => !has(member, Access.private | Access.static));
  const inClass = candidates.find(({ holder }) => !holder.isInterface);
  if (inClass) return inClass;
  const specific = candidates.filter((one) =>
    candidates.every((other) => other === one || !other.holder.isSubtypeOf(one.holder)),
  );
  const defaults = specific.filter(({ member }) => !has(member, Access.abstract));
  if (defaults.length <= 1) return defaults[0] ?? specific[0];
  throw new JavaException('IncompatibleClassChangeError', `conflicts for ${resolved.signature}`);
}

/** The classes of a Harness, which it loads when they are first named. */
export class ClassTable {
  private readonly byName = new Map<string, HarnessClass>();
  private readonly byAddress = new Map<Address, HarnessClass>();
  private readonly methods = new Map<Address, HarnessMethod>();
  private readonly meanings = new Map<number, Meaning>();
  private readonly loading = new Set<string>();
  private lastSelector = 0;

  /** @internal */
  constructor(
    private readonly arena: Arena,
    private readonly find: FindClass,
  ) {
    const mirrorClass = this.get('java/lang/Class');
    for (const { mirror } of this.byName.values()) arena.i32[mirror] = mirrorClass.address;
  }

  /** The class with an internal name, or with an array's descriptor. */
  get(name: string): HarnessClass {
    const known = this.byName.get(name);
    if (known) return known;
    if (this.loading.has(name)) throw new JavaException('ClassCircularityError', name);
    this.loading.add(name);
    try {
      return this.define(name[0] === '[' ? this.arraySource(name) : this.fileSource(name));
    } finally {
      this.loading.delete(name);
    }
  }

  /** The classes that have been loaded. */
  [Symbol.iterator](): Iterator<HarnessClass> {
    return this.byName.values();
  }

  /** @internal Whether what lies at an address begins as an object does. */
  isObject(address: Address): boolean {
    return this.byAddress.has(this.arena.i32[address + ObjectField.klass]);
  }

  /** The class of an object. */
  of(object: Ref): HarnessClass {
    return this.at(this.arena.i32[object + ObjectField.klass]);
  }

  /** The class that has this Klass record. */
  at(klass: Address): HarnessClass {
    return this.byAddress.get(klass) ?? fail(`no Klass is at ${klass}`);
  }

  /** The method that has this Method record. */
  methodAt(method: Address): HarnessMethod {
    return this.methods.get(method) ?? fail(`no Method is at ${method}`);
  }

  /** The method that `Class.name`, or `Class.name(descriptor)`, stands for. */
  method(signature: string): HarnessMethod {
    const [, className, name, descriptor] =
      /^(.+)\.([^.(]+)(\(.*)?$/.exec(signature) ?? fail(`"${signature}" is not Class.method`);
    const found = this.get(className.replaceAll('.', '/')).methodsNamed(name, descriptor);
    if (found.length === 0) throw new JavaException('NoSuchMethodError', signature);
    const overloads = found.filter(({ holder }) => holder === found[0].holder);
    if (overloads.length === 1) return found[0];
    return fail(`choose one of ${overloads.map((each) => each.signature).join(', ')}`);
  }

  /** The selector of calls of `method` on receivers that must be of the interface `type`. */
  selectorFor(type: HarnessClass, method: HarnessMethod): number {
    for (const [selector, meaning] of this.meanings) {
      if (meaning.type === type && meaning.method === method) return selector;
    }
    this.meanings.set((this.lastSelector += 2), { type, method });
    return this.lastSelector;
  }

  /** Enters a selector in a class's table. */
  fillSelector(klass: HarnessClass, selector: number): void {
    const { type, method } = this.meanings.get(selector) ?? fail(`${selector} is no selector`);
    const isSubtype = klass.isSubtypeOf(type);
    if (method && !isSubtype) {
      throw new JavaException('IncompatibleClassChangeError', `${klass.name} is no ${type.name}`);
    }
    const value = method ? selectMethod(klass, method).address : +isSubtype;
    setSelector(this.arena, klass.address, selector, value);
  }

  /** Selects the method for the vtable entry at `offset` in a class's record. */
  fillVtable(klass: HarnessClass, offset: number): void {
    const resolved = klass.supertypes
      .flatMap((each) => (each.isInterface ? [] : each.methods))
      .find(({ vtableOffset }) => vtableOffset === offset);
    if (resolved === undefined)
      fail(`${klass.name} has no vtable entry ${offset - KlassField.vtable}`);
    this.arena.i32[klass.address + offset] = selectMethod(klass, resolved).address;
  }

  private fileSource(name: string): Omit<ClassSource, 'selector'> {
    const bytes = this.find(name);
    if (bytes === undefined) throw new JavaException('NoClassDefFoundError', name);
    const file = parseClassFile(bytes);
    const superclass = file.superName === undefined ? undefined : this.get(file.superName);
    const interfaces = file.interfaceNames.map((each) => this.get(each));
    if (superclass?.isInterface || interfaces.some((each) => !each.isInterface)) {
      throw new JavaException('IncompatibleClassChangeError', `${name} has a wrong supertype`);
    }
    return { name, file, superclass, interfaces };
  }

  private arraySource(name: string): Omit<ClassSource, 'selector'> {
    if (!/^\[+([ZBCSIJFD]|L.+;)$/.test(name)) throw new JavaException('NoClassDefFoundError', name);
    const component = name.slice(1).replace(/^L(.+);$/, '$1');
    return {
      name,
      superclass: this.get('java/lang/Object'),
      interfaces: [this.get('java/lang/Cloneable'), this.get('java/io/Serializable')],
      element: name.length === 2 ? undefined : this.get(component),
    };
  }

  private define(source: Omit<ClassSource, 'selector'>): HarnessClass {
    const selector = (this.lastSelector += 2);
    const type = new HarnessClass(this.arena, { ...source, selector });
    this.arena.i32[type.mirror] = this.byName.get('java/lang/Class')?.address ?? 0;
    this.meanings.set(selector, { type });
    this.byName.set(type.name, type);
    this.byAddress.set(type.address, type);
    for (const method of type.methods) this.methods.set(method.address, method);
    return type;
  }
}

function fail(message: string): never {
  throw new RangeError(message);
}
