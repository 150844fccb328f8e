import { FreeList } from './free-list.js';

/** A range of addresses; `end` is one past the last. */
export interface Region {
  readonly start: number;
  readonly end: number;
}

/** A region of the arena has no room for a request. */
export class ArenaExhaustedError extends RangeError {
  override readonly name = 'ArenaExhaustedError';

  constructor(readonly region: string) {
    super(`the arena's ${region} region is full`);
  }
}

/** Hands out zeroed memory, from the top unless something has been freed. */
export class BumpAllocator implements Region {
  readonly start: number;
  readonly end: number;
  top: number;
  /** While it is set, it is told of every block, so that its owner can free them. */
  onAllocate: ((block: Region) => void) | undefined = undefined;
  private readonly gaps = new FreeList();

  constructor(
    private readonly name: string,
    { start, end }: Region,
  ) {
    this.start = this.top = start;
    this.end = end;
  }

  /** How many units are free. */
  get room(): number {
    return this.end - this.top + this.gaps.units;
  }

  /** Returns the even address of `units` units. */
  allocate(units: number): number {
    const size = units + (units & 1);
    let start = this.gaps.units > 0 && size > 0 ? this.gaps.reuse(size) : 0;
    if (start === 0) {
      if (size > this.end - this.top) throw new ArenaExhaustedError(this.name);
      start = this.top;
      this.top += size;
    }
    if (size > 0) this.onAllocate?.({ start, end: start + size });
    return start;
  }

  /** Zeroes a block, and takes it back. */
  free(i32: Int32Array, { start, end }: Region): void {
    i32.fill(0, start, end);
    this.top = this.gaps.release(start, end - start, this.top);
  }
}
