import type { Address, Arena, Ref } from '@zerospot/arena';
import { Card } from '@zerospot/arena/constants';
import { zeroUnits } from './zeroing.js';

const CARD_UNITS = 1 << Card.shift;

/** From this size, one call that copies beats a loop. */
const BULK_COPY_UNITS = 64;

/** The two places may overlap only if the object moves down. */
export function moveObject(i32: Int32Array, from: Ref, to: Ref, units: number): void {
  if (units >= BULK_COPY_UNITS) {
    i32.copyWithin(to, from, from + units);
    return;
  }
  for (let unit = 0; unit < units; unit += 2) {
    i32[to + unit] = i32[from + unit];
    i32[to + unit + 1] = i32[from + unit + 1];
  }
}

/** A part of the heap that fills from `start` upwards. */
export class Space {
  top: Address;
  /** Nothing from here up was ever written, so it is zero and costs no memory. */
  private touched: Address;

  constructor(
    readonly start: Address,
    readonly end: Address,
  ) {
    this.top = this.touched = start;
  }

  get used(): number {
    return this.top - this.start;
  }

  /** Takes `units` units, which the caller knows to be there, and zeroes them. */
  allocate(arena: Arena, units: number): Address {
    const { top } = this;
    this.top = top + units;
    if (top < this.touched) zeroUnits(arena, top, Math.min(this.top, this.touched));
    return top;
  }

  /** Leaves its memory as it found it. */
  wipe(arena: Arena): void {
    zeroUnits(arena, this.start, Math.max(this.top, this.touched));
  }

  /** Frees all from `top` up. */
  shrinkTo(top: Address): void {
    this.touched = Math.max(this.touched, this.top);
    this.top = top;
  }
}

/** Its objects lie end to end, and a table finds the one that a card begins in. */
export class OldSpace extends Space {
  /** For each card, the object that covers its first unit. */
  readonly blockOffsets = new Int32Array((this.end - this.start) >> Card.shift);

  recordObject(object: Ref, units: number): void {
    const offset = object - this.start;
    for (let unit = (offset + CARD_UNITS - 1) & -CARD_UNITS; unit < offset + units;) {
      this.blockOffsets[unit >> Card.shift] = object;
      unit += CARD_UNITS;
    }
  }

  objectAtCard(address: Address): Ref {
    return this.blockOffsets[(address - this.start) >> Card.shift];
  }
}

/**
 *   | old ...                    | eden     | survivor | survivor |
 *
 * Old comes first, so an object is young exactly if its address is at least `eden.start`; null and
 * the immortal objects lie lower still.
 */
export class Generations {
  readonly old: OldSpace;
  readonly eden: Space;
  /** The survivor space that holds objects, and the empty one. */
  from: Space;
  to: Space;

  constructor(start: Address, end: Address, youngUnits: number) {
    const survivor = (youngUnits >> 3) & -CARD_UNITS;
    const young = (end - youngUnits) & -CARD_UNITS;
    this.old = new OldSpace(start, young);
    this.eden = new Space(young, end - 2 * survivor);
    this.from = new Space(this.eden.end, end - survivor);
    this.to = new Space(this.from.end, end);
  }

  get used(): number {
    return this.old.used + this.eden.used + this.from.used;
  }
}
