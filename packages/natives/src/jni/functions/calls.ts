import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  allocateOrCollect,
  type Handle,
  initializeClass,
  JavaCalls,
  javaLang,
  type Klass,
  type Method,
  nonNull,
  type Routine,
  selectMethod,
} from '@zerospot/runtime';
import type { JniEnvironment } from '../jni-environment.js';
import { forEachType, type JniFunctions, PRIMITIVES } from '../jni-function.js';
import { Mailbox } from '../machine/layouts.js';
import { misuse } from '../native-crash.js';

/** The suffixes of the three forms of a call: with `...`, with a `va_list`, and with an array. */
type Form = '' | 'V' | 'A';

/** A `va_list` (System V ABI §3.5.7) has two offsets into its saved registers, and two pointers. */
const enum VaList {
  integerOffset = 0,
  floatOffset = 4,
  stack = 8,
  registers = 16,
  size = 24,
}
/** The saved registers are six integers, and then eight vectors. */
const INTEGER_BYTES = 6 * 8;
const REGISTER_BYTES = INTEGER_BYTES + 8 * 16;

/** Places in `Mailbox.words`, which is free between calls of C. */
const enum Scratch {
  word = Mailbox.words,
  list = word + 8,
  registers = list + VaList.size,
}

/** Gives the place in the Mailbox of each next argument. */
type Cursor = (isFloat: boolean) => number;

/** @param first The index of the function's parameter that is the first argument, the list or the array. */
function cursorOf({ native, jvm }: JniEnvironment, form: Form, first: number): Cursor {
  const fetch = (from: number, to: number, bytes: number): number => {
    jvm.memory.copy(from, native.address + to, bytes);
    return to;
  };
  const given = native.pointer(Mailbox.integers + 8 * first);
  let [integer, integerEnd] = [Mailbox.integers + 8 * first, Mailbox.integers + INTEGER_BYTES];
  let [float, floatEnd, floatStep] = [Mailbox.floats as number, Mailbox.floats + 8 * 8, 8];
  let stack = native.pointer(Mailbox.stackArguments);
  if (form === 'A') [integerEnd, floatEnd, stack] = [0, 0, given];
  if (form === 'V') {
    const list = fetch(given, Scratch.list, VaList.size);
    const saved = fetch(native.pointer(list + VaList.registers), Scratch.registers, REGISTER_BYTES);
    [integer, integerEnd] = [
      saved + native.int(list + VaList.integerOffset),
      saved + INTEGER_BYTES,
    ];
    [float, floatEnd] = [saved + native.int(list + VaList.floatOffset), saved + REGISTER_BYTES];
    [floatStep, stack] = [16, native.pointer(list + VaList.stack)];
  }
  return (isFloat) => {
    if (isFloat && float < floatEnd) return (float += floatStep) - floatStep;
    if (!isFloat && integer < integerEnd) return (integer += 8) - 8;
    return fetch((stack += 8) - 8, Scratch.word, 8);
  };
}

/** The arguments of a call but for the receiver, with each reference as C has given it. */
function argumentsOf(env: JniEnvironment, method: Method, form: Form, first: number): JavaValue[] {
  const types = method.parameterTypes.slice(+!method.isStatic);
  if (types.length === 0) return [];
  const next = cursorOf(env, form, first);
  return types.map((type) => {
    const place = next(type === BasicType.float || type === BasicType.double);
    // C promotes a variadic float.
    if (type === BasicType.float && form !== 'A')
      return Math.fround(env.native.load(place, BasicType.double) as number);
    return env.native.load(place, type === BasicType.object ? BasicType.int : type);
  });
}

function call(
  env: JniEnvironment,
  method: Method,
  receiver: Ref,
  given: readonly JavaValue[],
): Routine<JavaValue> {
  const values: JavaValue[] = method.isStatic ? [] : [receiver];
  for (const value of given) {
    const isObject = method.parameterTypes[values.length] === BasicType.object;
    values.push(isObject ? env.resolve(value as number) : value);
  }
  return JavaCalls.call<JavaValue>(env.thread, method, values);
}

/** `Call<type>Method` and its kin. Libraries do pick the wrong type, for a result that they ignore. */
function* callAs(
  type: BasicType,
  env: JniEnvironment,
  method: Method,
  receiver: Ref,
  isVirtual: boolean,
  given: readonly JavaValue[],
): Routine<JavaValue> {
  if (!method.isStatic) {
    const klass = env.vm.objects.klassOf(nonNull(receiver));
    if (!klass.isSubtypeOf(method.holder))
      throw misuse(`a ${klass.externalName} as the receiver of ${method}`);
    if (isVirtual) method = selectMethod(klass, method);
  }
  const { resultType } = method;
  const result = yield* call(env, method, receiver, given);
  const isComparable = (type === BasicType.object) === (resultType === BasicType.object);
  return isComparable && resultType !== BasicType.void ? result : 0;
}

function* allocate({ thread, vm }: JniEnvironment, klass: Klass): Routine<Handle> {
  if (klass.accessFlags & Access.abstract || !klass.isInstanceKlass)
    throw javaLang('InstantiationException', klass.isPrimitive ? undefined : klass.externalName);
  if (klass.name === 'java/lang/Class') throw javaLang('IllegalAccessException', 'java.lang.Class');
  yield* initializeClass(thread, klass);
  return thread.handle(allocateOrCollect(vm, () => vm.objects.newInstance(klass)));
}

function functionsOf(form: Form): JniFunctions {
  return {
    *[`object NewObject${form}(class, method)`](env, klass: Klass, constructor: Method) {
      const given = argumentsOf(env, constructor, form, 3);
      const object = yield* allocate(env, klass);
      yield* callAs(BasicType.void, env, constructor, object.ref, false, given);
      return object.ref;
    },
    ...forEachType(['Object', ...PRIMITIVES, 'Void'], (name, word, type) => ({
      [`${word} Call${name}Method${form}(object, method)`]: (env, self: Ref, method: Method) =>
        callAs(type, env, method, self, true, argumentsOf(env, method, form, 3)),
      [`${word} CallNonvirtual${name}Method${form}(object, reference, method)`]: (
        env,
        self: Ref,
        _: number,
        method: Method,
      ) => callAs(type, env, method, self, false, argumentsOf(env, method, form, 4)),
      [`${word} CallStatic${name}Method${form}(reference, method)`]: (
        env,
        _: number,
        method: Method,
      ) => callAs(type, env, method, 0, false, argumentsOf(env, method, form, 3)),
    })),
  };
}

/** Calls of methods and constructors. */
export function callFunctions(): JniFunctions {
  return {
    *'object AllocObject(class)'(env, klass: Klass) {
      return (yield* allocate(env, klass)).ref;
    },
    ...functionsOf(''),
    ...functionsOf('V'),
    ...functionsOf('A'),
  };
}
