import type { Address, Ref } from '@zerospot/arena';
import { ArrayField, StackField } from '@zerospot/arena/constants';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import type { Klass } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import type { Vm } from '../vm.js';
import type { JavaThread } from './java-thread.js';

/** One activation of a Java or native method. */
export interface JavaFrame {
  readonly method: Method;
  /** -1 in a native method. */
  readonly bci: number;
}

/** Calls `visit` for each method on a thread's stack, youngest first, until it returns true. */
export function forEachFrame(
  thread: JavaThread,
  visit: (method: Method, bcp: Address, frame: Address) => boolean | void,
): void {
  const { arena, klasses } = thread.vm;
  const { i32 } = arena;
  thread.osThread?.stop();
  let frame = i32[thread.address + StackField.topFrame];
  for (; frame !== 0; frame = i32[frame + FrameField.nextFrame]) {
    if (i32[frame + FrameField.frameType] !== FrameType.interpreter) continue;
    const method = klasses.methodAt(i32[frame + FrameField.method]);
    if (visit(method, i32[frame + FrameField.bcp], frame)) return;
  }
}

/** The objects in a frame's monitor slots, the last one entered first. */
export function monitorsOf({ arena: { i32 } }: Vm, frame: Address): Ref[] {
  const objects: Ref[] = [];
  const first = frame + FrameField.firstMonitor;
  for (let slot = i32[frame + FrameField.stackBase]; slot <= first; slot += Word.units) {
    if (i32[slot] !== 0) objects.push(i32[slot]);
  }
  return objects;
}

/** Every activation on a thread's stack, youngest first, hidden ones too. */
export function javaFrames(thread: JavaThread): JavaFrame[] {
  const frames: JavaFrame[] = [];
  forEachFrame(thread, (method, bcp) => void frames.push({ method, bci: method.bciAt(bcp) }));
  return frames;
}

/** Whether a method only carries out a reflective or method handle call, and so is nobody's caller. */
export function isCallPlumbing(method: Method): boolean {
  const { holder } = method;
  if (holder.name === 'java/lang/reflect/Method') return method.name === 'invoke';
  if (method.hasVmAnnotation('Ljava/lang/invoke/LambdaForm$Compiled;')) return true;
  for (let klass = holder.superclass; klass; klass = klass.superclass) {
    if (klass.name === 'jdk/internal/reflect/MethodAccessorImpl') return klass.loader.isBoot;
  }
  return false;
}

/** The class of the method `depth` calls up from the running native, which is depth 0. */
export function callerClass(thread: JavaThread, depth: number): Klass | undefined {
  let found: Klass | undefined;
  let seen = 0;
  forEachFrame(thread, (method) => {
    if ((seen > 1 && isCallPlumbing(method)) || seen++ < depth) return false;
    found = method.holder;
    return true;
  });
  return found;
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
    return !method.isHidden && pairs.push(method.address, bcp) === limit;
  });
  if (thrower?.isHidden) pairs.push(0);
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
