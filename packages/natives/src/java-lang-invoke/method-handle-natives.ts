import type { Ref } from '@zerospot/arena';
import { BasicType, MemberNameField } from '@zerospot/arena/constants';
import { ReferenceKind } from '@zerospot/classfile/constants';
import {
  box,
  findSignaturePolymorphic,
  type Handle,
  isThrown,
  javaField,
  javaLang,
  type JavaThread,
  type Klass,
  linkClass,
  type LinkInfo,
  LinkResolver,
  type NativeFunction,
  natives,
  nothingToDo,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { fieldOf, isReflectedField, methodOf } from '../java-lang-reflect/members.js';
import { initField, initMethod, MemberFlag, memberName, targetOf } from './member-name.js';

/** The mode of `MethodHandles.publicLookup()`, whose lookup class stands for nobody. */
const UNCONDITIONAL = 0x20;

const returnTypeField = javaField('java/lang/invoke/MethodType', 'rtype');
const parameterTypesField = javaField('java/lang/invoke/MethodType', 'ptypes');
const targetField = javaField('java/lang/invoke/CallSite', 'target');

/** `MemberName.type` is a MethodType, a Class or a descriptor. */
function descriptorOf(vm: Vm, type: Ref): string {
  const { objects } = vm;
  const ofMirror = (mirror: Ref): string => objects.klassOfMirror(mirror).descriptor;
  const { name } = objects.klassOf(type);
  if (name === 'java/lang/Class') return ofMirror(type);
  if (name === 'java/lang/String') return vm.strings.read(type);
  const parameters = objects.elements(parameterTypesField.get(vm, type));
  return `(${parameters.map(ofMirror).join('')})${ofMirror(returnTypeField.get(vm, type))}`;
}

function* resolveMethod(
  thread: JavaThread,
  member: Handle,
  link: LinkInfo,
  kind: ReferenceKind,
): Routine {
  const { vm } = thread;
  const { klass, name, descriptor, accessor } = link;
  const dispatches = kind === ReferenceKind.invokeVirtual || kind === ReferenceKind.invokeInterface;
  const isInterface = dispatches ? kind === ReferenceKind.invokeInterface : klass.isInterface;
  let method = yield* LinkResolver.resolveMethod(thread, link, isInterface);
  if (method === findSignaturePolymorphic(method.holder, name)) {
    // The library makes its own invokers for all but the five primitives.
    const linker = vm.methodHandles.find(name, descriptor);
    if (!linker) throw javaLang('NoSuchMethodError', 'method resolution failed');
    method = linker;
  }
  LinkResolver.checkStatic(method, kind === ReferenceKind.invokeStatic, klass);
  if (kind === ReferenceKind.invokeSpecial)
    method = LinkResolver.selectSpecial(accessor, klass, method);
  initMethod(vm, member.ref, method, dispatches ? klass : undefined);
}

function* resolve(thread: JavaThread, member: Handle, accessor: Klass | undefined): Routine {
  const { vm } = thread;
  const flags = memberName.flags.get(vm, member.ref);
  const kind: ReferenceKind = flags >>> MemberFlag.referenceKindShift;
  const name = vm.strings.read(memberName.name.get(vm, member.ref));
  const descriptor = descriptorOf(vm, memberName.type.get(vm, member.ref));
  let klass = vm.objects.klassOfMirror(memberName.clazz.get(vm, member.ref));
  if (klass.isPrimitive || name === '<clinit>') {
    if (flags & MemberFlag.field) throw javaLang('NoSuchFieldError', 'field resolution failed');
    throw javaLang('NoSuchMethodError', 'method resolution failed');
  }
  if (klass.isArray) klass = klass.superclass!;
  yield* linkClass(thread, klass);
  if (flags & MemberFlag.field) {
    const field = LinkResolver.resolveField({ klass, name, descriptor, accessor });
    initField(vm, member.ref, field, kind >= ReferenceKind.putField);
  } else {
    yield* resolveMethod(thread, member, { klass, name, descriptor, accessor }, kind);
  }
}

const fieldOffset: NativeFunction = ({ vm }, member: Ref) =>
  BigInt(vm.arena.i32[member + MemberNameField.vmindex]);

/** Nothing is compiled against a call site's target, so a store is all that a change takes. */
const setTarget: NativeFunction = ({ vm }, site: Ref, target: Ref) =>
  targetField.set(vm, site, target);

export const methodHandleNativesNatives = natives('java/lang/invoke/MethodHandleNatives', {
  'registerNatives()V': nothingToDo,

  'init(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V': (
    { vm },
    member: Ref,
    reflected: Ref,
  ) => {
    if (isReflectedField(vm, reflected))
      return initField(vm, member, fieldOf(vm, reflected), false);
    const method = methodOf(vm, reflected);
    if (method === findSignaturePolymorphic(method.holder, method.name)) return;
    initMethod(vm, member, method, method.holder);
  },

  // Only the members of stack frames lack these: reflection and lookups give their own.
  'expand(Ljava/lang/invoke/MemberName;)V': ({ vm }, member: Ref) => {
    const { name, descriptor } = targetOf(vm, member);
    if (memberName.name.get(vm, member) === 0)
      memberName.name.set(vm, member, vm.strings.intern(name));
    if (memberName.type.get(vm, member) === 0)
      memberName.type.set(vm, member, vm.strings.create(descriptor));
  },

  *'resolve(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;'(
    thread,
    object: Ref,
    caller: Ref,
    lookupMode: number,
    isSpeculative: boolean,
  ) {
    const { vm } = thread;
    if (vm.arena.i32[object + MemberNameField.vmtarget] !== 0) return object;
    const member = thread.handle(object);
    const isChecked = caller !== 0 && lookupMode !== UNCONDITIONAL;
    try {
      yield* resolve(thread, member, isChecked ? vm.objects.klassOfMirror(caller) : undefined);
      return member.ref;
    } catch (error) {
      if (isSpeculative && isThrown(vm, error, 'java/lang/IncompatibleClassChangeError')) return 0;
      throw error;
    }
  },

  'objectFieldOffset(Ljava/lang/invoke/MemberName;)J': fieldOffset,
  'staticFieldOffset(Ljava/lang/invoke/MemberName;)J': fieldOffset,
  'staticFieldBase(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;': ({ vm }, member: Ref) =>
    memberName.clazz.get(vm, member),

  // For the library's assertions, which want a negative index exactly where a call does not dispatch.
  'getMemberVMInfo(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;': ({ vm }, member: Ref) => {
    const index = Math.abs(vm.arena.i32[member + MemberNameField.vmindex]) || -1;
    const isField = (memberName.flags.get(vm, member) & MemberFlag.field) !== 0;
    return vm.objects.newObjectArray('java/lang/Object', [
      box(vm, BasicType.long, BigInt(index)),
      isField ? memberName.clazz.get(vm, member) : member,
    ]);
  },
  // It leaves the box empty, which ends the list of constants to compare, as in a product HotSpot.
  'getNamedCon(I[Ljava/lang/Object;)I': () => 0,

  'setCallSiteTargetNormal(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V': setTarget,
  'setCallSiteTargetVolatile(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V':
    setTarget,
  'clearCallSiteContext(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V': nothingToDo,
});
