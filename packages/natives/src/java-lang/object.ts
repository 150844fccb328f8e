import type { Ref } from '@zerospot/arena';
import { MethodKind } from '@zerospot/interpreter/constants';
import { clone, intrinsic, javaLang, natives, waitOnMonitor } from '@zerospot/runtime';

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
    waitOnMonitor(thread, self, checkedTimeout(millis) || Infinity),
});
