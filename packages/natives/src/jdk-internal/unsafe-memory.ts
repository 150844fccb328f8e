import type { Ref } from '@zerospot/arena';
import { javaLang, type JavaThread, natives, type Vm } from '@zerospot/runtime';

/** A null base makes the offset a raw address. */
export function addressOf(vm: Vm, base: Ref, offset: bigint): number {
  return Number(offset) + (base && vm.nativeMemory.base + base * 4);
}

function copyMemory(
  { vm }: JavaThread,
  _: Ref,
  fromBase: Ref,
  fromOffset: bigint,
  toBase: Ref,
  toOffset: bigint,
  length: bigint,
  /** For `copySwapMemory0`: the size of the elements whose bytes are reversed. */
  elementSize: bigint = 1n,
): void {
  const { nativeMemory } = vm;
  const from = addressOf(vm, fromBase, fromOffset);
  const to = addressOf(vm, toBase, toOffset);
  const last = Number(elementSize) - 1;
  if (last === 0) return nativeMemory.copy(from, to, Number(length));
  const source = nativeMemory.read(from, Number(length));
  nativeMemory.write(
    to,
    source.map((_, index) => source[index ^ last]),
  );
}

function setMemory(
  { vm }: JavaThread,
  _: Ref,
  base: Ref,
  offset: bigint,
  length: bigint,
  value: number,
): void {
  vm.nativeMemory.fill(addressOf(vm, base, offset), Number(length), value);
}

function noWriteback(): never {
  throw javaLang('UnsupportedOperationException', 'writeback is not supported');
}

/** A result of 0 makes the library throw OutOfMemoryError. */
export const unsafeMemoryNatives = natives('jdk/internal/misc/Unsafe', {
  'allocateMemory0(J)J': ({ vm }, _: Ref, bytes: bigint) =>
    BigInt(vm.nativeMemory.allocate(Number(bytes))),
  'reallocateMemory0(JJ)J': ({ vm }, _: Ref, address: bigint, bytes: bigint) =>
    BigInt(vm.nativeMemory.reallocate(Number(address), Number(bytes))),
  'freeMemory0(J)V': ({ vm }, _: Ref, address: bigint) => vm.nativeMemory.free(Number(address)),
  'setMemory0(Ljava/lang/Object;JJB)V': setMemory,
  'copyMemory0(Ljava/lang/Object;JLjava/lang/Object;JJ)V': copyMemory,
  'copySwapMemory0(Ljava/lang/Object;JLjava/lang/Object;JJJ)V': copyMemory,
  'writeback0(J)V': noWriteback,
  'writebackPreSync0()V': noWriteback,
  'writebackPostSync0()V': noWriteback,
});
