import {
  type Handle,
  type JavaThread,
  materialize,
  type Routine,
  SIGQUIT,
  type Vm,
  VmError,
} from '@zerospot/runtime';
import { backtraceDepth, backtraceFrame } from '../java-lang/backtrace.js';
import { backtraceField } from '../java-lang/throwable.js';
import { resumeMainThread, resumeThreads, startThread } from '../library/threads.js';
import { threadDump } from '../management/thread-dump.js';
import { finishBoot, initializeLibrary } from './boot-sequence.js';
import { adoptEnvironment } from './environment.js';

/** An exception's text and trace, made without Java code, which may not work yet. */
function describe(vm: Vm, exception: Handle): string {
  const lines: string[] = [];
  const seen = new Set([0]);
  for (let ref = exception.ref; !seen.has(ref); ref = vm.library.throwableCause.get(vm, ref)) {
    const message = vm.strings.readOrUndefined(vm.library.throwableMessage.get(vm, ref));
    const name = (seen.size > 1 ? 'Caused by: ' : '') + vm.objects.klassOf(ref).externalName;
    lines.push(message === undefined ? name : `${name}: ${message}`);
    seen.add(ref);
    const backtrace = backtraceField.get(vm, ref);
    for (let index = 0; index < backtraceDepth(vm, backtrace); index++) {
      const { method, bci } = backtraceFrame(vm, backtrace, index);
      const { externalName, sourceFile } = method.holder;
      const place = method.isNative ? 'Native Method' : `${sourceFile}:${method.lineAt(bci)}`;
      lines.push(`\tat ${externalName}.${method.name}(${place})`);
    }
  }
  return lines.join('\n');
}

/**
 * HotSpot's `Threads::create_vm`, for a Vm whose globals are set up: starts the main thread, which
 * boots the class library and then does `main`. Nothing runs until the scheduler does. If the boot
 * fails, the scheduler throws a VmError.
 */
export function startMainThread(vm: Vm, main: (thread: JavaThread) => Routine): JavaThread {
  vm.onSignal = (signal) => signal === SIGQUIT && vm.host.print(threadDump(vm));
  return startThread(vm, false, function* (thread) {
    try {
      if (vm.savedThreads) {
        resumeMainThread(thread, vm.savedThreads[0]);
        yield* adoptEnvironment(thread);
        yield* resumeThreads(thread, vm.savedThreads.slice(1));
      } else {
        yield* initializeLibrary(thread);
      }
      yield* finishBoot(thread);
    } catch (error) {
      throw new VmError(describe(vm, yield* materialize(thread, error)));
    }
    yield* main(thread);
  });
}
