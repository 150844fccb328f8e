import type { Ref } from '@zerospot/arena';
import { ArrayField, BasicType } from '@zerospot/arena/constants';
import { basicTypeOf, type JavaValue, narrow } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  box,
  intrinsic,
  javaLang,
  type Klass,
  type NativeFunction,
  natives,
  nonNull,
  type Vm,
} from '@zerospot/runtime';
import { illegalArgument, unboxAs, widen } from './conversion.js';

const MAXIMUM_DIMENSIONS = 255;

function componentOf(vm: Vm, array: Ref): Klass {
  const { component } = vm.objects.klassOf(nonNull(array));
  if (!component) throw illegalArgument('Argument is not an array');
  return component;
}

function primitiveTypeOf(vm: Vm, array: Ref): BasicType {
  const { type } = componentOf(vm, array);
  if (type !== BasicType.object) return type;
  throw illegalArgument('Argument is not an array of primitive type');
}

function checkIndex(vm: Vm, array: Ref, index: number): void {
  if (index >>> 0 >= vm.objects.length(array)) throw javaLang('ArrayIndexOutOfBoundsException');
}

/** The low two bits of a primitive BasicType are log2 of its size in bytes. */
function elementOffset(array: Ref, type: BasicType, index: number): number {
  return (array + ArrayField.elements) * 4 + (index << (type === BasicType.object ? 2 : type & 3));
}

function load(vm: Vm, array: Ref, type: BasicType, index: number): JavaValue {
  checkIndex(vm, array, index);
  const offset = elementOffset(array, type, index);
  if (type === BasicType.boolean || type === BasicType.byte)
    return narrow(type, vm.arena.u8[offset]);
  if (type === BasicType.char || type === BasicType.short)
    return narrow(type, vm.arena.u16[offset >> 1]);
  return vm.objects.load(offset >> 2, type);
}

function store(vm: Vm, array: Ref, type: BasicType, index: number, value: JavaValue): void {
  const offset = elementOffset(array, type, index);
  if (type === BasicType.boolean || type === BasicType.byte) vm.arena.u8[offset] = value as number;
  else if (type === BasicType.char || type === BasicType.short)
    vm.arena.u16[offset >> 1] = value as number;
  else vm.objects.store(offset >> 2, type, value);
}

/** `getInt` and `setInt`, or the like for another type. */
function accessors(name: string, descriptor: string): Record<string, NativeFunction> {
  const given = basicTypeOf(descriptor);
  return {
    [`get${name}(Ljava/lang/Object;I)${descriptor}`]: ({ vm }, array: Ref, index: number) => {
      const type = primitiveTypeOf(vm, array);
      return widen(load(vm, array, type, index), type, given);
    },
    [`set${name}(Ljava/lang/Object;I${descriptor})V`]: (
      { vm },
      array: Ref,
      index: number,
      value: JavaValue | boolean,
    ) => {
      const type = primitiveTypeOf(vm, array);
      checkIndex(vm, array, index);
      store(
        vm,
        array,
        type,
        index,
        widen(typeof value === 'boolean' ? +value : value, given, type),
      );
    },
  };
}

function arrayClass(vm: Vm, component: Klass, dimensions: number): Klass {
  const existing = component.name.lastIndexOf('[') + 1;
  if (component.type === BasicType.void || existing + dimensions > MAXIMUM_DIMENSIONS) {
    throw illegalArgument();
  }
  let klass = component;
  for (let left = dimensions; left > 0; left--) klass = vm.klasses.arrayOf(klass);
  return klass;
}

function newArray(vm: Vm, mirror: Ref, lengths: readonly number[]): Ref {
  const component = vm.objects.klassOfMirror(nonNull(mirror));
  if (lengths.length === 0 || lengths.length > MAXIMUM_DIMENSIONS) {
    throw illegalArgument();
  }
  const negative = lengths.find((length) => length < 0);
  if (negative !== undefined) throw javaLang('NegativeArraySizeException', String(negative));
  return vm.objects.newMultiArray(arrayClass(vm, component, lengths.length), lengths);
}

export const arrayNatives = natives('java/lang/reflect/Array', {
  'getLength(Ljava/lang/Object;)I': intrinsic(MethodKind.arrayLength, ({ vm }, array: Ref) => {
    componentOf(vm, array);
    return vm.objects.length(array);
  }),

  'get(Ljava/lang/Object;I)Ljava/lang/Object;': ({ vm }, array: Ref, index: number) => {
    const { type } = componentOf(vm, array);
    return box(vm, type, load(vm, array, type, index));
  },

  'set(Ljava/lang/Object;ILjava/lang/Object;)V': (
    { vm },
    array: Ref,
    index: number,
    value: Ref,
  ) => {
    const component = componentOf(vm, array);
    const { type } = component;
    if (type !== BasicType.object && value === 0) throw illegalArgument();
    checkIndex(vm, array, index);
    if (type !== BasicType.object) store(vm, array, type, index, unboxAs(vm, value, type));
    else if (value === 0 || vm.objects.isInstance(value, component))
      store(vm, array, type, index, value);
    else throw illegalArgument('array element type mismatch');
  },

  ...accessors('Boolean', 'Z'),
  ...accessors('Byte', 'B'),
  ...accessors('Char', 'C'),
  ...accessors('Short', 'S'),
  ...accessors('Int', 'I'),
  ...accessors('Long', 'J'),
  ...accessors('Float', 'F'),
  ...accessors('Double', 'D'),

  'newArray(Ljava/lang/Class;I)Ljava/lang/Object;': intrinsic(
    MethodKind.newArray,
    ({ vm }, component: Ref, length: number) => newArray(vm, component, [length]),
  ),
  'multiNewArray(Ljava/lang/Class;[I)Ljava/lang/Object;': ({ vm }, component: Ref, lengths: Ref) =>
    newArray(vm, component, vm.objects.elements(nonNull(lengths))),
});
