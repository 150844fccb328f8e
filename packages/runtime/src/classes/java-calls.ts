import type { Ref } from '@zerospot/arena';
import type { JavaValue } from '@zerospot/interpreter';
import { initializeClass } from '../classes/initialization.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import { selectMethod } from '../oops/method-selection.js';
import { argumentValue, callJava, type JavaArgument } from '../threads/java-call.js';
import type { JavaThread } from '../threads/java-thread.js';
import { type Handle, javaLang, nonNull } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';

/** A class, or the name of a boot class. */
export type KlassOrName = Klass | string;

function lookUp(thread: JavaThread, owner: KlassOrName, name: string, descriptor: string): Method {
  const klass = typeof owner === 'string' ? thread.vm.dictionary.bootClass(owner) : owner;
  const method = klass.findInheritedMethod(name, descriptor);
  if (method) return method;
  throw javaLang(
    'NoSuchMethodError',
    `'${externalMethodName(klass.externalName, name, descriptor)}'`,
  );
}

/** Initialises a method's class, and returns the arguments as they are afterwards. */
function* initializeFor(
  thread: JavaThread,
  method: Method,
  values: readonly JavaArgument[],
): Routine<readonly JavaArgument[]> {
  if (method.holder.isInitialized) return values;
  const kept = values.map((value, index) =>
    typeof value === 'number' && method.signature.parameters[index].length > 1
      ? thread.handle(value)
      : value,
  );
  yield* initializeClass(thread, method.holder);
  return kept;
}

/**
 * Calls from the runtime into Java. `values` has the receiver first. The result is a number unless
 * `Result` says bigint; a reference in it is raw. An exception comes out as a JavaThrowable.
 */
export const JavaCalls = {
  /** Calls exactly this method, whose class must be initialised or being initialised. */
  call: callJava,

  *callStatic<Result extends JavaValue = number>(
    thread: JavaThread,
    owner: KlassOrName,
    name: string,
    descriptor: string,
    values: readonly JavaArgument[] = [],
  ): Routine<Result> {
    const method = lookUp(thread, owner, name, descriptor);
    const ready = yield* initializeFor(thread, method, values);
    return yield* JavaCalls.call<Result>(thread, method, ready);
  },

  /** `owner` is a class or interface that declares the method, or a class that inherits it. */
  callVirtual<Result extends JavaValue = number>(
    thread: JavaThread,
    owner: KlassOrName,
    name: string,
    descriptor: string,
    values: readonly JavaArgument[],
  ): Routine<Result> {
    const receiver = thread.vm.objects.klassOf(nonNull(argumentValue(values[0]) as Ref));
    const method = selectMethod(receiver, lookUp(thread, owner, name, descriptor));
    return JavaCalls.call<Result>(thread, method, values);
  },

  callSpecial<Result extends JavaValue = number>(
    thread: JavaThread,
    owner: KlassOrName,
    name: string,
    descriptor: string,
    values: readonly JavaArgument[],
  ): Routine<Result> {
    return JavaCalls.call<Result>(thread, lookUp(thread, owner, name, descriptor), values);
  },

  /** Initialises the class, allocates an instance and runs a constructor on `values`. */
  *construct(
    thread: JavaThread,
    owner: KlassOrName,
    descriptor: string,
    values: readonly JavaArgument[] = [],
  ): Routine<Handle> {
    const constructor = lookUp(thread, owner, '<init>', descriptor);
    const ready = yield* initializeFor(thread, constructor, values);
    const object = thread.handle(thread.vm.objects.newInstance(constructor.holder));
    yield* JavaCalls.call(thread, constructor, [object, ...ready]);
    return object;
  },
};
