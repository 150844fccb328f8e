import { BasicType, InitState, KlassField } from '@zerospot/arena/constants';
import type { Klass } from '../oops/klass.js';
import { describeThrowable, isThrown, materialize } from '../threads/exceptions.js';
import { callJava } from '../threads/java-call.js';
import type { JavaThread } from '../threads/java-thread.js';
import { type Handle, javaLang, JavaThrowable } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { linkClass } from './linking.js';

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
    const root = klass.initializationError;
    const cause = root === 0 ? undefined : thread.handle(i32[root]);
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
      if (klass.superclass?.isInitialized === false)
        yield* initializeClass(thread, klass.superclass);
      if (klass.interfaces.length > 0) yield* initializeInterfaces(thread, klass);
    }
    const { initializer } = klass;
    isInInitializer = true;
    if (initializer) yield* callJava(thread, initializer, []);
    outcome = InitState.initialized;
    vm.archive?.noteInitialized(klass);
  } catch (error) {
    const exception = yield* materialize(thread, error);
    yield* rememberCause(thread, klass, exception);
    const thrown = new JavaThrowable(exception);
    if (!isInInitializer || isThrown(vm, thrown, 'java/lang/Error')) throw thrown;
    throw javaLang('ExceptionInInitializerError', undefined, exception);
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
    if (!each.isInitialized && each.declaresDefaults) yield* initializeClass(thread, each);
  }
}

/** Step 6. */
export function setConstantValues(klass: Klass): void {
  if (klass.hasConstantValues) return;
  klass.hasConstantValues = true;
  const { fields, mirror, pool } = klass;
  const { arena, strings } = klass.universe;
  for (const field of fields) {
    const index = field.isStatic && field.member.attribute('ConstantValue')?.constantValueIndex;
    if (!index) continue;
    const address = mirror + field.offset;
    if (field.type === BasicType.float) arena.i32[address] = pool.floatBits(index);
    else if (field.type === BasicType.double) arena.i64[address >> 1] = pool.doubleBits(index);
    else if (field.type === BasicType.long) field.set(mirror, pool.long(index));
    else if (field.type !== BasicType.object) field.set(mirror, pool.integer(index));
    else field.set(mirror, strings.intern(pool.string(index)));
  }
}

/** Keeps what later NoClassDefFoundErrors give as their cause: the first failure's text and trace. */
function* rememberCause(thread: JavaThread, klass: Klass, exception: Handle): Routine {
  const { vm } = thread;
  const what = describeThrowable(vm, exception.ref);
  const message = `Exception ${what} [in thread "${thread.name}"]`;
  try {
    const record = yield* materialize(thread, javaLang('ExceptionInInitializerError', message));
    vm.library.shareStackTrace?.(vm, exception.ref, record.ref);
    klass.initializationError = klass.metaspace.newRoot(record.ref);
  } catch (error) {
    // With no stack or heap left for the record, the failure itself still has to be reported.
    if (!isThrown(vm, error, 'java/lang/VirtualMachineError')) throw error;
  }
}
