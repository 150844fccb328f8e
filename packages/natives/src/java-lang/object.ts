import type { Ref } from '@zerospot/arena';
import { KlassFlag } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  intrinsic,
  isCloneable,
  javaLang,
  type JavaThread,
  natives,
  type Routine,
} from '@zerospot/runtime';

function clone(thread: JavaThread, self: Ref): Ref | Routine<Ref> {
  const { objects } = thread.vm;
  const klass = objects.klassOf(self);
  if (!isCloneable(klass) || klass.flags & KlassFlag.anyReference) {
    throw javaLang('CloneNotSupportedException', klass.externalName);
  }
  const copy = objects.copy(self);
  return klass.flags & KlassFlag.hasFinalizer ? withFinalizer(thread, copy) : copy;
}

function* withFinalizer(thread: JavaThread, object: Ref): Routine<Ref> {
  const kept = thread.handle(object);
  yield* thread.vm.library.registerFinalizer!(thread, object);
  return kept.ref;
}

/** A timeout as `wait` and `sleep` take it. */
export function checkedTimeout(millis: bigint): number {
  if (millis < 0n) throw javaLang('IllegalArgumentException', 'timeout value is negative');
  return Number(millis);
}

export const objectNatives = natives('java/lang/Object', {
  'getClass()Ljava/lang/Class;': intrinsic(MethodKind.getClass),
  'hashCode()I': intrinsic(MethodKind.hashCode, ({ vm }, self: Ref) =>
    vm.objects.identityHash(self),
  ),
  'clone()Ljava/lang/Object;': intrinsic(MethodKind.clone, clone),
  'notify()V': intrinsic(MethodKind.notify, (thread, self: Ref) =>
    thread.vm.monitors.notify(thread, self, 1),
  ),
  'notifyAll()V': intrinsic(MethodKind.notify, (thread, self: Ref) =>
    thread.vm.monitors.notify(thread, self, Infinity),
  ),
  'wait(J)V': (thread, self: Ref, millis: bigint) =>
    thread.vm.monitors.wait(thread, self, checkedTimeout(millis) || Infinity),
});
