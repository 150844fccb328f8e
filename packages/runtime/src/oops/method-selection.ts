import { type Address, lookUpSelector } from '@zerospot/arena';
import { KlassField } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import { type JavaError, javaLang } from '../utilities/java-error.js';
import type { Metaspace } from './metaspace.js';
import { describeLoaders } from './modules.js';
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
  const kind = holder.isInterface
    ? 'interface'
    : `${holder.accessFlags & Access.abstract ? 'abstract ' : ''}class`;
  const method =
    (resolved.isAbstract ? 'abstract ' : '') + externalMethodName('', name, descriptor);
  return javaLang(
    'AbstractMethodError',
    `Receiver class ${receiver.externalName} does not define or inherit an implementation of ` +
      `the resolved method '${method}' of ${kind} ${holder.externalName}.` +
      (selected && selected !== resolved
        ? ` Selected method is 'abstract ${selected.externalName}'.`
        : ''),
  );
}

/** The one default method that `klass` inherits for `resolved`. */
export function selectInterfaceMethod(klass: Klass, resolved: Method, named?: Klass): Method {
  const candidates = maximallySpecificMethods(klass, resolved.name, resolved.descriptor);
  const defaults = candidates.filter(({ isAbstract }) => !isAbstract);
  if (defaults.length === 1) return defaults[0];
  // For a conflict in an interface call, HotSpot throws this subclass of the error that is specified.
  if (defaults.length === 0 || named?.isInterface) throw abstractMethodError(klass, resolved);
  const names = defaults.map(({ holder, name }) => `${holder.name}.${name}`).join(' ');
  throw javaLang('IncompatibleClassChangeError', `Conflicting default methods: ${names}`);
}

/** JVMS §5.4.5, for two methods with one name and descriptor. */
function canOverride(method: Method, overridden: Method): boolean {
  if (method.isPrivate || method.isStatic) return false;
  if (overridden.accessFlags & (Access.public | Access.protected)) return true;
  if (method.holder.isInPackageOf(overridden.holder)) return true;
  const { name, descriptor, holder } = overridden;
  for (let klass = method.holder.superclass; klass && klass !== holder; klass = klass.superclass) {
    const between = klass.findMethod(name, descriptor);
    if (between && canOverride(between, overridden) && canOverride(method, between)) return true;
  }
  return false;
}

/** JVMS §5.4.6: the method that a virtual or interface call of `resolved` runs for a receiver. */
export function selectMethod(receiver: Klass, resolved: Method, named?: Klass): Method {
  if (resolved.isStaticallyBound) return resolved;
  let selected: Method | undefined;
  for (let klass: Klass | undefined = receiver; klass && !selected; klass = klass.superclass) {
    const method = klass.findMethod(resolved.name, resolved.descriptor);
    if (method && canOverride(method, resolved)) selected = method;
  }
  selected ??= selectInterfaceMethod(receiver, resolved, named);
  if (resolved.holder.isInterface && !(selected.accessFlags & Access.public)) {
    throw javaLang('IllegalAccessError', `'${selected.externalName}'`);
  }
  if (selected.isAbstract) throw abstractMethodError(receiver, resolved, selected);
  constrainOverride(receiver, selected, resolved);
  return selected;
}

function constrainOverride(receiver: Klass, selected: Method, overridden: Method): void {
  const [one, other] = [selected.holder, overridden.holder];
  const clash = receiver.universe.dictionary.constraints.impose(
    selected.descriptor,
    one.loader,
    other.loader,
  );
  if (clash === undefined) return;
  throw javaLang(
    'LinkageError',
    `loader constraint violation for class ${receiver.externalName}: when selecting overriding ` +
      `method '${selected.externalName}' the class loader ${one.loader.nameAndId} of the selected ` +
      `method's type ${one.externalName}, and the class loader ${other.loader.nameAndId} for its super ` +
      `type ${other.externalName} have different Class objects for the type ` +
      `${clash.replaceAll('/', '.')} used in the signature ${describeLoaders(one, other)}`,
  );
}

/** JVMS §5.4.2: a class's methods must mean the same by their types as those that they override. */
export function constrainOverrides(klass: Klass): void {
  if (klass.loader.isBoot || klass.isInterface) return;
  const supertypes = [...klass.allInterfaces];
  for (let each = klass.superclass; each; each = each.superclass) supertypes.push(each);
  for (const supertype of supertypes) {
    // The members of the java packages name only classes that every loader agrees on.
    if (supertype.loader === klass.loader || supertype.name.startsWith('java/')) continue;
    for (const { name, descriptor } of klass.file!.methods) {
      const overridden = name[0] === '<' ? undefined : supertype.findMethod(name, descriptor);
      if (!overridden || overridden.isStaticallyBound) continue;
      const method = klass.findMethod(name, descriptor)!;
      if (canOverride(method, overridden)) constrainOverride(klass, method, overridden);
    }
  }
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
  /** At each selector, a Klass record; after it the resolved Method, or 0 for a subtype check. */
  meanings: Address[] = [0, 0];
  private readonly byCall = new Map<string, number>();
  /** How many of `meanings` have been entered in `byCall`. A snapshot's are when first needed. */
  private indexed = 0;
  private readonly free: number[] = [];

  constructor(private readonly universe: Universe) {}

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
    const { meanings, byCall } = this;
    for (; this.indexed < meanings.length; this.indexed += 2) {
      const method = meanings[this.indexed + 1];
      if (method !== 0) byCall.set(`${meanings[this.indexed]} ${method}`, this.indexed);
    }
    const key = `${named.address} ${resolved.address}`;
    let selector = byCall.get(key);
    if (selector === undefined) {
      byCall.set(key, (selector = this.next(named.metaspace)));
      [meanings[selector], meanings[selector + 1]] = [named.address, resolved.address];
    }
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
