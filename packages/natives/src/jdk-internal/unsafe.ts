import type { Ref } from '@zerospot/arena';
import { ArrayField, KlassField, KlassFlag } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  initializeClass,
  intrinsic,
  JavaError,
  javaLang,
  type JavaThread,
  JavaThrowable,
  type Klass,
  natives,
  nonNull,
  nothingToDo,
  type Routine,
  ThreadStatus,
  type Vm,
} from '@zerospot/runtime';
import { defineFromArray } from '../java-lang/class-loader.js';
import { threadOf } from '../library/threads.js';

function allocateInstance(thread: JavaThread, _: Ref, mirror: Ref): Ref | Routine<Ref> {
  const { objects } = thread.vm;
  const klass = objects.klassOfMirror(nonNull(mirror));
  if (klass.accessFlags & Access.abstract) {
    throw javaLang('InstantiationException', klass.isPrimitive ? undefined : klass.externalName);
  }
  if (klass.name === 'java/lang/Class') throw javaLang('IllegalAccessException', 'java.lang.Class');
  if (!klass.isInitialized) return initializeAndAllocate(thread, klass);
  thread.vm.arena.i32[klass.address + KlassField.flags] |= KlassFlag.allocatable;
  return objects.newInstance(klass);
}

function* initializeAndAllocate(thread: JavaThread, klass: Klass): Routine<Ref> {
  yield* initializeClass(thread, klass);
  return thread.vm.objects.newInstance(klass);
}

function arrayKlass(vm: Vm, mirror: Ref): Klass {
  const klass = vm.objects.klassOfMirror(mirror);
  if (!klass.isArray) throw new JavaError('java/io/InvalidClassException');
  return klass;
}

/** @param time An epoch in milliseconds if absolute; else nanoseconds, with 0 for no timeout. */
function* park(thread: JavaThread, _: Ref, isAbsolute: boolean, time: bigint): Routine {
  const isTimed = isAbsolute || time !== 0n;
  const nanos = isAbsolute ? time * 1_000_000n - thread.vm.host.epochNanos() : time;
  const millis = isTimed ? Number(nanos) / 1e6 : Infinity;
  const status = isTimed ? ThreadStatus.timedParked : ThreadStatus.parked;
  if (millis > 0) yield* thread.blockInterruptibly(status, millis, () => thread.hasPermit);
  thread.hasPermit = false;
}

function unpark({ vm }: JavaThread, _: Ref, threadObject: Ref): void {
  const target = threadObject === 0 ? undefined : threadOf(vm, threadObject);
  if (!target) return;
  target.hasPermit = true;
  target.wake();
}

export const unsafeNatives = natives('jdk/internal/misc/Unsafe', {
  'registerNatives()V': nothingToDo,
  'allocateInstance(Ljava/lang/Class;)Ljava/lang/Object;': intrinsic(
    MethodKind.allocateInstance,
    allocateInstance,
  ),
  'throwException(Ljava/lang/Throwable;)V': (thread, _: Ref, exception: Ref) => {
    throw new JavaThrowable(thread.handle(nonNull(exception)));
  },
  'defineClass0(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;':
    (thread, _: Ref, name: Ref, bytes: Ref, at: number, length: number, loader: Ref, domain: Ref) =>
      defineFromArray(thread, loader, name, bytes, at, length, domain, 0),
  'shouldBeInitialized0(Ljava/lang/Class;)Z': ({ vm }, _: Ref, mirror: Ref) =>
    !vm.objects.klassOfMirror(mirror).isInitialized,
  'ensureClassInitialized0(Ljava/lang/Class;)V': (thread, _: Ref, mirror: Ref) =>
    initializeClass(thread, thread.vm.objects.klassOfMirror(mirror)),

  'objectFieldOffset1(Ljava/lang/Class;Ljava/lang/String;)J': (
    { vm },
    _: Ref,
    mirror: Ref,
    name: Ref,
  ) => {
    const field = vm.objects.klassOfMirror(mirror).findField(vm.strings.read(name));
    if (!field) throw javaLang('InternalError', vm.strings.read(name));
    return BigInt(field.offset * 4);
  },
  'arrayBaseOffset0(Ljava/lang/Class;)I': ({ vm }, _: Ref, mirror: Ref) => {
    arrayKlass(vm, mirror);
    return ArrayField.elements * 4;
  },
  'arrayIndexScale0(Ljava/lang/Class;)I': ({ vm }, _: Ref, mirror: Ref) =>
    1 << vm.arena.i32[arrayKlass(vm, mirror).address + KlassField.elementShift],

  'park(ZJ)V': park,
  'unpark(Ljava/lang/Object;)V': unpark,
  // Threads run in parallel only on x86-64, which reorders nothing but a store and a later load.
  'loadFence()V': intrinsic(MethodKind.empty),
  'storeFence()V': intrinsic(MethodKind.empty),
  'fullFence()V': intrinsic(MethodKind.unsafeFullFence),
});
