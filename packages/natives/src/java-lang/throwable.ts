import type { Ref } from '@zerospot/arena';
import { javaField, natives } from '@zerospot/runtime';
import { backtraceDepth, captureBacktrace } from './backtrace.js';

export const backtraceField = javaField('java/lang/Throwable', 'backtrace');
export const depthField = javaField('java/lang/Throwable', 'depth');

export const throwableNatives = natives('java/lang/Throwable', {
  'fillInStackTrace(I)Ljava/lang/Throwable;': (thread, self: Ref) => {
    const { vm } = thread;
    const backtrace = captureBacktrace(thread, vm.objects.klassOf(self));
    backtraceField.set(vm, self, backtrace);
    depthField.set(vm, self, backtraceDepth(vm, backtrace));
    return self;
  },
});
