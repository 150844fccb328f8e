import type { Ref } from '@zerospot/arena';
import { ArrayField, KlassFlag } from '@zerospot/arena/constants';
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
  const { holder } = method;
  if (holder.isHidden || method.hasVmAnnotation(VmAnnotation.hidden)) return true;
  // Of the linkers, only `linkToNative` ever has a frame.
  return method.isNative && holder.universe.methodHandles.kindOf(method) !== undefined;
}

/**
 * The stack trace of a new exception, as an `int[]` of [Method, bcp] pairs. It leaves out hidden
 * frames and those that are constructing the exception.
 * One more element at the end tells that the frame which threw was a hidden one.
 *
 * If a method's class could be unloaded, the backtrace is an `Object[]` of that array and the mirrors.
 */
export function captureBacktrace(thread: JavaThread, exceptionClass: Klass): Ref {
  const { flags, objects } = thread.vm;
  const limit = 2 * flags.maxStackTraceDepth;
  const pairs: number[] = [];
  let mirrors: Set<Ref> | undefined;
  let thrower: Method | undefined;
  let skipping: string | undefined = 'fillInStackTrace';
  forEachFrame(thread, (method, bcp) => {
    if (skipping !== undefined) {
      if (method.name === '<init>') skipping = '<init>';
      if (method.name === skipping && exceptionClass.isSubtypeOf(method.holder)) return false;
      skipping = undefined;
    }
    thrower ??= method;
    if (isHiddenFrame(method)) return false;
    if (method.holder.metaspace.isCollectible) (mirrors ??= new Set()).add(method.holder.mirror);
    return pairs.push(method.address, bcp) === limit;
  });
  if (thrower && isHiddenFrame(thrower)) pairs.push(0);
  const array = objects.newIntArray(pairs);
  return mirrors ? objects.newObjectArray('java/lang/Object', [array, ...mirrors]) : array;
}

function pairsOf({ objects }: Vm, backtrace: Ref): Ref {
  const hasMirrors = backtrace !== 0 && objects.klassOf(backtrace).flags & KlassFlag.objectArray;
  return hasMirrors ? objects.element(backtrace, 0) : backtrace;
}

export function backtraceDepth(vm: Vm, backtrace: Ref): number {
  return vm.objects.length(pairsOf(vm, backtrace)) >> 1;
}

export function backtraceFrame(vm: Vm, backtrace: Ref, index: number): JavaFrame {
  const pair = pairsOf(vm, backtrace) + ArrayField.elements + 2 * index;
  const method = vm.klasses.methodAt(vm.arena.i32[pair]);
  return { method, bci: method.bciAt(vm.arena.i32[pair + 1]) };
}

/** The frame that threw, unless the backtrace, which may be null, lacks it. */
export function backtraceOrigin(vm: Vm, backtrace: Ref): JavaFrame | undefined {
  const length = vm.objects.length(pairsOf(vm, backtrace));
  return length === 0 || length & 1 ? undefined : backtraceFrame(vm, backtrace, 0);
}
