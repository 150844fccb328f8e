import { Access } from '@zerospot/classfile/constants';
import { isExempt } from '../oops/class-access.js';
import type { Field } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import { findDefault, maximallySpecificMethods } from '../oops/method-selection.js';
import { describeLoaders, describeOrigins } from '../oops/modules.js';
import type { JavaThread } from '../threads/java-thread.js';
import { javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { canAccessMember, findNestHosts } from './member-access.js';

/** A symbolic reference whose class has been resolved. */
export interface LinkInfo {
  readonly klass: Klass;
  readonly name: string;
  readonly descriptor: string;
  /** The class that makes the reference. With none, nothing is checked. */
  readonly accessor?: Klass;
}

/** JVMS §5.4.3.2, with no check of access. */
export function lookUpField(klass: Klass, name: string, descriptor: string): Field | undefined {
  let field = klass.findField(name, descriptor);
  for (const each of klass.interfaces) field ??= lookUpField(each, name, descriptor);
  return field ?? (klass.superclass && lookUpField(klass.superclass, name, descriptor));
}

/** JVMS §2.9.3: the declaration that stands for a method of this name with any descriptor. */
export function findSignaturePolymorphic(klass: Klass, name: string): Method | undefined {
  if (
    klass.name !== 'java/lang/invoke/MethodHandle' &&
    klass.name !== 'java/lang/invoke/VarHandle'
  ) {
    return undefined;
  }
  const method = klass.findMethod(name);
  const flags = Access.native | Access.varargs;
  return method && (method.accessFlags & flags) === flags ? method : undefined;
}

/** JVMS §5.4.3.3 and §5.4.3.4, with no check of access. */
export function lookUpMethod({
  klass,
  name,
  descriptor,
}: Pick<LinkInfo, 'klass' | 'name' | 'descriptor'>): Method | undefined {
  if (name === '<init>') return klass.findMethod(name, descriptor);
  let method: Method | undefined;
  if (klass.isInterface) {
    method = klass.findMethod(name, descriptor);
    const ofObject = method ? undefined : klass.superclass!.findMethod(name, descriptor);
    if (ofObject && ofObject.accessFlags & Access.public && !ofObject.isStatic) method = ofObject;
  } else {
    method = klass.findInheritedMethod(name, descriptor) ?? findSignaturePolymorphic(klass, name);
  }
  if (method) return method;
  const candidates = maximallySpecificMethods(klass, name, descriptor);
  return candidates.find(({ isAbstract }) => !isAbstract) ?? candidates[0];
}

function describe({ holder, name }: Field | Method, descriptor: string): string {
  return descriptor[0] === '('
    ? `method '${externalMethodName(holder.externalName, name, descriptor)}'`
    : `field ${holder.externalName}.${name}`;
}

/** The checks that follow a lookup. `findNestHosts` must have nothing left to do. */
export function checkUse(link: LinkInfo, member: Field | Method): void {
  const { klass, name, descriptor, accessor } = link;
  const { holder, accessFlags } = member;
  if (!accessor || accessor === holder) return;
  const isMethod = descriptor[0] === '(';

  // An array's clone is public, though Object's is not (JLS §10.7).
  const isOpen = klass.isArray && name === 'clone';
  if (!isOpen && !canAccessMember(accessor, klass, member)) {
    const abstract = isMethod && accessFlags & Access.abstract ? 'abstract ' : '';
    const level =
      accessFlags & Access.private
        ? 'private '
        : accessFlags & Access.protected
          ? 'protected '
          : '';
    const nestErrors =
      accessFlags & Access.private
        ? [holder, accessor].flatMap((each) => each.nestHostError ?? [])
        : [];
    throw javaLang(
      'IllegalAccessError',
      `class ${accessor.externalName} tried to access ${abstract}${level}${describe(member, descriptor)} ` +
        describeOrigins(accessor, holder) +
        nestErrors.map((each) => `, (${each})`).join(''),
    );
  }
  // A signature polymorphic method takes whatever the caller means by the names.
  if (member.descriptor === descriptor) constrain(accessor, member);
}

/** JVMS §5.3.4: a class must mean the same by a member's types as the class that declares it. */
function constrain(accessor: Klass, member: Field | Method): void {
  const { holder, name, descriptor } = member;
  const { constraints } = holder.universe.dictionary;
  const clash = constraints.impose(descriptor, accessor.loader, holder.loader);
  if (clash === undefined) return;
  const type = clash.replaceAll('/', '.');
  const [what, kind, culprit] =
    descriptor[0] === '('
      ? [describe(member, descriptor), 'method', `the type ${clash} used in the signature`]
      : [`field "${name}" of type ${type},`, 'field', `type ${type}`];
  throw javaLang(
    'LinkageError',
    `loader constraint violation: when resolving ${what} the class loader ` +
      `${accessor.loader.nameAndId} of the current class, ${accessor.name}, and the class loader ` +
      `${holder.loader.nameAndId} for the ${kind}'s defining class, ${holder.name}, have ` +
      `different Class objects for ${culprit} ${describeLoaders(accessor, holder)}`,
  );
}

/** Resolves references to members (JVMS §5.4.3.2 to §5.4.3.4). */
export const LinkResolver = {
  findField(link: LinkInfo): Field {
    const field = lookUpField(link.klass, link.name, link.descriptor);
    if (!field) {
      const { dialect } = link.klass.universe.library;
      const message = dialect?.missingField?.(link.klass, link.name, link.descriptor);
      throw javaLang('NoSuchFieldError', message ?? link.name);
    }
    return field;
  },

  /**
   * For a signature polymorphic method the result is its declaration, whose descriptor differs.
   * @param isInterface Whether the reference is an InterfaceMethodref.
   */
  findMethod(link: LinkInfo, isInterface: boolean): Method {
    const { klass } = link;
    if (klass.isInterface !== isInterface) {
      const [found, expected] = isInterface ? ['class', 'interface'] : ['interface', 'class'];
      const message = `Found ${found} ${klass.externalName}, but ${expected} was expected`;
      throw javaLang('IncompatibleClassChangeError', message);
    }
    const method = lookUpMethod(link);
    if (
      !method &&
      link.name === '<init>' &&
      klass.findInheritedMethod(link.name, link.descriptor)
    ) {
      const name = externalMethodName('', link.name, link.descriptor);
      throw javaLang('NoSuchMethodError', `${klass.externalName}: method '${name}' not found`);
    }
    if (!method) {
      const name = externalMethodName(klass.externalName, link.name, link.descriptor);
      throw javaLang('NoSuchMethodError', `'${name}'`);
    }
    return method;
  },

  /** For a field handle. The library checks access to it, which leaves the loader constraints. */
  resolveField(link: LinkInfo): Field {
    const field = LinkResolver.findField(link);
    if (link.accessor) constrain(link.accessor, field);
    return field;
  },

  /** `findMethod`, and the checks that follow it. */
  *resolveMethod(thread: JavaThread, link: LinkInfo, isInterface: boolean): Routine<Method> {
    const method = LinkResolver.findMethod(link, isInterface);
    for (let next; (next = findNestHosts(thread, link.accessor, method));) yield* next;
    checkUse(link, method);
    return method;
  },

  /** Throws unless the method is static exactly if the call is. */
  checkStatic(method: Method, isStaticCall: boolean, named: Klass): void {
    if (method.isStatic === isStaticCall) return;
    const instance = named.isInterface ? 'Expected instance not static' : 'Expecting non-static';
    const expected = isStaticCall ? 'Expected static' : instance;
    throw javaLang('IncompatibleClassChangeError', `${expected} method '${method.externalName}'`);
  },

  /** JVMS §6.5 invokespecial: what a call from `caller` through the class `named` runs. */
  selectSpecial(caller: Klass | undefined, named: Klass, resolved: Method): Method {
    const { name, descriptor } = resolved;
    if (name === '<init>') return resolved;
    if (caller && named.isInterface && caller !== named && !caller.interfaces.includes(named)) {
      // Or a call could get past the override in a superclass.
      if (!isExempt(caller)) {
        const place = caller.universe.library.dialect?.indirectInterface ?? 'in an indirect';
        const message = `Interface method reference: '${resolved.externalName}', is ${place} superinterface of ${caller.externalName}`;
        throw javaLang('IncompatibleClassChangeError', message);
      }
    }
    const isSuperCall =
      caller && !named.isInterface && caller !== named && caller.isSubtypeOf(named);
    const start = isSuperCall ? caller.superclass! : named;
    let method = isSuperCall ? start.findInheritedMethod(name, descriptor) : resolved;
    while (method?.isStatic)
      method = method.holder.superclass?.findInheritedMethod(name, descriptor);
    if (!method || (method.holder.isInterface && method.holder !== start)) {
      method = findDefault(start, resolved, false) ?? method;
    }
    if (!method) throw javaLang('AbstractMethodError', `'${resolved.externalName}'`);
    if (caller && method !== resolved) constrain(caller, method);
    if (method.isAbstract) {
      const called = externalMethodName(named.externalName, name, descriptor);
      throw javaLang('AbstractMethodError', `'${called}'`);
    }
    return method;
  },
};
