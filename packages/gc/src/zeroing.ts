import type { Arena } from '@zerospot/arena';

/** Fills so many bytes from a byte offset with zeros. */
type Zero = (start: number, count: number) => void;

/**
 * A typed array's `fill` stores to shared memory one element at a time. This module calls memset:
 *
 *     (import "" "" (memory 1 32768 shared))
 *     (func (export "") (param i32 i32) (memory.fill (local.get 0) (i32.const 0) (local.get 1)))
 */
// prettier-ignore
const MODULE = [
  0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0,
  /* type */ 1, 6, 1, 0x60, 2, 0x7f, 0x7f, 0,
  /* import */ 2, 9, 1, 0, 0, 2, 3, 1, 0x80, 0x80, 2,
  /* function */ 3, 2, 1, 0,
  /* export */ 7, 4, 1, 0, 0, 0,
  /* code */ 10, 13, 1, 11, 0, 0x20, 0, 0x41, 0, 0x20, 1, 0xfc, 11, 0, 0x0b,
];

const instances = new WeakMap<Arena, Zero>();

/** Zeroes the units between two addresses. */
export function zeroUnits(arena: Arena, start: number, end: number): void {
  let zero = instances.get(arena);
  if (!zero) {
    const module = new WebAssembly.Module(Uint8Array.from(MODULE));
    zero = new WebAssembly.Instance(module, { '': { '': arena.memory } }).exports[''] as Zero;
    instances.set(arena, zero);
  }
  zero(4 * start, 4 * (end - start));
}
