import {
  initializeClass,
  JavaCalls,
  type JavaThread,
  type Klass,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { jdkOf } from '../library/release.js';
import { attachThread } from '../library/threads.js';
import { encodeUtf8, Environment } from '../system/environment.js';

const HELPER = 'sun/launcher/LauncherHelper';

/** The parts of the `java` command that the class library carries out. */
export const JavaLauncher = {
  /**
   * Finds the main class, or says why it cannot and exits.
   *
   * @param mode 1 for a class, 2 for a jar, 3 for a module and 4 for a source file.
   */
  *loadMainClass(thread: JavaThread, mode: number, what: string): Routine<Klass> {
    const { strings, objects } = thread.vm;
    const descriptor = '(ZILjava/lang/String;)Ljava/lang/Class;';
    const values = [true, mode, strings.create(what)];
    return objects.klassOfMirror(
      yield* JavaCalls.callStatic(thread, HELPER, 'checkAndLoadMain', descriptor, values),
    );
  },

  /** A word of Node's command line as `java` would have it, which depends on the locale. */
  decodeArgument(vm: Vm, word: string): string {
    return vm.attachment(Environment).decode(encodeUtf8(word));
  },

  *callMain(thread: JavaThread, mainClass: Klass, programArguments: readonly string[]): Routine {
    yield* initializeClass(thread, mainClass);
    const { isStatic, takesArguments } = jdkOf(thread.vm).mainShape(thread.vm);
    const receiver = isStatic ? [] : [yield* JavaCalls.construct(thread, mainClass, '()V')];
    const values = takesArguments ? [thread.vm.strings.createArray(programArguments)] : [];
    const descriptor = takesArguments ? '([Ljava/lang/String;)V' : '()V';
    const call = isStatic ? JavaCalls.callStatic : JavaCalls.callVirtual;
    yield* call(thread, mainClass, 'main', descriptor, [...receiver, ...values]);
  },

  *printVersion(thread: JavaThread, toStandardError: boolean): Routine {
    yield* JavaCalls.callStatic(thread, 'java/lang/VersionProps', 'print', '(Z)V', [
      toStandardError,
    ]);
  },

  *showSettings(thread: JavaThread, option: string): Routine {
    const { flags, strings } = thread.vm;
    const sizes = [flags.initialHeapBytes ?? 0, flags.heapBytes, flags.stackBytes].map(BigInt);
    const values = [true, strings.create(option), ...sizes];
    yield* JavaCalls.callStatic(
      thread,
      HELPER,
      'showSettings',
      '(ZLjava/lang/String;JJJ)V',
      values,
    );
  },

  *listModules(thread: JavaThread): Routine {
    yield* JavaCalls.callStatic(thread, HELPER, 'listModules', '()V');
  },

  /** Exits if there is no such module. */
  *describeModule(thread: JavaThread, name: string): Routine {
    const values = [thread.vm.strings.create(name)];
    yield* JavaCalls.callStatic(thread, HELPER, 'describeModule', '(Ljava/lang/String;)V', values);
  },

  /** JNI's DestroyJavaVM: awaits the threads that keep the VM alive, runs the hooks, and halts. */
  destroyVm(vm: Vm, status: number): void {
    attachThread(vm, 'DestroyJavaVM', false, function* (thread) {
      yield* vm.threads.awaitLastNonDaemon(thread);
      try {
        yield* JavaCalls.callStatic(thread, 'java/lang/Shutdown', 'shutdown', '()V');
      } finally {
        vm.halt(status);
      }
      yield* thread.block();
    });
  },
};
