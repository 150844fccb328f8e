import type { Ref } from '@zerospot/arena';
import { backtraceDepth, captureBacktrace, javaField, natives } from '@zerospot/runtime';

export const backtraceField = javaField('java/lang/Throwable', 'backtrace');
const depthField = javaField('java/lang/Throwable', 'depth');

export const throwableNatives = natives('java/lang/Throwable', {
  'fillInStackTrace(I)Ljava/lang/Throwable;': (thread, self: Ref) => {
    const { vm } = thread;
    const backtrace = captureBacktrace(thread, vm.objects.klassOf(self));
    backtraceField.set(vm, self, backtrace);
    depthField.set(vm, self, backtraceDepth(vm, backtrace));
    return self;
  },
});
