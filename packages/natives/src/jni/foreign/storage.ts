import type { Ref } from '@zerospot/arena';
import { javaField, type Vm } from '@zerospot/runtime';
import { Mailbox } from '../machine/layouts.js';

export const ABI = 'jdk/internal/foreign/abi/';
const STORAGE = `${ABI}VMStorage`;
const typeField = javaField(STORAGE, 'type');
const indexField = javaField(STORAGE, 'indexOrOffset');

/** The library's `X86_64Architecture.StorageType`. */
export const enum StorageType {
  integer = 0,
  vector = 1,
  stack = 3,
  placeholder = 4,
}

/** What a placeholder stands for: the library's `StubLocations`. */
export const enum StubLocation {
  targetAddress,
  returnBuffer,
  capturedState,
}

/** Where the library's linker has put a value: a register's number, a byte offset or a StubLocation. */
export interface Storage {
  readonly type: StorageType;
  readonly index: number;
}

/** The numbers of rdi, rsi, rdx, rcx, r8, r9 and rax, which is the order of `Mailbox.integers`. */
const ARGUMENT_REGISTERS = [7, 6, 2, 1, 8, 9, 0];

/** A `VMStorage[]`. A null stands for the offset that follows an array, in a critical call. */
export function readStorages(vm: Vm, array: Ref): (Storage | undefined)[] {
  const read = (each: Ref): Storage => ({
    type: typeField.get(vm, each),
    index: indexField.get(vm, each),
  });
  return vm.objects.elements(array).map((each) => (each === 0 ? undefined : read(each)));
}

/** The place in the Mailbox of an argument. Those of the stack and the placeholders are a downcall's. */
export function argumentPlace({ type, index }: Storage): number {
  if (type === StorageType.integer) return Mailbox.integers + 8 * ARGUMENT_REGISTERS.indexOf(index);
  return type === StorageType.vector ? Mailbox.floats + 8 * index : Mailbox.words + index;
}

/** A register of a result: its place in the Mailbox, and its offset in the library's return buffer. */
export interface ResultPart {
  readonly place: number;
  readonly offset: number;
}

export function resultParts(vm: Vm, array: Ref): ResultPart[] {
  let end = 0;
  return (readStorages(vm, array) as Storage[]).map(({ type, index }) => {
    const [offset, isVector] = [end, type === StorageType.vector];
    end += isVector ? 16 : 8;
    return { place: Mailbox.results + (isVector ? 16 : 0) + (index === 0 ? 0 : 8), offset };
  });
}
