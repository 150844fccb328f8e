import type { Vm } from '@zerospot/runtime';
import { addressOf, cFunction, hasLibc } from './libc.js';

const madvise = cFunction('int madvise(intptr_t, size_t, int)');

const MADV_DONTNEED = 4;
const MADV_HUGEPAGE = 14;
const MADV_POPULATE_WRITE = 23;
/** A multiple of every size of page but the huge ones. */
const PAGE_BYTES = 64 << 10;
const HUGE_PAGE_BYTES = 2 << 20;

/**
 * Gets the memory for the first `bytes` of `place` at once, since a fault for each page would cost more
 * than to fill it. It is advice, which a kernel may refuse.
 */
export function prefault(place: Uint8Array, bytes: number): void {
  if (bytes < PAGE_BYTES || !hasLibc()) return;
  const address = Number(addressOf(place));
  const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;
  const start = roundUp(address, PAGE_BYTES);
  const end = Math.min(roundUp(address + bytes, HUGE_PAGE_BYTES), address + place.length);
  madvise(start, end - start, MADV_HUGEPAGE);
  madvise(start, Math.min(address + bytes, end) - start, MADV_POPULATE_WRITE);
}

/**
 * Gives the arena of a VM that has been disposed of back to the system, after which it reads as zeros.
 * V8 does not know how much of it is resident, and so is in no hurry to collect it.
 */
export function releaseArena({ arena: { u8 }, isArenaInUse }: Vm): void {
  if (!isArenaInUse && hasLibc()) madvise(addressOf(u8), u8.length, MADV_DONTNEED);
}
