import type { Ref } from '@zerospot/arena';
import { MemberNameField } from '@zerospot/arena/constants';
import { ReferenceKind } from '@zerospot/classfile/constants';
import { type Field, javaField, type Klass, type Method, type Vm } from '@zerospot/runtime';
import { fieldModifiers, isTrustedFinal, methodModifiers } from '../java-lang-reflect/members.js';
import { VmAnnotation } from '../library/java-classes.js';

/** `MemberName.flags`, above the 16 bits of access flags. */
export const enum MemberFlag {
  method = 0x1_0000,
  constructor = 0x2_0000,
  field = 0x4_0000,
  callerSensitive = 0x10_0000,
  trustedFinal = 0x20_0000,
  hidden = 0x40_0000,
  referenceKindShift = 24,
}

const MEMBER_NAME = 'java/lang/invoke/MemberName';

export const memberName = {
  clazz: javaField(MEMBER_NAME, 'clazz'),
  name: javaField(MEMBER_NAME, 'name'),
  type: javaField(MEMBER_NAME, 'type'),
  flags: javaField(MEMBER_NAME, 'flags'),
};

/** The method that a resolved MemberName stands for. */
export function targetOf(vm: Vm, member: Ref): Method {
  return vm.klasses.methodAt(vm.arena.i32[member + MemberNameField.vmtarget]);
}

function fill(
  vm: Vm,
  member: Ref,
  owner: Klass,
  flags: number,
  kind: ReferenceKind,
  index: number,
): void {
  memberName.clazz.set(vm, member, owner.mirror);
  memberName.flags.set(vm, member, flags | (kind << MemberFlag.referenceKindShift));
  vm.arena.i32[member + MemberNameField.vmindex] = index;
}

export function initField(vm: Vm, member: Ref, field: Field, isSetter: boolean): void {
  const flags =
    fieldModifiers(field) |
    MemberFlag.field |
    (isTrustedFinal(field) ? MemberFlag.trustedFinal : 0);
  const getter = field.isStatic ? ReferenceKind.getStatic : ReferenceKind.getField;
  const setter = field.isStatic ? ReferenceKind.putStatic : ReferenceKind.putField;
  fill(vm, member, field.holder, flags, isSetter ? setter : getter, 4 * field.offset);
}

/**
 * Makes a MemberName stand for a method, and chooses how it is called.
 * @param named The class through which a call dispatches. With none, it calls exactly this method.
 */
export function initMethod(vm: Vm, member: Ref, method: Method, named?: Klass): void {
  const { holder } = method;
  let flags =
    methodModifiers(method) |
    (method.name === '<init>' ? MemberFlag.constructor : MemberFlag.method);
  if (isCallerSensitive(method)) flags |= MemberFlag.callerSensitive;
  vm.arena.i32[member + MemberNameField.vmtarget] = method.address;
  if (!named || method.isStaticallyBound) {
    const kind = method.isStatic ? ReferenceKind.invokeStatic : ReferenceKind.invokeSpecial;
    fill(vm, member, holder, flags, kind, 0);
  } else if (!holder.isInterface) {
    fill(vm, member, holder, flags, ReferenceKind.invokeVirtual, method.vtableOffset);
  } else if (named.isInterface) {
    fill(
      vm,
      member,
      holder,
      flags,
      ReferenceKind.invokeInterface,
      -vm.selectors.forCall(holder, method),
    );
  } else {
    // The library wants a class for a virtual call, even of a method that only an interface declares.
    fill(
      vm,
      member,
      named,
      flags,
      ReferenceKind.invokeVirtual,
      -vm.selectors.forCall(named, method),
    );
  }
}

export function isCallerSensitive(method: Method): boolean {
  return method.hasVmAnnotation(VmAnnotation.callerSensitive);
}
