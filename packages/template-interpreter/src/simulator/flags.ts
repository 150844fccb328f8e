/** The bits of rflags. */
export enum Flag {
  carry = 1,
  parity = 1 << 2,
  adjust = 1 << 4,
  zero = 1 << 6,
  sign = 1 << 7,
  direction = 1 << 10,
  overflow = 1 << 11,
  status = carry | parity | adjust | zero | sign | overflow,
}

/** A bit for each nibble that has an even number of ones. */
const EVEN_NIBBLES = 0x9669;

/** The zero, sign and parity flags of a result of `size` bytes. */
export function resultFlags(size: number, low: number, high: number): number {
  const top = size === 8 ? high : low << (32 - 8 * size);
  const isZero = size === 8 ? (low | high) === 0 : top === 0;
  const isEven = (EVEN_NIBBLES >> ((low ^ (low >> 4)) & 15)) & 1;
  return (isZero ? Flag.zero : 0) | ((top >>> 24) & Flag.sign) | (isEven * Flag.parity);
}

/** The carry, overflow and adjust flags, given a bit for each place out of which a carry came. */
export function carryFlags(size: number, low: number, high: number): number {
  const top = size === 8 ? high : low << (32 - 8 * size);
  return (top >>> 31) | (((top ^ (top << 1)) >>> 20) & Flag.overflow) | ((low << 1) & Flag.adjust);
}

/** No flag of the processor's: the sign differs from the overflow. */
const LESS = 2;

/** For each even Condition, the flags of which any makes it hold. The next one is its opposite. */
const TESTED = Int32Array.of(
  Flag.overflow,
  Flag.carry,
  Flag.zero,
  Flag.carry | Flag.zero,
  Flag.sign,
  Flag.parity,
  LESS,
  LESS | Flag.zero,
);

export function holds(condition: number, flags: number): boolean {
  const less = ((flags >> 6) ^ (flags >> 10)) & LESS;
  return (((flags | less) & TESTED[condition >> 1]) !== 0) === ((condition & 1) === 0);
}
