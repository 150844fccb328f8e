import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  box,
  type Handle,
  initializeClass,
  JavaCalls,
  javaField,
  javaLang,
  type JavaThread,
  JavaThrowable,
  materialize,
  type Method,
  natives,
  nonNull,
  type Routine,
  selectMethod,
  type Vm,
} from '@zerospot/runtime';
import { illegalArgument, typeMismatch, unboxAs } from './conversion.js';
import { methodOf } from './members.js';

const methodParameters = javaField('java/lang/reflect/Method', 'parameterTypes');
const constructorParameters = javaField('java/lang/reflect/Constructor', 'parameterTypes');

/** Checks, unboxes and widens an `Object[]`, or null, against a `Class[]`. */
function convertArguments(vm: Vm, types: Ref, given: Ref): JavaValue[] {
  const { objects } = vm;
  if (objects.length(given) !== objects.length(types)) {
    throw illegalArgument('wrong number of arguments');
  }
  return objects.elements(types).map((mirror, index) => {
    const klass = objects.klassOfMirror(mirror);
    const value = objects.element(given, index);
    if (klass.isPrimitive) return unboxAs(vm, value, klass.type);
    if (value !== 0 && !objects.isInstance(value, klass)) throw typeMismatch();
    return value;
  });
}

/** Dispatches a call. Whatever that throws comes out in an InvocationTargetException. */
function* callTarget(thread: JavaThread, method: Method, values: JavaValue[]): Routine<JavaValue> {
  let thrown: Handle;
  try {
    const { objects } = thread.vm;
    const target = method.isStatic
      ? method
      : selectMethod(objects.klassOf(values[0] as Ref), method);
    return yield* JavaCalls.call<JavaValue>(thread, target, values);
  } catch (error) {
    thrown = yield* materialize(thread, error);
  }
  const wrapper = 'java/lang/reflect/InvocationTargetException';
  throw new JavaThrowable(
    yield* JavaCalls.construct(thread, wrapper, '(Ljava/lang/Throwable;)V', [thrown]),
  );
}

export const methodAccessorNatives = natives('jdk/internal/reflect/NativeMethodAccessorImpl', {
  *'invoke0(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;'(
    thread,
    reflected: Ref,
    object: Ref,
    array: Ref,
  ) {
    const { vm } = thread;
    const method = methodOf(vm, reflected);
    const types = thread.handle(methodParameters.get(vm, reflected));
    const [receiver, given] = [thread.handle(object), thread.handle(array)];
    yield* initializeClass(thread, method.holder);
    if (!method.isStatic && !vm.objects.isInstance(nonNull(receiver.ref), method.holder)) {
      throw illegalArgument('object is not an instance of declaring class');
    }
    const values = convertArguments(vm, types.ref, given.ref);
    const result = yield* callTarget(
      thread,
      method,
      method.isStatic ? values : [receiver.ref, ...values],
    );
    return method.resultType === BasicType.void ? 0 : box(vm, method.resultType, result);
  },
});

export const constructorAccessorNatives = natives(
  'jdk/internal/reflect/NativeConstructorAccessorImpl',
  {
    *'newInstance0(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;'(
      thread,
      reflected: Ref,
      array: Ref,
    ) {
      const { vm } = thread;
      const constructor = methodOf(vm, reflected);
      const { holder } = constructor;
      const types = thread.handle(constructorParameters.get(vm, reflected));
      const given = thread.handle(array);
      yield* initializeClass(thread, holder);
      if (holder.accessFlags & Access.abstract) {
        throw javaLang('InstantiationException', holder.externalName);
      }
      const values = convertArguments(vm, types.ref, given.ref);
      const object = thread.handle(vm.objects.newInstance(holder));
      yield* callTarget(thread, constructor, [object.ref, ...values]);
      return object.ref;
    },
  },
);
