import { BasicType, ObjectField } from '@zerospot/arena/constants';
import { type ClassLibrary, type Host, injectedField } from '@zerospot/runtime';

// The fields are injected, so that a String or Throwable of the user's own has them too.
const FIRST = ObjectField.first;
const throwableMessage = injectedField(FIRST, BasicType.object);

/** The least that the runtime needs of a class library. Its classes are those of `builtInClass`. */
export const bareLibrary: ClassLibrary = {
  newestClassVersion: 69,
  trustsBootClasses: false,
  natives: [],
  stringValue: injectedField(FIRST, BasicType.object),
  stringCoder: injectedField(FIRST + 1, BasicType.int),
  throwableMessage,
  throwableCause: injectedField(FIRST + 1, BasicType.object),
  specialClasses: new Map([
    ['java/lang/String', { injectedEnd: FIRST + 2, injectedReferences: [FIRST] }],
    ['java/lang/Throwable', { injectedEnd: FIRST + 2, injectedReferences: [FIRST, FIRST + 1] }],
  ]),

  // No constructor runs, so that a backend can meet exceptions before it can make calls.
  // eslint-disable-next-line require-yield
  *newThrowable(thread, klass, message) {
    const { vm } = thread;
    const exception = vm.objects.newInstance(klass);
    throwableMessage.set(vm, exception, vm.strings.createOrNull(message));
    return thread.handle(exception);
  },
};

/** No built-in native reaches the outside world, and the clock stands still. */
export const bareHost = { monotonicNanos: () => 0n, dispose() {} } satisfies Partial<Host> as Host;
