import type { Ref } from '@zerospot/arena';
import { ArrayField, type BasicType, KlassField, KlassFlag } from '@zerospot/arena/constants';
import { javaTypeName } from '@zerospot/classfile';
import {
  allocateOrCollect,
  initializeClass,
  javaLang,
  type Klass,
  nonNull,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import type { JniEnvironment } from '../jni-environment.js';
import { forEachType, type JniFunctions, PRIMITIVES } from '../jni-function.js';
import { misuse } from '../native-crash.js';

/** What `Release<type>ArrayElements` is to do besides: 0 copies back and frees. */
const enum ReleaseMode {
  commit = 1,
  abort = 2,
}

const KINDS = KlassFlag.array | KlassFlag.objectArray;

/** @param flags Of an array of references, or of primitives. By default either will do. */
function klassOfArray({ objects }: Vm, array: Ref, flags?: number): Klass {
  const klass = objects.klassOf(nonNull(array));
  if (flags === undefined ? klass.isArray : (klass.flags & KINDS) === flags) return klass;
  throw misuse(`a ${javaTypeName(klass.descriptor)} as an array of another kind`);
}

function checkIndex(vm: Vm, array: Ref, index: number): Klass {
  const klass = klassOfArray(vm, array, KINDS);
  const length = vm.objects.length(array);
  if (index >= 0 && index < length) return klass;
  const message = `Index ${index} out of bounds for length ${length}`;
  throw javaLang('ArrayIndexOutOfBoundsException', message);
}

/** The real address of the first element, until the next collection. */
function elementsOf({ nativeMemory }: Vm, array: Ref): number {
  return nativeMemory.base + 4 * (array + ArrayField.elements);
}

function primitiveFunctions(name: string, _: string, type: BasicType): JniFunctions {
  const size = { Long: 8, Double: 8, Int: 4, Float: 4, Short: 2, Char: 2 }[name] ?? 1;
  /** An array of another type passes, as on HotSpot, if no access can then leave it. */
  const lengthOf = (vm: Vm, array: Ref): number => {
    const klass = klassOfArray(vm, array, KlassFlag.array);
    if (1 << vm.arena.i32[klass.address + KlassField.elementShift] < size)
      throw misuse(`a ${javaTypeName(klass.descriptor)} as an array of ${name.toLowerCase()}s`);
    return vm.objects.length(array);
  };
  const regionOf = (vm: Vm, array: Ref, start: number, count: number): number => {
    const length = lengthOf(vm, array);
    if (count >= 0 && start >= 0 && start + count <= length)
      return elementsOf(vm, array) + start * size;
    throw javaLang(
      'ArrayIndexOutOfBoundsException',
      count < 0
        ? `Length ${count} is negative`
        : `Array region ${start}..${start + count} out of bounds for length ${length}`,
    );
  };

  return {
    [`object New${name}Array(int)`]: ({ vm }, length: number) =>
      allocateOrCollect(vm, () => vm.objects.newArray(vm.klasses.primitive(type), length)),

    [`pointer Get${name}ArrayElements(object, pointer)`]: (
      { vm, jvm },
      array: Ref,
      isCopy: number,
    ) => {
      const bytes = lengthOf(vm, array) * size;
      if (isCopy !== 0) jvm.memory.store(isCopy, +(bytes > 0), 1);
      const copy = jvm.libc.malloc(bytes);
      jvm.memory.copy(elementsOf(vm, array), copy, bytes);
      return copy;
    },

    [`void Release${name}ArrayElements(object, pointer, int)`]: (
      { vm, jvm },
      array: Ref,
      copy: number,
      mode: ReleaseMode,
    ) => {
      if (mode !== ReleaseMode.abort)
        jvm.memory.copy(copy, elementsOf(vm, array), lengthOf(vm, array) * size);
      if (mode !== ReleaseMode.commit) jvm.libc.int('free', copy);
    },

    [`void Get${name}ArrayRegion(object, int, int, pointer)`]: (
      { vm, jvm },
      array: Ref,
      start: number,
      count: number,
      to: number,
    ) => jvm.memory.copy(regionOf(vm, array, start, count), to, count * size),

    [`void Set${name}ArrayRegion(object, int, int, pointer)`]: (
      { vm, jvm },
      array: Ref,
      start: number,
      count: number,
      from: number,
    ) => jvm.memory.copy(from, regionOf(vm, array, start, count), count * size),
  };
}

/** C gets the array itself, so no collection may run until it is released. */
function getCritical(env: JniEnvironment, array: number, isCopy: number): number | Routine<number> {
  const { vm, thread } = env;
  klassOfArray(vm, env.resolve(array));
  if (isCopy !== 0) env.jvm.memory.store(isCopy, 0, 1);
  const pin = (): number => {
    vm.gcLocker.lock(thread);
    return elementsOf(vm, env.resolve(array));
  };
  function* pinLater(): Routine<number> {
    yield* vm.gcLocker.stall(thread);
    return pin();
  }
  return vm.gcLocker.mustStall(thread) ? pinLater() : pin();
}

export function arrayFunctions(): JniFunctions {
  return {
    'int GetArrayLength(object)': ({ vm }, array: Ref) => {
      klassOfArray(vm, array);
      return vm.objects.length(array);
    },

    *'object NewObjectArray(int, class, reference)'(
      env,
      length: number,
      component: Klass,
      first: number,
    ) {
      const { vm, thread } = env;
      if (component.isPrimitive) throw misuse(`${component.name} as the class of objects`);
      yield* initializeClass(thread, component.bottom);
      const array = allocateOrCollect(vm, () => vm.objects.newArray(component, length));
      const element = env.resolve(first);
      for (let index = 0; element !== 0 && index < length; index++)
        vm.objects.setElement(array, index, element);
      return array;
    },

    'object GetObjectArrayElement(object, int)': ({ vm }, array: Ref, index: number) => {
      checkIndex(vm, array, index);
      return vm.objects.element(array, index);
    },

    'void SetObjectArrayElement(object, int, object)': (
      { vm },
      array: Ref,
      index: number,
      value: Ref,
    ) => {
      const { component, descriptor } = checkIndex(vm, array, index);
      if (value !== 0 && !vm.objects.isInstance(value, component!)) {
        const place = javaTypeName(descriptor).replace('[]', `[${index}]`);
        const stored = vm.objects.klassOf(value).externalName;
        throw javaLang('ArrayStoreException', `type mismatch: can not store ${stored} to ${place}`);
      }
      vm.objects.setElement(array, index, value);
    },

    ...forEachType(PRIMITIVES, primitiveFunctions),
    'pointer GetPrimitiveArrayCritical(reference, pointer)': getCritical,
    'void ReleasePrimitiveArrayCritical()': ({ vm, thread }) => vm.gcLocker.unlock(thread),
  };
}
