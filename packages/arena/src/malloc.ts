import type { Region } from './bump-allocator.js';
import { FreeList } from './free-list.js';

/** Blocks are multiples of 16 bytes, the alignment that C's malloc gives. */
const GRAIN = 4;

/**
 * A non-moving allocator whose books lie outside the arena, where a stray `Unsafe` store cannot
 * reach them. Blocks are not zeroed.
 */
export class Malloc implements Region {
  readonly start: number;
  end: number;
  /** All from here to the end is free. */
  private top: number;
  private readonly used = new Map<number, number>();
  private readonly gaps = new FreeList();

  constructor({ start, end }: Region) {
    this.start = this.top = start;
    this.end = end;
  }

  /** How many units are free. */
  get room(): number {
    return this.end - this.top + this.gaps.units;
  }

  /** Returns the address of `units` units, or 0 if there is no room. */
  allocate(units: number): number {
    if (units > this.end - this.start) return 0;
    const size = Math.max(GRAIN, (units + GRAIN - 1) & -GRAIN);
    let address = this.gaps.reuse(size);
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
    this.top = this.gaps.release(address, size, this.top);
  }

  /** Frees every block. */
  reset(): void {
    for (const address of [...this.used.keys()]) this.free(address);
  }
}
