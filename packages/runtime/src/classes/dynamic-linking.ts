import type { Address, Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { parseMethodDescriptor } from '@zerospot/classfile';
import { ConstantTag, ReferenceKind } from '@zerospot/classfile/constants';
import { Adapter } from '@zerospot/interpreter/constants';
import { box } from '../oops/boxing.js';
import { classAccessError } from '../oops/class-access.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { BootstrapInfo, CallSiteTarget, InvokeUpcalls } from '../threads/upcalls.js';
import { type Handle, javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { rememberFailure, repeatFailure, resolveClassAt } from './class-constants.js';
import { resolveType } from './class-loading.js';
import { initializeClass } from './initialization.js';
import { LinkResolver } from './link-resolver.js';
import { resolveMemberAt } from './member-constants.js';

// The class library does the linking itself (JVMS §5.4.3.5, §5.4.3.6). This gets its arguments ready.

/** How deeply dynamic constants may be one another's arguments. A cycle ends here too. */
const MAXIMUM_NESTING = 256;

function invokeUpcalls({ vm }: JavaThread, caller: Klass): InvokeUpcalls {
  if (vm.library.invoke) return vm.library.invoke;
  throw javaLang('LinkageError', `${caller.externalName} needs java.lang.invoke, and so a JDK`);
}

function* accessibleType(thread: JavaThread, caller: Klass, descriptor: string): Routine<Klass> {
  const klass = yield* resolveType(thread, caller, descriptor);
  const error = classAccessError(caller, klass);
  if (error) throw error;
  return klass;
}

/** The MethodType that a descriptor means in `caller`. */
export function* methodTypeOf(
  thread: JavaThread,
  caller: Klass,
  descriptor: string,
): Routine<Handle> {
  const upcalls = invokeUpcalls(thread, caller);
  const { parameters, returns } = parseMethodDescriptor(descriptor);
  const types: Klass[] = [];
  for (const each of parameters) types.push(yield* accessibleType(thread, caller, each));
  const result = yield* accessibleType(thread, caller, returns);
  return thread.handle(yield* upcalls.methodType(thread, result, types));
}

/** The MethodType of a method descriptor, or the Class of a field descriptor. */
function* typeOf(thread: JavaThread, caller: Klass, descriptor: string): Routine<Handle> {
  if (descriptor[0] === '(') return yield* methodTypeOf(thread, caller, descriptor);
  return thread.handle((yield* accessibleType(thread, caller, descriptor)).mirror);
}

function* linkMethodHandle(thread: JavaThread, caller: Klass, index: number): Routine<Ref> {
  const upcalls = invokeUpcalls(thread, caller);
  const { referenceKind, referenceIndex, classIndex, tag, name, descriptor } =
    caller.pool.methodHandle(index);
  const named = yield* resolveClassAt(thread, caller, classIndex);
  const isField = referenceKind <= ReferenceKind.putStatic;
  if (!isField && named.isInterface !== (tag === ConstantTag.interfaceMethodref)) {
    const tags = ['CONSTANT_MethodRef', 'CONSTANT_InterfaceMethodRef'];
    const [found, expected] = named.isInterface ? tags : tags.reverse();
    const message =
      `Inconsistent constant pool data in classfile for class ${named.externalName}. ` +
      `Method '${externalMethodName('', name, descriptor)}' at index ${index} is ${found} and should be ${expected}`;
    throw javaLang('IncompatibleClassChangeError', message);
  }
  // The library would wrap the errors of resolution in its own.
  if (isField) {
    LinkResolver.resolveField({ klass: named, name, descriptor, accessor: caller });
  } else {
    for (let next; (next = resolveMemberAt(thread, caller, referenceIndex));) yield* next;
    const method = caller.constants.resolved.get(referenceIndex) as Method;
    LinkResolver.checkStatic(method, referenceKind === ReferenceKind.invokeStatic, named);
    if (referenceKind === ReferenceKind.invokeSpecial)
      LinkResolver.selectSpecial(caller, named, method);
  }
  const type = yield* typeOf(thread, caller, descriptor);
  return yield* upcalls.methodHandle(thread, caller, referenceKind, { klass: named, name, type });
}

/** Any loadable constant as an object. */
function* loadConstant(thread: JavaThread, caller: Klass, index: number): Routine<Handle> {
  const { vm } = thread;
  const { pool } = caller;
  switch (pool.tag(index)) {
    case ConstantTag.integer:
      return thread.handle(box(vm, BasicType.int, pool.integer(index)));
    case ConstantTag.float:
      return thread.handle(box(vm, BasicType.float, pool.float(index)));
    case ConstantTag.long:
      return thread.handle(box(vm, BasicType.long, pool.long(index)));
    case ConstantTag.double:
      return thread.handle(box(vm, BasicType.double, pool.double(index)));
    case ConstantTag.class:
      return thread.handle((yield* resolveClassAt(thread, caller, index)).mirror);
    default: {
      const root = yield* resolveRootAt(thread, caller, index);
      return thread.handle(vm.arena.i32[root]);
    }
  }
}

function* bootstrapInfo(thread: JavaThread, caller: Klass, index: number): Routine<BootstrapInfo> {
  const { bootstrapMethodIndex, name, descriptor } = caller.pool.dynamic(index);
  const specifier = caller.file!.attribute('BootstrapMethods')![bootstrapMethodIndex];
  const method = yield* loadConstant(thread, caller, specifier.bootstrapMethodRef);
  const type = yield* typeOf(thread, caller, descriptor);
  const staticArguments: Handle[] = [];
  for (const each of specifier.bootstrapArguments) {
    staticArguments.push(yield* loadConstant(thread, caller, each));
  }
  return { caller, index, method, name, type, staticArguments };
}

/** As `resolveRootAt`, if that would run no Java. */
export function rootAtHand(owner: Klass, index: number): Address | undefined {
  const { pool, constants, metaspace, universe } = owner;
  if (pool.tag(index) === ConstantTag.string && !constants.roots.has(index)) {
    const text = pool.string(index);
    if (!metaspace.isCollectible) return universe.strings.literal(text);
    constants.roots.set(index, metaspace.newRoot(universe.strings.intern(text)));
  }
  return constants.roots.get(index);
}

/** The root that holds a String, MethodType, MethodHandle or Dynamic; primitives are boxed. */
export function* resolveRootAt(thread: JavaThread, owner: Klass, index: number): Routine<Address> {
  const { constants, metaspace } = owner;
  const known = rootAtHand(owner, index);
  if (known !== undefined) return known;
  repeatFailure(thread, owner, index);
  let value: Ref;
  try {
    value = yield* linkConstant(thread, owner, index);
  } catch (error) {
    throw yield* rememberFailure(thread, owner, index, error);
  }
  // Of the threads that raced to resolve it, the first to finish decides.
  repeatFailure(thread, owner, index);
  if (!constants.roots.has(index)) constants.roots.set(index, metaspace.newRoot(value));
  return constants.roots.get(index)!;
}

function* linkConstant(thread: JavaThread, caller: Klass, index: number): Routine<Ref> {
  const { pool } = caller;
  const tag = pool.tag(index);
  if (tag === ConstantTag.methodHandle) return yield* linkMethodHandle(thread, caller, index);
  if (tag === ConstantTag.methodType) {
    return (yield* methodTypeOf(thread, caller, pool.methodType(index))).ref;
  }
  if (thread.constantNesting === MAXIMUM_NESTING) throw javaLang('StackOverflowError');
  thread.constantNesting++;
  try {
    const bootstrap = yield* bootstrapInfo(thread, caller, index);
    return yield* invokeUpcalls(thread, caller).dynamicConstant(thread, bootstrap);
  } finally {
    thread.constantNesting--;
  }
}

function* newAdapter(
  thread: JavaThread,
  { metaspace }: Klass,
  { method, appendix }: CallSiteTarget,
): Routine<Address> {
  const { arena } = thread.vm;
  metaspace.keepAlive(method.holder.metaspace);
  yield* initializeClass(thread, method.holder);
  const adapter = metaspace.owning(() => arena.metadata.allocate(Adapter.size));
  arena.i32[adapter + Adapter.method] = method.address;
  arena.i32[adapter + Adapter.appendix] = appendix.ref && metaspace.newRoot(appendix.ref);
  return adapter;
}

/** Links one invokedynamic instruction, and gives its Adapter. */
export function* linkCallSite(thread: JavaThread, caller: Klass, index: number): Routine<Address> {
  const bootstrap = yield* bootstrapInfo(thread, caller, index);
  return yield* newAdapter(
    thread,
    caller,
    yield* invokeUpcalls(thread, caller).callSite(thread, bootstrap),
  );
}

/** Links a call of a signature polymorphic method with this descriptor, and gives its Adapter. */
export function* linkPolymorphicCall(
  thread: JavaThread,
  caller: Klass,
  method: Method,
  descriptor: string,
): Routine<Address> {
  const type = yield* methodTypeOf(thread, caller, descriptor);
  const target = yield* invokeUpcalls(thread, caller).polymorphicCall(thread, caller, method, type);
  return yield* newAdapter(thread, caller, target);
}
