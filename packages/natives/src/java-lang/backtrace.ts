import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import {
  forEachFrame,
  type JavaFrame,
  type JavaThread,
  type Klass,
  type Method,
  type Vm,
} from '@zerospot/runtime';
import { VmAnnotation } from '../library/java-classes.js';

/** Whether stack traces leave a method out. */
export function isHiddenFrame(method: Method): boolean {
  return method.holder.isHidden || method.hasVmAnnotation(VmAnnotation.hidden);
}

/**
 * The stack trace of a new exception, as an `int[]` of [Method, bcp] pairs. It leaves out hidden
 * frames and those that are constructing the exception. Methods are never freed, so it stays valid.
 * One more element at the end tells that the frame which threw was a hidden one.
 */
export function captureBacktrace(thread: JavaThread, exceptionClass: Klass): Ref {
  const { flags, objects } = thread.vm;
  const limit = 2 * flags.maxStackTraceDepth;
  const pairs: number[] = [];
  let thrower: Method | undefined;
  let skipping: string | undefined = 'fillInStackTrace';
  forEachFrame(thread, (method, bcp) => {
    if (skipping !== undefined) {
      if (method.name === '<init>') skipping = '<init>';
      if (method.name === skipping && exceptionClass.isSubtypeOf(method.holder)) return false;
      skipping = undefined;
    }
    thrower ??= method;
    return !isHiddenFrame(method) && pairs.push(method.address, bcp) === limit;
  });
  if (thrower && isHiddenFrame(thrower)) pairs.push(0);
  return objects.newIntArray(pairs);
}

export function backtraceDepth(vm: Vm, backtrace: Ref): number {
  return vm.objects.length(backtrace) >> 1;
}

export function backtraceFrame(vm: Vm, backtrace: Ref, index: number): JavaFrame {
  const pair = backtrace + ArrayField.elements + 2 * index;
  const method = vm.klasses.methodAt(vm.arena.i32[pair]);
  return { method, bci: method.bciAt(vm.arena.i32[pair + 1]) };
}

/** The frame that threw, unless the backtrace, which may be null, lacks it. */
export function backtraceOrigin(vm: Vm, backtrace: Ref): JavaFrame | undefined {
  const length = vm.objects.length(backtrace);
  return length === 0 || length & 1 ? undefined : backtraceFrame(vm, backtrace, 0);
}
