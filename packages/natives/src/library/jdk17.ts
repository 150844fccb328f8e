import { JavaCalls, javaField, type NativeTable } from '@zerospot/runtime';
import { coreNatives } from '../core.js';
import { backtraceField, depthField } from '../java-lang/throwable.js';
import { findNative } from '../jni/native-lookup.js';
import { outsideNatives } from '../outside.js';
import { reflectiveNatives } from '../reflective.js';
import { invokeUpcalls } from './invoke-upcalls.js';
import { javaClasses } from './java-classes.js';
import { checkPackageAccess, hasSecurityManager } from './package-access.js';
import { classVersionOf, type JdkLibrary } from './release.js';
import { threadProtocol } from './threads.js';

const LOADER = 'java/lang/ClassLoader';
const STRING = 'Ljava/lang/String;';

/** OpenJDK 17's class library, for the option `library` of a Vm. */
export const jdk17: JdkLibrary = {
  ...javaClasses,
  release: 17,
  newestClassVersion: classVersionOf(17),
  natives: [...coreNatives, ...reflectiveNatives, ...outsideNatives],
  invoke: invokeUpcalls,
  threads: threadProtocol,
  checkPackageAccess,
  delegatesUnseen: (vm, loader) => loader.isBuiltIn && !hasSecurityManager(vm),
  findNative,
  hasThreadHolder: false,
  canonicalPathsClimbAboveRoot: true,
  fileSystemField: 'fs',
  failedExec: (errno, reason) => `error=${errno}, ${reason}`,
  mainShape: () => ({ isStatic: true, takesArguments: true }),

  // It adds the main thread to its group.
  forgetPhase1({ vm }) {
    const group = vm.arena.i32[vm.roots.mainThreadGroup];
    javaField('java/lang/ThreadGroup', 'nthreads').set(vm, group, 0);
    javaField('java/lang/ThreadGroup', 'nUnstartedThreads').set(vm, group, 1);
  },

  newThrowable(thread, klass, message) {
    if (message === undefined) return JavaCalls.construct(thread, klass, '()V');
    return JavaCalls.construct(thread, klass, `(${STRING})V`, [thread.vm.strings.create(message)]);
  },
  shareStackTrace(vm, from, to) {
    for (const field of [backtraceField, depthField]) field.set(vm, to, field.get(vm, from));
  },
  loadClass(thread, loader, name) {
    const values = [loader.object, thread.vm.strings.create(name.replaceAll('/', '.'))];
    return JavaCalls.callVirtual(
      thread,
      LOADER,
      'loadClass',
      `(${STRING})Ljava/lang/Class;`,
      values,
    );
  },
  *addClass(thread, { loader, mirror }) {
    const values = [loader.object, mirror];
    yield* JavaCalls.callSpecial(thread, LOADER, 'addClass', '(Ljava/lang/Class;)V', values);
  },
  *registerFinalizer(thread, object) {
    const descriptor = '(Ljava/lang/Object;)V';
    yield* JavaCalls.callStatic(thread, 'java/lang/ref/Finalizer', 'register', descriptor, [
      object,
    ]);
  },
};

/** Its natives, for a VM that is to have only some of them. They bring the library along. */
export const jdkNatives: readonly NativeTable[] = /* @__PURE__ */ jdk17.natives.map((table) => ({
  ...table,
  library: jdk17,
}));
