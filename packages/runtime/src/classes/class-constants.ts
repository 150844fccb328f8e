import { classAccessError } from '../oops/class-access.js';
import type { Klass } from '../oops/klass.js';
import { isThrown, materialize } from '../threads/exceptions.js';
import type { JavaThread } from '../threads/java-thread.js';
import { JavaError, JavaThrowable } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { checkPackageAccess, classOf, resolveClass } from './class-loading.js';

/** The class that a constant names, if `owner`'s loader has it already. */
function loadedClassAt(owner: Klass, index: number): Klass | undefined {
  const { loader, universe } = owner;
  const name = owner.pool.className(index);
  if (name[0] === '[') {
    return universe.dictionary.findArrayClass(name, (each) => classOf(universe, loader, each));
  }
  // A hidden class is in no loader's table, yet may name itself.
  return name === owner.file!.name ? owner : classOf(universe, loader, name);
}

function remember(owner: Klass, index: number, klass: Klass): Klass {
  owner.constants.resolved.set(index, klass);
  owner.universe.archive?.noteResolved(owner, klass.bottom);
  return klass;
}

/** As `resolveClassAt`, if that would neither run Java nor fail. */
export function classAtHand(thread: JavaThread, owner: Klass, index: number): Klass | undefined {
  const { constants, loader } = owner;
  const known = constants.knownClass(index);
  if (known || constants.failures?.has(index)) return known;
  const klass = loadedClassAt(owner, index);
  if (!klass || classAccessError(owner, klass)) return undefined;
  if (thread.vm.library.checkPackageAccess?.(thread, loader, klass, owner.protectionDomain)) {
    return undefined;
  }
  return remember(owner, index, klass);
}

/** Resolves the class at `index` in a class's constant pool (JVMS §5.4.3.1). */
export function* resolveClassAt(thread: JavaThread, owner: Klass, index: number): Routine<Klass> {
  const { constants, loader } = owner;
  const known = constants.knownClass(index);
  if (known) return known;
  repeatFailure(thread, owner, index);
  try {
    const klass =
      loadedClassAt(owner, index) ??
      (yield* resolveClass(thread, loader, owner.pool.className(index)));
    if (!loader.isBoot) yield* checkPackageAccess(thread, owner, klass);
    const error = classAccessError(owner, klass);
    if (error) throw error;
    return remember(owner, index, klass);
  } catch (error) {
    throw yield* rememberFailure(thread, owner, index, error);
  }
}

/** Throws an error like the one that resolution threw before, if it did (JVMS §5.4.3). */
export function repeatFailure(thread: JavaThread, { constants }: Klass, key: number): void {
  const root = constants.failures?.get(key);
  if (root === undefined) return;
  const { vm } = thread;
  const first = vm.arena.i32[root];
  const klass = vm.objects.klassOf(first);
  if (!klass.loader.isBoot) throw new JavaThrowable(thread.handle(first));
  // HotSpot keeps the cause for a constant, but not for a call site.
  const cause = key < 0 ? 0 : vm.library.throwableCause.get(vm, first);
  throw new JavaError(
    klass.name,
    vm.strings.readOrUndefined(vm.library.throwableMessage.get(vm, first)),
    cause === first || cause === 0 ? undefined : thread.handle(cause),
  );
}

/** Keeps a LinkageError for `repeatFailure`, and returns what to throw now. */
export function* rememberFailure(
  thread: JavaThread,
  owner: Klass,
  key: number,
  error: unknown,
): Routine<unknown> {
  if (!isThrown(thread.vm, error, 'java/lang/LinkageError')) return error;
  const exception = yield* materialize(thread, error);
  thread.vm.archive?.noteFailure(owner);
  const failures = (owner.constants.failures ??= new Map());
  if (!failures.has(key)) failures.set(key, owner.metaspace.newRoot(exception.ref));
  return new JavaThrowable(exception);
}
