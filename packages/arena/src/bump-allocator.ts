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

/** Hands out zeroed memory that is never given back. */
export class BumpAllocator implements Region {
  readonly start: number;
  readonly end: number;
  top: number;

  constructor(
    private readonly name: string,
    { start, end }: Region,
  ) {
    this.start = this.top = start;
    this.end = end;
  }

  /** Returns the even address of `units` units. */
  allocate(units: number): number {
    const address = this.top;
    if (units > this.end - address) throw new ArenaExhaustedError(this.name);
    this.top = address + ((units + 1) & ~1);
    return address;
  }
}
