import { Global } from '@zerospot/arena/constants';
import {
  initializeClass,
  JavaCalls,
  javaField,
  type JavaThread,
  type Routine,
  type Vm,
  VmError,
} from '@zerospot/runtime';
import { backtraceField, depthField } from '../java-lang/throwable.js';
import { attachCurrent } from '../library/threads.js';

// The order of these steps is what the JDK's class library expects of a VM.

const SYSTEM = 'java/lang/System';
const THREAD_GROUP = 'java/lang/ThreadGroup';
const UNSAFE_CONSTANTS = 'jdk/internal/misc/UnsafeConstants';

/** What the VM throws at moments when it could not run their initialisers. */
const VM_EXCEPTIONS = [
  'OutOfMemoryError',
  'StackOverflowError',
  'NullPointerException',
  'ClassCastException',
  'ArrayStoreException',
  'ArithmeticException',
  'IllegalMonitorStateException',
  'IllegalArgumentException',
].map((name) => `java/lang/${name}`);

const METHOD_HANDLE_CLASSES = [
  'MethodHandle',
  'MemberName',
  'ResolvedMethodName',
  'MethodHandleNatives',
].map((name) => `java/lang/invoke/${name}`);

export function* initialize(thread: JavaThread, ...classNames: string[]): Routine {
  for (const name of classNames)
    yield* initializeClass(thread, thread.vm.dictionary.bootClass(name));
}

function* createMainThread(thread: JavaThread): Routine {
  const { vm } = thread;
  const system = yield* JavaCalls.construct(thread, THREAD_GROUP, '()V');
  const main = yield* JavaCalls.construct(
    thread,
    THREAD_GROUP,
    '(Ljava/lang/ThreadGroup;Ljava/lang/String;)V',
    [system, vm.strings.create('main')],
  );
  vm.arena.storeReference(vm.roots.mainThreadGroup, main.ref);
  yield* attachCurrent(thread, 'main', main);
}

function* setUnsafeConstants(thread: JavaThread): Routine {
  // Its initialiser writes zeros, so it must run first.
  yield* initialize(thread, UNSAFE_CONSTANTS);
  const constants = { ADDRESS_SIZE0: 8, PAGE_SIZE: 4096, UNALIGNED_ACCESS: 1 };
  for (const [name, value] of Object.entries(constants)) {
    javaField(UNSAFE_CONSTANTS, name).setStatic(thread.vm, value);
  }
}

/** Tells the collector where the fields of `java.lang.ref.Reference` lie. */
function describeReferences(vm: Vm): void {
  const reference = vm.dictionary.bootClass('java/lang/ref/Reference');
  const soft = vm.dictionary.bootClass('java/lang/ref/SoftReference');
  vm.heap.referenceLayout = {
    referent: reference.findField('referent')!.offset,
    discovered: reference.findField('discovered')!.offset,
    next: reference.findField('next')!.offset,
    softTimestamp: soft.findField('timestamp')!.offset,
    softClock: soft.mirror + soft.findField('clock')!.offset,
  };
}

/** Tells the interpreters where `invokeBasic` finds its target. */
function describeMethodHandles(vm: Vm): void {
  const offsetOf = (className: string, name: string): number =>
    javaField(`java/lang/invoke/${className}`, name).resolve(vm).offset;
  vm.arena.i32[Global.methodHandleForm] = offsetOf('MethodHandle', 'form');
  vm.arena.i32[Global.lambdaFormEntry] = offsetOf('LambdaForm', 'vmentry');
}

/** For when there is no room to make one. It is shared, so it has no stack trace. */
function* preallocateOutOfMemoryError(thread: JavaThread): Routine {
  const { vm } = thread;
  const { ref } = yield* JavaCalls.construct(thread, VM_EXCEPTIONS[0], '(Ljava/lang/String;)V', [
    vm.strings.create('Java heap space'),
  ]);
  backtraceField.set(vm, ref, vm.objects.newIntArray([]));
  depthField.set(vm, ref, 0);
  vm.arena.storeReference(vm.roots.outOfMemoryError, ref);
}

/** Boots the class library on the first thread, up to and including the module system. */
export function* initializeLibrary(thread: JavaThread): Routine {
  const { vm } = thread;
  for (const name of ['Object', 'Class', 'String']) vm.dictionary.bootClass(`java/lang/${name}`);
  // Those classes and their supertypes came before their mirrors' fields were known.
  for (const klass of vm.klasses.byId) vm.library.fillMirror!(klass!);
  describeReferences(vm);
  yield* initialize(thread, 'java/lang/String', SYSTEM, 'java/lang/Class');
  yield* createMainThread(thread);
  yield* initialize(thread, 'java/lang/Module');
  yield* setUnsafeConstants(thread);
  // This or the first phase starts the Reference Handler and the Finalizer.
  yield* initialize(thread, 'java/lang/reflect/Method', 'java/lang/ref/Finalizer');
  yield* JavaCalls.callStatic(thread, SYSTEM, 'initPhase1', '()V');
  yield* initialize(thread, ...VM_EXCEPTIONS, ...METHOD_HANDLE_CLASSES);
  describeMethodHandles(vm);
  yield* preallocateOutOfMemoryError(thread);
  const status = yield* JavaCalls.callStatic(thread, SYSTEM, 'initPhase2', '(ZZ)I', [false, false]);
  // The library has said why.
  if (status !== 0) throw new VmError('');
}

/** The last step: the security manager and the system class loader. */
export function* finishBoot(thread: JavaThread): Routine {
  yield* JavaCalls.callStatic(thread, SYSTEM, 'initPhase3', '()V');
}
