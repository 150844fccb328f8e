import type { Ref } from '@zerospot/arena';
import {
  defineClass,
  externalMethodName,
  type Field,
  initializeClass,
  JavaCalls,
  javaField,
  javaLang,
  type Klass,
  type ClassLoaderData,
  lookUpField,
  lookUpMethod,
  type Method,
  nonNull,
  resolveClass,
  type Routine,
} from '@zerospot/runtime';
import { fieldOf, methodOf, reflectField, reflectMethod } from '../../java-lang-reflect/members.js';
import type { JniEnvironment } from '../jni-environment.js';
import type { JniFunctions } from '../jni-function.js';
import { textAt } from '../modified-utf8.js';
import { bindToC } from '../native-methods.js';

const LIBRARIES = 'jdk/internal/loader/NativeLibraries';
const LOADER = 'java/lang/ClassLoader';
/** A `JNINativeMethod` points to a name, a descriptor and a function. */
const NATIVE_METHOD_BYTES = 24;

/** That of the native method, or in `JNI_OnLoad` that of the class which is loading the library. */
function* contextLoader({ thread, vm }: JniEnvironment): Routine<ClassLoaderData> {
  const holder = thread.isInNative ? thread.topMethod!.holder : undefined;
  if (holder?.name === LIBRARIES) {
    const mirror = yield* JavaCalls.callStatic(
      thread,
      holder,
      'getFromClass',
      '()Ljava/lang/Class;',
    );
    if (mirror !== 0) return vm.objects.klassOfMirror(mirror).loader;
  } else if (holder && holder.module.name !== 'java.base') return holder.loader;
  return vm.loaders.of(
    yield* JavaCalls.callStatic(thread, LOADER, 'getSystemClassLoader', `()L${LOADER};`),
  );
}

function* methodId(
  { thread, jvm }: JniEnvironment,
  klass: Klass,
  name: string,
  descriptor: string,
  isStatic: boolean,
): Routine<number> {
  yield* initializeClass(thread, klass);
  const method = klass.isPrimitive ? undefined : lookUpMethod({ klass, name, descriptor });
  if (method?.descriptor === descriptor && method.isStatic === isStatic)
    return jvm.methods.idOf(method);
  const described = `${isStatic ? 'static ' : ''}${klass.descriptor}.${name}${descriptor}`;
  throw javaLang('NoSuchMethodError', described);
}

function* fieldId(
  { thread, jvm }: JniEnvironment,
  klass: Klass,
  name: string,
  descriptor: string,
  isStatic: boolean,
): Routine<number> {
  yield* initializeClass(thread, klass);
  const field = lookUpField(klass, name, descriptor);
  if (field?.isStatic === isStatic) return jvm.fields.idOf(field);
  const described = isStatic ? name : `${klass.externalName}.${name} ${descriptor}`;
  throw javaLang('NoSuchFieldError', described);
}

function registerNatives(
  { jvm }: JniEnvironment,
  klass: Klass,
  table: number,
  count: number,
): void {
  const { memory } = jvm;
  for (let at = table; at < table + count * NATIVE_METHOD_BYTES; at += NATIVE_METHOD_BYTES) {
    const [name, descriptor] = [0, 8].map((field) => textAt(memory, memory.pointerAt(at + field))!);
    const method = klass.findInheritedMethod(name, descriptor);
    if (!method?.isNative || method.binding) {
      const isWellFormed = /^\((\[*([BCDFIJSZ]|L[^;]+;))*\)./.test(descriptor);
      const described = isWellFormed
        ? externalMethodName(klass.externalName, name, descriptor)
        : `${klass.externalName}.${name}${descriptor}`;
      let fault = method ? 'is not declared as native' : 'name or signature does not match';
      if (method?.isNative) fault = 'is implemented by zerospot';
      throw javaLang('NoSuchMethodError', `Method '${described}' ${fault}`);
    }
    const entry = memory.pointerAt(at + 16);
    if (entry === 0) method.native = undefined;
    else bindToC(jvm, method, entry);
  }
}

/** Classes and their members. */
export function classFunctions(): JniFunctions {
  const moduleField = javaField('java/lang/Class', 'module');
  return {
    'int GetVersion()': ({ jvm }) => jvm.versions.at(-1),
    'status GetJavaVM(pointer)': ({ jvm }, place: number) =>
      jvm.memory.store(place, jvm.threads.address, 8),

    *'object DefineClass(text, object, pointer, int)'(
      { thread, vm, jvm },
      name: string | undefined,
      loader: Ref,
      address: number,
      length: number,
    ) {
      const bytes = jvm.memory.bytesAt(address, Math.max(0, length));
      const request = { name, loader: vm.loaders.of(loader), bytes, source: undefined };
      return (yield* defineClass(thread, request)).mirror;
    },

    *'object FindClass(text)'(env, name: string | undefined) {
      if (name === undefined) throw javaLang('NoClassDefFoundError', 'No class name given');
      const loader = yield* contextLoader(env);
      const klass = yield* resolveClass(env.thread, loader, name.replace(/^L(.+);$/, '$1'));
      env.thread.handle(klass.mirror);
      yield* initializeClass(env.thread, klass);
      return klass.mirror;
    },

    'object GetSuperclass(class)': (_, klass: Klass) =>
      klass.isInterface ? 0 : klass.superclass?.mirror,
    'boolean IsAssignableFrom(class, class)': (_, from: Klass, to: Klass) =>
      from === to || (!from.isPrimitive && !to.isPrimitive && from.isSubtypeOf(to)),
    'object GetModule(class)': ({ vm }, klass: Klass) => moduleField.get(vm, klass.mirror),

    'pointer GetMethodID(class, text, text)': (env, klass: Klass, name: string, type: string) =>
      methodId(env, klass, name ?? '<init>', type, false),
    'pointer GetStaticMethodID(class, text, text)': (
      env,
      klass: Klass,
      name: string,
      type: string,
    ) => methodId(env, klass, name, type, true),
    'pointer GetFieldID(class, text, text)': (env, klass: Klass, name: string, type: string) =>
      fieldId(env, klass, name, type, false),
    'pointer GetStaticFieldID(class, text, text)': (
      env,
      klass: Klass,
      name: string,
      type: string,
    ) => fieldId(env, klass, name, type, true),

    *'pointer FromReflectedMethod(object)'({ thread, vm, jvm }, reflected: Ref) {
      const method = methodOf(vm, nonNull(reflected));
      yield* initializeClass(thread, method.holder);
      return jvm.methods.idOf(method);
    },
    *'pointer FromReflectedField(object)'({ thread, vm, jvm }, reflected: Ref) {
      const field = fieldOf(vm, nonNull(reflected));
      yield* initializeClass(thread, field.holder);
      return jvm.fields.idOf(field);
    },
    *'object ToReflectedMethod(reference, method)'({ thread }, _: number, method: Method) {
      return (yield* reflectMethod(thread, method)).ref;
    },
    *'object ToReflectedField(reference, field)'({ thread }, _: number, field: Field) {
      return (yield* reflectField(thread, field)).ref;
    },

    'status RegisterNatives(class, pointer, int)': registerNatives,
    'status UnregisterNatives(class)': (_, klass: Klass) => {
      for (const method of klass.methods) if (method.readsOwnArguments) method.native = undefined;
    },
  };
}
