import type { Address, Ref } from '@zerospot/arena';
import { BasicType, MemberNameField } from '@zerospot/arena/constants';
import { type DynamicReference, parseMethodDescriptor } from '@zerospot/classfile';
import { ConstantTag, ReferenceKind } from '@zerospot/classfile/constants';
import { Adapter } from '@zerospot/interpreter/constants';
import { type JavaArgument, JavaCalls } from '../calls/java-calls.js';
import { type Handle, javaLang } from '../java-error.js';
import { box } from '../oops/boxing.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName } from '../oops/method.js';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import { classAccessError } from './access.js';
import { initializeClass } from './initialization.js';
import { LinkResolver } from './link-resolver.js';

// The class library does the linking itself (JVMS §5.4.3.5, §5.4.3.6). These are the calls up to it.

/** How deeply dynamic constants may be one another's arguments. A cycle ends here too. */
const MAXIMUM_NESTING = 256;

function* upcall(thread: JavaThread, name: string, values: JavaArgument[]): Routine<Ref> {
  const natives = thread.vm.dictionary.bootClass('java/lang/invoke/MethodHandleNatives');
  return yield* JavaCalls.callStatic(
    thread,
    natives,
    name,
    natives.findMethod(name)!.descriptor,
    values,
  );
}

function* resolveType(thread: JavaThread, caller: Klass, descriptor: string): Routine<Klass> {
  const klass = yield* thread.vm.dictionary.resolveType(thread, caller, descriptor);
  const error = !caller.loader.isBoot && classAccessError(caller, klass);
  if (error) throw error;
  return klass;
}

/** The MethodType that a descriptor means in `caller`. */
export function* methodTypeOf(
  thread: JavaThread,
  caller: Klass,
  descriptor: string,
): Routine<Handle> {
  const { parameters, returns } = parseMethodDescriptor(descriptor);
  const mirrors: Ref[] = [];
  for (const each of parameters) mirrors.push((yield* resolveType(thread, caller, each)).mirror);
  const result = (yield* resolveType(thread, caller, returns)).mirror;
  const array = thread.vm.objects.newObjectArray('java/lang/Class', mirrors);
  return thread.handle(
    yield* upcall(thread, 'findMethodHandleType', [result, thread.handle(array)]),
  );
}

function internedName(thread: JavaThread, name: string): Handle {
  return thread.handle(thread.vm.strings.intern(name));
}

function* linkMethodHandle(thread: JavaThread, caller: Klass, index: number): Routine<Ref> {
  const { referenceKind, referenceIndex, classIndex, tag, name, descriptor } =
    caller.pool.methodHandle(index);
  const named = yield* caller.constants.resolveClass(thread, classIndex);
  const isField = referenceKind <= ReferenceKind.putStatic;
  if (!isField && named.isInterface !== (tag === ConstantTag.interfaceMethodref)) {
    const tags = ['CONSTANT_MethodRef', 'CONSTANT_InterfaceMethodRef'];
    const [found, expected] = named.isInterface ? tags : tags.reverse();
    const message =
      `Inconsistent constant pool data in classfile for class ${named.externalName}. ` +
      `Method '${externalMethodName('', name, descriptor)}' at index ${index} is ${found} and should be ${expected}`;
    throw javaLang('IncompatibleClassChangeError', message);
  }
  const type = isField
    ? (yield* resolveType(thread, caller, descriptor)).mirror
    : yield* methodTypeOf(thread, caller, descriptor);
  // The library would wrap the errors of resolution in its own.
  if (!isField) {
    const method = yield* caller.constants.resolveMethod(thread, referenceIndex);
    LinkResolver.checkStatic(method, referenceKind === ReferenceKind.invokeStatic);
  }
  const values = [caller.mirror, referenceKind, named.mirror, internedName(thread, name), type];
  return yield* upcall(thread, 'linkMethodHandleConstant', values);
}

/** Any loadable constant as an object. */
function* loadConstant(thread: JavaThread, caller: Klass, index: number): Routine<Handle> {
  const { vm, pool, constants } = caller;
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
      return thread.handle((yield* constants.resolveClass(thread, index)).mirror);
    default: {
      const root = yield* constants.resolveRoot(thread, index);
      return thread.handle(vm.arena.i32[root]);
    }
  }
}

/** The arguments that `linkCallSite` and `linkDynamicConstant` have in common. */
function* bootstrapArguments(
  thread: JavaThread,
  caller: Klass,
  index: number,
): Routine<JavaArgument[]> {
  const { objects } = thread.vm;
  const { bootstrapMethodIndex, name, descriptor }: DynamicReference = caller.pool.dynamic(index);
  const specifier = caller.file!.attribute('BootstrapMethods')![bootstrapMethodIndex];
  const bootstrap = yield* loadConstant(thread, caller, specifier.bootstrapMethodRef);
  const type =
    descriptor[0] === '('
      ? yield* methodTypeOf(thread, caller, descriptor)
      : (yield* resolveType(thread, caller, descriptor)).mirror;
  const statics: Handle[] = [];
  for (const each of specifier.bootstrapArguments) {
    statics.push(yield* loadConstant(thread, caller, each));
  }
  const refs = statics.map(({ ref }) => ref);
  const isBare = refs.length === 1 && refs[0] !== 0 && !objects.klassOf(refs[0]).isArray;
  const packed =
    refs.length === 0 ? 0 : isBare ? refs[0] : objects.newObjectArray('java/lang/Object', refs);
  return [caller.mirror, index, bootstrap, internedName(thread, name), type, thread.handle(packed)];
}

/** Resolves a MethodType, MethodHandle or Dynamic constant. */
export function* linkConstant(thread: JavaThread, caller: Klass, index: number): Routine<Ref> {
  const { pool } = caller;
  const tag = pool.tag(index);
  if (tag === ConstantTag.methodHandle) return yield* linkMethodHandle(thread, caller, index);
  if (tag === ConstantTag.methodType) {
    return (yield* methodTypeOf(thread, caller, pool.methodType(index))).ref;
  }
  if (thread.constantNesting === MAXIMUM_NESTING) throw javaLang('StackOverflowError');
  thread.constantNesting++;
  try {
    const values = yield* bootstrapArguments(thread, caller, index);
    return yield* upcall(thread, 'linkDynamicConstant', values);
  } finally {
    thread.constantNesting--;
  }
}

/** Calls a linker that answers with a MemberName and an appendix, and makes an Adapter of those. */
function* linkAdapter(
  thread: JavaThread,
  linker: string,
  values: JavaArgument[],
): Routine<Address> {
  const { arena, heap, objects, klasses } = thread.vm;
  const appendixBox = thread.handle(objects.newObjectArray('java/lang/Object', [0]));
  const memberName = yield* upcall(thread, linker, [...values, appendixBox]);
  const target = arena.i32[memberName + MemberNameField.vmtarget];
  yield* initializeClass(thread, klasses.methodAt(target).holder);
  const appendix = objects.element(appendixBox.ref, 0);
  const adapter = arena.metadata.allocate(Adapter.size);
  arena.i32[adapter + Adapter.method] = target;
  arena.i32[adapter + Adapter.appendix] = appendix === 0 ? 0 : heap.newRoot(appendix);
  return adapter;
}

/** Links one invokedynamic instruction. */
export function* linkCallSite(thread: JavaThread, caller: Klass, index: number): Routine<Address> {
  return yield* linkAdapter(
    thread,
    'linkCallSite',
    yield* bootstrapArguments(thread, caller, index),
  );
}

/** Links a call of `MethodHandle.invoke`, `invokeExact` or an access mode of VarHandle. */
export function* linkPolymorphicCall(
  thread: JavaThread,
  caller: Klass,
  holder: Klass,
  name: string,
  descriptor: string,
): Routine<Address> {
  const type = yield* methodTypeOf(thread, caller, descriptor);
  const kind = ReferenceKind.invokeVirtual;
  const values = [caller.mirror, kind, holder.mirror, internedName(thread, name), type];
  return yield* linkAdapter(thread, 'linkMethod', values);
}
