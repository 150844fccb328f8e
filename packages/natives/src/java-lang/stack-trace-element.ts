import type { Ref } from '@zerospot/arena';
import {
  javaField,
  type JavaFrame,
  javaLang,
  type Method,
  natives,
  nonNull,
  type Vm,
} from '@zerospot/runtime';
import { backtraceDepth, backtraceFrame } from './backtrace.js';
import { backtraceField } from './throwable.js';

export const STACK_TRACE_ELEMENT = 'java/lang/StackTraceElement';

const declaringClassObjectField = javaField(STACK_TRACE_ELEMENT, 'declaringClassObject');
const declaringClassField = javaField(STACK_TRACE_ELEMENT, 'declaringClass');
const methodNameField = javaField(STACK_TRACE_ELEMENT, 'methodName');
const fileNameField = javaField(STACK_TRACE_ELEMENT, 'fileName');
const lineNumberField = javaField(STACK_TRACE_ELEMENT, 'lineNumber');
const moduleNameField = javaField(STACK_TRACE_ELEMENT, 'moduleName');
const moduleVersionField = javaField(STACK_TRACE_ELEMENT, 'moduleVersion');
const classLoaderNameField = javaField(STACK_TRACE_ELEMENT, 'classLoaderName');
const loaderNameField = javaField('java/lang/ClassLoader', 'name');

export function fillStackTraceElement(vm: Vm, element: Ref, method: Method, bci: number): void {
  const { holder } = method;
  const { loader, module } = holder;
  const intern = (text: string | undefined): Ref => (text ? vm.strings.intern(text) : 0);
  declaringClassObjectField.set(vm, element, holder.mirror);
  declaringClassField.set(vm, element, intern(holder.externalName));
  methodNameField.set(vm, element, intern(method.name));
  fileNameField.set(vm, element, intern(holder.sourceFile));
  lineNumberField.set(vm, element, method.lineAt(bci));
  moduleNameField.set(vm, element, intern(module.name));
  moduleVersionField.set(vm, element, intern(module.description.version));
  if (!loader.isBoot) classLoaderNameField.set(vm, element, loaderNameField.get(vm, loader.object));
}

/** A `StackTraceElement[]`. That class must be initialised. */
export function newStackTrace(vm: Vm, frames: readonly JavaFrame[]): Ref {
  const klass = vm.dictionary.bootClass(STACK_TRACE_ELEMENT);
  const elements = frames.map(({ method, bci }) => {
    const element = vm.objects.newInstance(klass);
    fillStackTraceElement(vm, element, method, bci);
    return element;
  });
  return vm.objects.newObjectArray(klass, elements);
}

/** Fills the elements of a `StackTraceElement[]` from an exception's backtrace. */
export function fillStackTrace(vm: Vm, elements: Ref, backtrace: Ref): void {
  if (vm.objects.length(nonNull(elements)) !== backtraceDepth(vm, backtrace)) {
    throw javaLang('IndexOutOfBoundsException');
  }
  vm.objects.elements(elements).forEach((element, index) => {
    const { method, bci } = backtraceFrame(vm, backtrace, index);
    fillStackTraceElement(vm, nonNull(element), method, bci);
  });
}

export const stackTraceElementNatives = natives(STACK_TRACE_ELEMENT, {
  'initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V': (
    { vm },
    elements: Ref,
    throwable: Ref,
  ) => fillStackTrace(vm, elements, backtraceField.get(vm, nonNull(throwable))),
});
