import { JavaLauncher, startMainThread } from '@zerospot/natives';
import type { JavaThread, Routine, Vm } from '@zerospot/runtime';

/** What `LauncherHelper` calls a launch by the name of a class. */
const CLASS_MODE = 1;

/**
 * Starts a VM's main thread, which runs when the scheduler does. After `main` the VM ends as `java`
 * does: it awaits the threads that are no daemons, and runs the shutdown hooks.
 */
export function startProgram(vm: Vm, main: (thread: JavaThread) => Routine): Vm {
  startMainThread(vm, function* (thread) {
    let status = 1;
    try {
      yield* main(thread);
      status = 0;
    } finally {
      JavaLauncher.destroyVm(vm, status);
    }
  });
  return vm;
}

/** `startProgram` for the `main` method of a class on the class path. */
export function startMainClass(vm: Vm, className: string, args: readonly string[] = []): Vm {
  return startProgram(vm, function* (thread) {
    const mainClass = yield* JavaLauncher.loadMainClass(thread, CLASS_MODE, className);
    yield* JavaLauncher.callMain(thread, mainClass, args);
  });
}
