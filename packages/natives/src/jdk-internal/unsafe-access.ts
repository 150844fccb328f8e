import type { Ref } from '@zerospot/arena';
import type { JavaValue } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { intrinsic, type NativeFunction, natives, type NativeTable } from '@zerospot/runtime';
import { addressOf } from './unsafe-memory.js';

// The interpreters do these themselves inside the arena. What comes here is an access to a mapped
// file, a swap that is not aligned, or a fault.

type ViewType = 'Int8' | 'Int16' | 'Uint16' | 'Int32' | 'BigInt64' | 'Float32' | 'Float64';

/** Its name in methods, its descriptor, its size and DataView type, and its entries. */
type AccessType = readonly [string, string, number, ViewType, MethodKind, MethodKind];

type Load = (offset: number, isLittleEndian: true) => JavaValue;
type Store = (offset: number, value: JavaValue, isLittleEndian: true) => void;

const OBJECT = 'Ljava/lang/Object;';
const TYPES: readonly AccessType[] = [
  ['Boolean', 'Z', 1, 'Int8', MethodKind.unsafeGetBoolean, MethodKind.unsafePutByte],
  ['Byte', 'B', 1, 'Int8', MethodKind.unsafeGetByte, MethodKind.unsafePutByte],
  ['Short', 'S', 2, 'Int16', MethodKind.unsafeGetShort, MethodKind.unsafePutShort],
  ['Char', 'C', 2, 'Uint16', MethodKind.unsafeGetChar, MethodKind.unsafePutShort],
  ['Int', 'I', 4, 'Int32', MethodKind.unsafeGetInt, MethodKind.unsafePutInt],
  ['Float', 'F', 4, 'Float32', MethodKind.unsafeGetInt, MethodKind.unsafePutInt],
  ['Long', 'J', 8, 'BigInt64', MethodKind.unsafeGetLong, MethodKind.unsafePutLong],
  ['Double', 'D', 8, 'Float64', MethodKind.unsafeGetLong, MethodKind.unsafePutLong],
  ['Reference', OBJECT, 4, 'Int32', MethodKind.unsafeGetInt, MethodKind.unsafePutReference],
];

const SWAPS: Partial<Record<string, MethodKind>> = {
  Int: MethodKind.unsafeCompareAndSetInt,
  Long: MethodKind.unsafeCompareAndSetLong,
  Reference: MethodKind.unsafeCompareAndSetReference,
};

/** Every value passes through here, so that an access allocates nothing. */
const scratch = new DataView(new ArrayBuffer(8));

function accessors([name, type, size, view, getKind, putKind]: AccessType): NativeTable['methods'] {
  const bytes = new Uint8Array(scratch.buffer, 0, size);
  const load = (scratch[`get${view}`] as Load).bind(scratch, 0, true);
  const store = (scratch[`set${view}`] as Store).bind(scratch, 0);
  const get = (({ vm }, _: Ref, base: Ref, offset: bigint): JavaValue => {
    vm.nativeMemory.readInto(addressOf(vm, base, offset), bytes);
    return type === 'Z' ? +(load() !== 0) : load();
  }) satisfies NativeFunction;
  const put = (({ vm }, _: Ref, base: Ref, offset: bigint, value: JavaValue): void => {
    store(value, true);
    vm.nativeMemory.write(addressOf(vm, base, offset), bytes);
  }) satisfies NativeFunction;
  const exchange = ((
    thread,
    self: Ref,
    base: Ref,
    offset: bigint,
    expected: JavaValue,
    value: JavaValue,
  ): JavaValue => {
    const address = addressOf(thread.vm, base, offset);
    const region = thread.vm.nativeMemory.locate(address, size);
    if (region?.mapping.exchange && address % size === 0) {
      const old = region.mapping.exchange(
        address - region.start,
        size as 4 | 8,
        BigInt(expected),
        BigInt(value),
      );
      return size === 8 ? old : Number(old);
    }
    const old = get(thread, self, base, offset);
    if (old === expected) put(thread, self, base, offset, value);
    return old;
  }) satisfies NativeFunction;
  const swap: NativeFunction = (
    thread,
    self: Ref,
    base: Ref,
    offset: bigint,
    expected: JavaValue,
    value: JavaValue,
  ) => exchange(thread, self, base, offset, expected, value) === expected;

  const place = `${OBJECT}J`;
  const swapKind = SWAPS[name];
  return {
    [`get${name}(${place})${type}`]: intrinsic(getKind, get),
    [`get${name}Volatile(${place})${type}`]: intrinsic(getKind, get),
    [`put${name}(${place}${type})V`]: intrinsic(putKind, put),
    [`put${name}Volatile(${place}${type})V`]: intrinsic(putKind, put, 1),
    ...(swapKind && {
      [`compareAndSet${name}(${place}${type}${type})Z`]: intrinsic(swapKind, swap),
      [`compareAndExchange${name}(${place}${type}${type})${type}`]: intrinsic(
        swapKind,
        exchange,
        1,
      ),
    }),
  };
}

export const unsafeAccessNatives = TYPES.map((type) =>
  natives('jdk/internal/misc/Unsafe', accessors(type)),
);
