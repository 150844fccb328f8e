import type { Address, Ref, Region } from '@zerospot/arena';
import type { Space } from './spaces.js';

/** A bit stands for two units, so a word of bits stands for 64. */
const WORD_SHIFT = 6;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x5555_5555);
  const nibbles = (pairs & 0x3333_3333) + ((pairs >>> 2) & 0x3333_3333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f_0f0f, 0x0101_0101) >>> 24;
}

/**
 * Marks every unit of every live object. Where an object slides to then follows from a count of
 * the bits below it, so that no header has to make room for a forwarding address.
 */
export class MarkBitmap {
  private readonly start: Address;
  private readonly bits: Int32Array;
  /** For each word of bits, where its first live unit goes. */
  private readonly destinations: Int32Array;

  constructor({ start, end }: Region) {
    this.start = start;
    this.bits = new Int32Array((end - start) >> WORD_SHIFT);
    this.destinations = new Int32Array(this.bits.length);
  }

  isMarked(object: Ref): boolean {
    return (this.bits[(object - this.start) >> WORD_SHIFT] & (1 << (object >> 1))) !== 0;
  }

  mark(object: Ref, units: number): void {
    const { bits } = this;
    const first = (object - this.start) >> 1;
    const last = first + (units >> 1) - 1;
    let mask = -1 << first;
    for (let word = first >> 5; word < last >> 5; word++) {
      bits[word] |= mask;
      mask = -1;
    }
    bits[last >> 5] |= mask & (-1 >>> ~last);
  }

  /** The first marked address from `from` up, or one that is at least `end`. */
  nextMarked(from: Address, end: Address): Address {
    let address = from;
    while (address < end) {
      const rest = this.bits[(address - this.start) >> WORD_SHIFT] >> (address >> 1);
      if (rest !== 0) return address + 2 * (31 - Math.clz32(rest & -rest));
      address = ((address >> WORD_SHIFT) + 1) << WORD_SHIFT;
    }
    return address;
  }

  /** An address below which all of a space is live, and so stays where it is. */
  densePrefixEnd(space: Space): Address {
    let word = this.wordAt(space.start);
    for (const end = this.wordAt(space.top); word < end && this.bits[word] === -1;) word++;
    return this.start + (word << WORD_SHIFT);
  }

  /** Sends what is live in a space to `destination` and up, and returns where it ends. */
  plan(space: Space, destination: Address): Address {
    let next = destination;
    for (let word = this.wordAt(space.start), end = this.wordAt(space.top); word < end; word++) {
      this.destinations[word] = next;
      next += 2 * countBits(this.bits[word]);
    }
    return next;
  }

  destinationOf(object: Ref): Ref {
    const word = (object - this.start) >> WORD_SHIFT;
    return this.destinations[word] + 2 * countBits(this.bits[word] & ~(-1 << (object >> 1)));
  }

  clear(space: Space): void {
    this.bits.fill(0, this.wordAt(space.start), this.wordAt(space.top));
  }

  /** The first word that stands for nothing below `address`. */
  private wordAt(address: Address): number {
    return (address - this.start + (1 << WORD_SHIFT) - 1) >> WORD_SHIFT;
  }
}
