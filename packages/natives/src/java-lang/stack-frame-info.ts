import type { Ref } from '@zerospot/arena';
import { MemberNameField } from '@zerospot/arena/constants';
import {
  type FieldAccess,
  javaField,
  type JavaFrame,
  type NativeTable,
  natives,
  type Vm,
} from '@zerospot/runtime';
import {
  initMethod,
  isCallerSensitive,
  MemberFlag,
  targetOf,
} from '../java-lang-invoke/member-name.js';
import { methodModifiers } from '../java-lang-reflect/members.js';
import { isHiddenFrame } from './backtrace.js';
import { fillStackTraceElement, STACK_TRACE_ELEMENT } from './stack-trace-element.js';

// The objects in which a StackWalker gives out frames.

const INFO = 'java/lang/StackFrameInfo';
const CLASS_INFO = 'java/lang/ClassFrameInfo';
const RESOLVED_METHOD = 'java/lang/invoke/ResolvedMethodName';

const bciField = javaField(INFO, 'bci');
const memberNameField = javaField(INFO, 'memberName');
const nameField = javaField(INFO, 'name');
const typeField = javaField(INFO, 'type');
const classOrMemberField = javaField(CLASS_INFO, 'classOrMemberName');
const flagsField = javaField(CLASS_INFO, 'flags');
const holderField = javaField(RESOLVED_METHOD, 'vmholder');

/** The bits of `ClassFrameInfo.flags` that describe the method. The library keeps its own above. */
const METHOD_FLAGS = 0xff_ffff;

/** Puts a frame at an index of the library's buffer. */
export type FrameStore = (
  vm: Vm,
  buffer: Ref,
  index: number,
  frame: JavaFrame,
  isClassOnly: boolean,
) => void;

/** Up to release 21 an element is a Class, or a StackFrameInfo with a MemberName. */
export const memberFrames: FrameStore = (vm, buffer, index, { method, bci }, isClassOnly) => {
  if (isClassOnly) return vm.objects.setElement(buffer, index, method.holder.mirror);
  const info = vm.objects.element(buffer, index);
  initMethod(vm, memberNameField.get(vm, info), method);
  bciField.set(vm, info, Math.max(bci, 0));
};

/** In release 25 each element is a ClassFrameInfo, with a Class or a ResolvedMethodName. */
export const classFrames: FrameStore = (vm, buffer, index, { method, bci }, isClassOnly) => {
  const info = vm.objects.element(buffer, index);
  const flags =
    methodModifiers(method) |
    (isCallerSensitive(method) ? MemberFlag.callerSensitive : 0) |
    (isHiddenFrame(method) ? MemberFlag.hidden : 0);
  flagsField.set(vm, info, (flagsField.get(vm, info) & ~METHOD_FLAGS) | flags);
  if (isClassOnly) return classOrMemberField.set(vm, info, method.holder.mirror);
  const resolved = vm.objects.newInstance(holderField.resolve(vm).holder);
  holderField.set(vm, resolved, method.holder.mirror);
  vm.arena.i32[resolved + MemberNameField.vmtarget] = method.address;
  classOrMemberField.set(vm, info, resolved);
  bciField.set(vm, info, Math.max(bci, 0));
};

function elementNatives(member: FieldAccess): NativeTable {
  return natives(STACK_TRACE_ELEMENT, {
    [`initStackTraceElement(L${STACK_TRACE_ELEMENT};L${INFO};)V`]: (
      { vm },
      element: Ref,
      info: Ref,
    ) =>
      fillStackTraceElement(
        vm,
        element,
        targetOf(vm, member.get(vm, info)),
        bciField.get(vm, info),
      ),
  });
}

export const stackFrameElementNatives = elementNatives(memberNameField);

export const stackFrameNatives25 = [
  elementNatives(classOrMemberField),
  natives(INFO, {
    'expandStackFrameInfo()V': ({ vm }, self: Ref) => {
      const { name, descriptor } = targetOf(vm, classOrMemberField.get(vm, self));
      if (nameField.get(vm, self) === 0) nameField.set(vm, self, vm.strings.intern(name));
      if (typeField.get(vm, self) === 0) typeField.set(vm, self, vm.strings.create(descriptor));
    },
  }),
];
