import { type Address, lookUpSelector } from '@zerospot/arena';
import { KlassField } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import { type JavaError, javaLang } from '../utilities/java-error.js';
import type { Metaspace } from './metaspace.js';
import type { Universe } from './universe.js';

/** JVMS §5.4.3.3: the superinterface methods that no other overrides. */
export function maximallySpecificMethods(klass: Klass, name: string, descriptor: string): Method[] {
  const found: Method[] = [];
  for (const each of klass.allInterfaces) {
    const method = each.findMethod(name, descriptor);
    if (method && !method.isPrivate && !method.isStatic) found.push(method);
  }
  return found.filter(
    ({ holder }) => !found.some((other) => other.holder.allInterfaces.has(holder)),
  );
}

function abstractMethodError(receiver: Klass, resolved: Method, selected?: Method): JavaError {
  const { holder, name, descriptor } = resolved;
  const method =
    (resolved.isAbstract ? 'abstract ' : '') + externalMethodName('', name, descriptor);
  return javaLang(
    'AbstractMethodError',
    `Receiver class ${receiver.externalName} does not define or inherit an implementation of ` +
      `the resolved method '${method}' of ${holder.externalKind} ${holder.externalName}.` +
      (selected && selected !== resolved
        ? ` Selected method is 'abstract ${selected.externalName}'.`
        : ''),
  );
}

/**
 * The one default method that `klass` inherits for `resolved`, if there is one. Where default
 * methods are about, HotSpot fills a gap with a method that throws, and so words the error otherwise.
 * Before release 25 no interface call reaches that method.
 */
export function findDefault(
  klass: Klass,
  { name, descriptor }: Method,
  isInterfaceCall: boolean,
): Method | undefined {
  const candidates = maximallySpecificMethods(klass, name, descriptor);
  const defaults = candidates.filter(({ isAbstract }) => !isAbstract);
  if (defaults.length === 1) return defaults[0];
  if (isInterfaceCall) return undefined;
  if (defaults.length > 1) {
    const names = candidates.map(({ holder }) => `${holder.name}.${name}`).join(' ');
    throw javaLang('IncompatibleClassChangeError', `Conflicting default methods: ${names}`);
  }
  const interfaces = klass.isInterface ? [klass, ...klass.allInterfaces] : [...klass.allInterfaces];
  if (!interfaces.some(({ declaresDefaults }) => declaresDefaults)) return undefined;
  throw javaLang('AbstractMethodError', `Method ${klass.name}.${name}${descriptor} is abstract`);
}

/** JVMS §5.4.5 without its transitive clause, for two methods with one name and descriptor. */
function overridesDirectly(method: Method, overridden: Method): boolean {
  if (method.isPrivate || method.isStatic) return false;
  if (overridden.accessFlags & (Access.public | Access.protected)) return true;
  return method.holder.isInPackageOf(overridden.holder);
}

/** The last in the line of methods that override `resolved`, from its class down to `receiver`. */
export function findOverrider(receiver: Klass, resolved: Method): Method {
  const below: Method[] = [];
  for (let klass = receiver; klass !== resolved.holder; klass = klass.superclass!) {
    const method = klass.findMethod(resolved.name, resolved.descriptor);
    if (method) below.push(method);
  }
  const line = [resolved];
  for (const method of below.reverse()) {
    const overrides = (other: Method): boolean => overridesDirectly(method, other);
    // Overriding became transitive in version 51.
    if (overrides(line.at(-1)!) || (line.some(overrides) && method.holder.file!.majorVersion >= 51))
      line.push(method);
  }
  return line.at(-1)!;
}

/** The method of a class or its superclasses that takes the place of an interface's. */
export function findImplementation(
  receiver: Klass,
  { name, descriptor }: Method,
): Method | undefined {
  for (let klass: Klass | undefined = receiver; klass; klass = klass.superclass) {
    const method = klass.findMethod(name, descriptor);
    if (method && !method.isPrivate && !method.isStatic) return method;
  }
  return undefined;
}

/** JVMS §5.4.6: the method that a virtual or interface call of `resolved` runs for a receiver. */
export function selectMethod(receiver: Klass, resolved: Method, named?: Klass): Method {
  if (resolved.isStaticallyBound) return resolved;
  const isOfInterface = resolved.holder.isInterface;
  const { dialect } = receiver.universe.library;
  const isInterfaceCall = !!named?.isInterface && !dialect?.interfaceCallsFailAsVirtual;
  const selected = isOfInterface
    ? (findImplementation(receiver, resolved) ?? findDefault(receiver, resolved, isInterfaceCall))
    : findOverrider(receiver, resolved);
  if (!selected) throw abstractMethodError(receiver, resolved);
  if (
    isOfInterface &&
    (named ?? resolved.holder).isInterface &&
    !(selected.accessFlags & Access.public)
  ) {
    const name = externalMethodName(receiver.externalName, resolved.name, resolved.descriptor);
    throw javaLang('IllegalAccessError', `'${name}'`);
  }
  if (selected.isAbstract) throw abstractMethodError(receiver, resolved, selected);
  return selected;
}

/** Selects the method for the vtable entry at `offset` in a receiver's class, and stores it there. */
export function fillVtableEntry(receiver: Klass, offset: number): Address {
  const index = offset - KlassField.vtable;
  let holder = receiver;
  while (index < holder.vtableStart) holder = holder.superclass!;
  const selected = selectMethod(receiver, holder.methodAt(index - holder.vtableStart));
  return (receiver.universe.arena.i32[receiver.address + offset] = selected.address);
}

/** Numbers the keys of the classes' selector tables, and fills those tables. */
export class Selectors {
  /**
   * At each selector, a Klass record. After it the resolved Method; or 0 for a subtype check; or,
   * negated, the one Method that an invokespecial calls.
   */
  meanings: Address[] = [0, 0];
  private readonly byCall = new Map<string, number>();
  /** The `meanings` that the VM began with. Few are asked for, so a search beats an index. */
  private restored: Int32Array = new Int32Array(0);
  private readonly free: number[] = [];

  constructor(private readonly universe: Universe) {}

  restore(meanings: Int32Array): void {
    this.restored = meanings;
    this.meanings = Array.from(meanings);
  }

  /** A new selector, which is freed with `metaspace`. */
  next(metaspace: Metaspace): number {
    const selector = this.free.pop() ?? this.meanings.push(0, 0) - 2;
    if (metaspace.isCollectible) metaspace.selectors.push(selector);
    return selector;
  }

  remove(selectors: readonly number[]): void {
    for (const selector of selectors) {
      this.byCall.delete(`${this.meanings[selector]} ${this.meanings[selector + 1]}`);
      this.meanings.fill(0, selector, selector + 2);
      this.free.push(selector);
    }
  }

  nameType(selector: number, klass: Address): void {
    this.meanings[selector] = klass;
  }

  /** The selector of calls of `resolved` on receivers that must be subtypes of `named`. */
  forCall(named: Klass, resolved: Method): number {
    return this.selectorOf(named, resolved.address);
  }

  /** The selector of an invokespecial of `selected` in the interface `caller`. */
  forSpecialCall(caller: Klass, selected: Method): number {
    return this.selectorOf(caller, -selected.address);
  }

  private selectorOf(named: Klass, resolved: Address): number {
    const { meanings, byCall, restored } = this;
    const key = `${named.address} ${resolved}`;
    let selector = byCall.get(key);
    if (selector !== undefined) return selector;
    let at = restored.indexOf(resolved);
    while (at > 0 && restored[at - 1] !== named.address) at = restored.indexOf(resolved, at + 1);
    byCall.set(key, (selector = at > 0 ? at - 1 : this.next(named.metaspace)));
    meanings[selector] = named.address;
    meanings[selector + 1] = resolved;
    return selector;
  }

  /** Makes sure that a class's table has the selector, or throws what the call throws. */
  fill(receiver: Klass, selector: number): void {
    const { arena, klasses } = this.universe;
    if (lookUpSelector(arena.i32, receiver.address, selector) >= 0) return;
    const named = klasses.at(this.meanings[selector]);
    const isSubtype = receiver.isSubtypeOf(named);
    const resolved = this.meanings[selector + 1];
    if (resolved === 0) return;
    if (resolved < 0) {
      if (isSubtype) return receiver.setSelector(selector, -resolved);
      throw javaLang(
        'IllegalAccessError',
        `Receiver class ${receiver.externalName} must be the current class or a subtype of interface ${named.externalName}`,
      );
    }
    if (!isSubtype) {
      throw javaLang(
        'IncompatibleClassChangeError',
        `Class ${receiver.externalName} does not implement the requested interface ${named.externalName}`,
      );
    }
    const selected = selectMethod(receiver, klasses.methodAt(resolved), named);
    receiver.setSelector(selector, selected.address);
  }
}
