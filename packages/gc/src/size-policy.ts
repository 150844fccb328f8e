const MEBIBYTE = 2 ** 18;

/** Short programs end before they fill it, and so never pay for warming the collector up. */
const FIRST_EDEN = 16 * MEBIBYTE;
const LEAST_OLD_GROWTH = 16 * MEBIBYTE;

/** Eden doubles when more than this share of it survives. */
const TOLERABLE_SURVIVAL = 1 / 16;

/**
 * The `youngBytes` that suit a heap of `maximumBytes`, or the nearest to `wanted` that is allowed.
 * The arena's heap region must be the sum of the two.
 */
export function youngGenerationBytes(maximumBytes: number, wanted?: number): number {
  const bytes = Math.min(wanted ?? Math.min(maximumBytes / 3, 64 << 20), maximumBytes, 128 << 20);
  return Math.max(1, bytes >> 18) << 18;
}

/**
 * Decides how far the generations fill, in units. A page that was touched is never given back, so
 * both start small and grow by need. It looks at no clock.
 */
export class SizePolicy {
  edenLimit: number;
  /** An old generation beyond this is collected. */
  oldLimit = 0;
  freeAfterFullCollection = 0;

  constructor(
    private readonly maximum: number,
    private readonly maximumEden: number,
    private readonly initial: number,
  ) {
    this.edenLimit = Math.min(FIRST_EDEN, maximumEden);
    this.afterFullCollection(0);
  }

  get survivorLimit(): number {
    return this.edenLimit >> 2;
  }

  /** A large object is born old: copying it would cost too much. */
  isLarge(units: number): boolean {
    return units > this.edenLimit >> 1;
  }

  /** Arrays that die young are cheaper in eden, if it can grow to hold a few. */
  makeEdenFit(units: number): void {
    if (4 * units <= this.maximumEden) this.edenLimit = Math.max(this.edenLimit, 4 * units);
  }

  afterYoungCollection(allocated: number, survived: number): void {
    const wasFull = allocated > this.edenLimit >> 1;
    if (wasFull && survived > this.edenLimit * TOLERABLE_SURVIVAL) {
      this.edenLimit = Math.min(2 * this.edenLimit, this.maximumEden);
    }
  }

  /** Growth in proportion to what lives keeps the cost of full collections linear. */
  afterFullCollection(live: number): void {
    const free = Math.max(0, this.maximum - live);
    const growth = Math.max(LEAST_OLD_GROWTH, live, this.initial - live);
    // Eden needs a part of what is free, however little that is.
    this.oldLimit = live + Math.min(growth, free - (free >> 4));
    this.freeAfterFullCollection = free;
  }
}
