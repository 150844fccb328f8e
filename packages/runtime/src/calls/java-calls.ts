import type { Ref } from '@zerospot/arena';
import { KlassFlag } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { initializeClass } from '../classes/initialization.js';
import { selectMethod } from '../classes/method-selection.js';
import { type Handle, javaLang, JavaThrowable, nonNull } from '../java-error.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import { type Routine, Suspension } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';

/** A raw reference is safe here too: the call takes it before anything can yield. */
export type JavaArgument = JavaValue | boolean | Handle;

/** A class, or the name of a boot class. */
export type KlassOrName = Klass | string;

/** An EntryFrame, with room to spare. */
const ENTRY_WORDS = 8;

function valueOf(argument: JavaArgument): JavaValue {
  if (typeof argument === 'object') return argument.ref;
  return typeof argument === 'boolean' ? +argument : argument;
}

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
  *call<Result extends JavaValue = number>(
    thread: JavaThread,
    method: Method,
    values: readonly JavaArgument[],
  ): Routine<Result> {
    const { stack } = thread;
    const { resultType } = method;
    thread.reserveStack(ENTRY_WORDS + 2 * values.length);
    const types = method.parameterTypes;
    // The collector needs the wrapper to tell whether the result is a reference.
    thread.interpreter.callStub(stack, resultType, method.address, types, values.map(valueOf));
    yield Suspension.call;
    const exception = thread.pendingException;
    if (exception === 0) return thread.interpreter.resultHandler(stack, resultType) as Result;
    thread.pendingException = 0;
    stack.popFrame();
    throw new JavaThrowable(thread.handle(exception));
  },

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
    const receiver = thread.vm.objects.klassOf(nonNull(valueOf(values[0]) as Ref));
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

/** Has an object finalized when it dies, if its class asks for that. */
export function* registerFinalizer(thread: JavaThread, object: Ref): Routine {
  if (!(thread.vm.objects.klassOf(object).flags & KlassFlag.hasFinalizer)) return;
  const descriptor = '(Ljava/lang/Object;)V';
  yield* JavaCalls.callStatic(thread, 'java/lang/ref/Finalizer', 'register', descriptor, [object]);
}
