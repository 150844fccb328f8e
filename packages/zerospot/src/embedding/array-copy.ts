import type { Ref } from '@zerospot/arena';
import { ArrayField, type BasicType } from '@zerospot/arena/constants';
import type { Vm } from '@zerospot/runtime';

/** The bytes of a typed array. One whose buffer has been transferred has none. */
export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return byteLength === 0 ? new Uint8Array() : new Uint8Array(buffer, byteOffset, byteLength);
}

/** A view of the start of a primitive array's elements, valid until the next yield. */
export function elementBytes(vm: Vm, array: Ref, byteLength: number): Uint8Array {
  const start = (array + ArrayField.elements) * 4;
  return vm.arena.u8.subarray(start, start + byteLength);
}

/**
 * A typed array that has a twin in Java for the length of a call. The side that was called may write
 * its result there, as `InputStream.read` does. Only the elements that it changed are copied back,
 * so that what the other side has written meanwhile stays.
 */
export class ArrayCopy {
  readonly length: number;
  /** The contents when the call was made. */
  readonly original: Uint8Array;

  constructor(
    readonly typed: ArrayBufferView,
    readonly elementType: BasicType,
  ) {
    this.length = (typed as Int8Array).length;
    this.original = bytesOf(typed).slice();
  }

  copyBackFromJava(vm: Vm, twin: Ref): void {
    this.copyChanges(elementBytes(vm, twin, this.original.length), bytesOf(this.typed));
  }

  copyBackToJava(vm: Vm, twin: Ref): void {
    this.copyChanges(bytesOf(this.typed), elementBytes(vm, twin, this.original.length));
  }

  private copyChanges(from: Uint8Array, to: Uint8Array): void {
    const { original } = this;
    if (Buffer.compare(from, original) === 0) return;
    if (from.length === to.length && Buffer.compare(to, original) === 0) return to.set(from);
    const width = original.length / this.length;
    const end = Math.min(from.length, to.length, original.length);
    for (let at = 0; at < end; at++) {
      if (from[at] === original[at]) continue;
      const start = at - (at % width);
      for (let byte = start; byte < start + width; byte++) to[byte] = from[byte];
      at = start + width - 1;
    }
  }
}
