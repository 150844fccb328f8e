import type { Region } from './bump-allocator.js';

/** Blocks are multiples of 16 bytes, the alignment that C's malloc gives. */
const GRAIN = 4;

const sizeClass = (units: number): number => 31 - Math.clz32(units);

/**
 * A non-moving allocator whose books lie outside the arena, where a stray `Unsafe` store cannot
 * reach them. Free neighbours merge. Blocks are not zeroed.
 */
export class Malloc implements Region {
  readonly start: number;
  end: number;
  /** All from here to the end is free. */
  private top: number;
  private readonly used = new Map<number, number>();
  private readonly freeSizeByStart = new Map<number, number>();
  private readonly freeStartByEnd = new Map<number, number>();
  private readonly freeBySizeClass: (Set<number> | undefined)[] = [];

  constructor({ start, end }: Region) {
    this.start = this.top = start;
    this.end = end;
  }

  /** Returns the address of `units` units, or 0 if there is no room. */
  allocate(units: number): number {
    if (units > this.end - this.start) return 0;
    const size = Math.max(GRAIN, (units + GRAIN - 1) & -GRAIN);
    let address = this.reuse(size);
    if (address === 0) {
      if (size > this.end - this.top) return 0;
      address = this.top;
      this.top += size;
    }
    this.used.set(address, size);
    return address;
  }

  /** Gives up the last `units` units of the region for good. False if any of them is in use. */
  shrink(units: number): boolean {
    if (units > this.end - this.top) return false;
    this.end -= units;
    return true;
  }

  /** The size in units of the block that starts at `address`, if one does. */
  sizeOf(address: number): number | undefined {
    return this.used.get(address);
  }

  /** Gives back a block. Throws a RangeError if none starts at `address`. */
  free(address: number): void {
    const size = this.used.get(address);
    if (size === undefined) throw new RangeError(`no allocated block starts at ${address}`);
    this.used.delete(address);
    const start = this.freeStartByEnd.get(address) ?? address;
    if (start !== address) this.take(start);
    let end = address + size;
    if (this.freeSizeByStart.has(end)) end += this.take(end);
    if (end === this.top) this.top = start;
    else this.give(start, end - start);
  }

  /** Frees every block. */
  reset(): void {
    for (const address of [...this.used.keys()]) this.free(address);
  }

  private reuse(size: number): number {
    for (let index = sizeClass(size); index < this.freeBySizeClass.length; index++) {
      // Only the first class can hold blocks that are too small; a few tries bound the search.
      let tries = 8;
      for (const start of this.freeBySizeClass[index] ?? []) {
        if (this.freeSizeByStart.get(start)! >= size) {
          const rest = this.take(start) - size;
          if (rest > 0) this.give(start + size, rest);
          return start;
        }
        if (--tries === 0) break;
      }
    }
    return 0;
  }

  private give(start: number, size: number): void {
    this.freeSizeByStart.set(start, size);
    this.freeStartByEnd.set(start + size, start);
    (this.freeBySizeClass[sizeClass(size)] ??= new Set()).add(start);
  }

  private take(start: number): number {
    const size = this.freeSizeByStart.get(start)!;
    this.freeSizeByStart.delete(start);
    this.freeStartByEnd.delete(start + size);
    this.freeBySizeClass[sizeClass(size)]!.delete(start);
    return size;
  }
}
