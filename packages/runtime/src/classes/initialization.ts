import { BasicType, InitState, KlassField } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { JavaCalls } from '../calls/java-calls.js';
import { type Handle, javaLang, JavaThrowable } from '../java-error.js';
import { javaField } from '../oops/java-field.js';
import type { Klass } from '../oops/klass.js';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import { describeThrowable, isThrown, materialize } from '../traps/exceptions.js';
import { linkClass } from './linking.js';

const backtraceField = javaField('java/lang/Throwable', 'backtrace');
const depthField = javaField('java/lang/Throwable', 'depth');

/** JVMS §5.5. On return the class is initialised, or this thread is initialising it. */
export function* initializeClass(thread: JavaThread, klass: Klass): Routine {
  if (klass.isInitialized) return;
  const { vm } = thread;
  const { i32 } = vm.arena;
  const initThread = klass.address + KlassField.initThread;
  if (klass.state === InitState.loaded) yield* linkClass(thread, klass);
  while (klass.state === InitState.beingInitialized) {
    if (i32[initThread] === thread.address) return;
    yield* vm.waitQueues.wait(thread, klass);
  }
  if (klass.isInitialized) return;
  if (klass.state === InitState.failed) {
    const root = vm.initializationErrors.get(klass);
    const cause = root === undefined ? undefined : thread.handle(i32[root]);
    throw javaLang(
      'NoClassDefFoundError',
      `Could not initialize class ${klass.externalName}`,
      cause,
    );
  }

  klass.state = InitState.beingInitialized;
  i32[initThread] = thread.address;
  let outcome = InitState.failed;
  let isInInitializer = false;
  try {
    setConstantValues(klass);
    if (!klass.isInterface) {
      if (klass.superclass) yield* initializeClass(thread, klass.superclass);
      if (klass.interfaces.length > 0) yield* initializeInterfaces(thread, klass);
    }
    const initializer = klass.findMethod('<clinit>', '()V');
    isInInitializer = true;
    if (initializer) yield* JavaCalls.call(thread, initializer, []);
    outcome = InitState.initialized;
  } catch (error) {
    const exception = yield* materialize(thread, error);
    yield* rememberFailure(thread, klass, exception);
    const thrown = new JavaThrowable(exception);
    if (!isInInitializer || isThrown(vm, thrown, 'java/lang/Error')) throw thrown;
    const wrapper = yield* JavaCalls.construct(
      thread,
      'java/lang/ExceptionInInitializerError',
      '(Ljava/lang/Throwable;)V',
      [exception],
    );
    throw new JavaThrowable(wrapper);
  } finally {
    i32[initThread] = 0;
    klass.state = outcome;
    vm.waitQueues.wakeAll(klass);
  }
}

/** Step 7: the superinterfaces that declare default methods, each after its own. */
function* initializeInterfaces(thread: JavaThread, klass: Klass, seen = new Set<Klass>()): Routine {
  for (const each of klass.interfaces) {
    if (seen.has(each)) continue;
    seen.add(each);
    if (each.interfaces.length > 0) yield* initializeInterfaces(thread, each, seen);
    if (each.isInitialized) continue;
    const hasDefault = each.outline!.methods.some(
      ({ accessFlags, name }) =>
        !(accessFlags & (Access.abstract | Access.static)) && name[0] !== '<',
    );
    if (hasDefault) yield* initializeClass(thread, each);
  }
}

/** Step 6. */
export function setConstantValues(klass: Klass): void {
  if (klass.hasConstantValues) return;
  klass.hasConstantValues = true;
  const { vm, fields, mirror, pool } = klass;
  const { arena } = vm;
  for (const field of fields) {
    const index = field.isStatic && field.member.attribute('ConstantValue')?.constantValueIndex;
    if (!index) continue;
    const address = mirror + field.offset;
    if (field.type === BasicType.float) arena.i32[address] = pool.floatBits(index);
    else if (field.type === BasicType.double) arena.i64[address >> 1] = pool.doubleBits(index);
    else if (field.type === BasicType.long) field.set(mirror, pool.long(index));
    else if (field.type !== BasicType.object) field.set(mirror, pool.integer(index));
    else field.set(mirror, vm.strings.intern(pool.string(index)));
  }
}

/** Keeps what later NoClassDefFoundErrors give as their cause: the first failure's text and trace. */
function* rememberFailure(thread: JavaThread, klass: Klass, exception: Handle): Routine {
  const { vm } = thread;
  const what = describeThrowable(vm, exception.ref);
  const message = `Exception ${what} [in thread "${thread.name}"]`;
  try {
    const record = yield* materialize(thread, javaLang('ExceptionInInitializerError', message));
    for (const field of [backtraceField, depthField]) {
      field.set(vm, record.ref, field.get(vm, exception.ref));
    }
    vm.initializationErrors.set(klass, vm.heap.newRoot(record.ref));
  } catch (error) {
    // With no stack or heap left for the record, the failure itself still has to be reported.
    if (!isThrown(vm, error, 'java/lang/VirtualMachineError')) throw error;
  }
}
