import type { Address, Arena } from '@zerospot/arena';
import { Card } from '@zerospot/arena/constants';

/** Cleans each run of dirty cards between two addresses, then hands its range to `scan`. */
export function forEachDirtyRun(
  { u8, i32 }: Arena,
  start: Address,
  end: Address,
  scan: (from: Address, to: Address) => void,
): void {
  const limit = Card.table + ((end - 1) >> Card.shift) + 1;
  let card = Card.table + (start >> Card.shift);
  while (card < limit) {
    // Nearly all are clean, so look at sixteen at once.
    const word = card >> 2;
    if ((card & 15) === 0 && (i32[word] | i32[word + 1] | i32[word + 2] | i32[word + 3]) === 0) {
      card += 16;
    } else if (u8[card] === Card.clean) {
      card++;
    } else {
      const from = (card - Card.table) << Card.shift;
      while (card < limit && u8[card] !== Card.clean) u8[card++] = Card.clean;
      scan(from, Math.min(end, (card - Card.table) << Card.shift));
    }
  }
}

export function cleanCards({ u8 }: Arena, start: Address, end: Address): void {
  const limit = Card.table + ((end - 1) >> Card.shift) + 1;
  u8.fill(Card.clean, Card.table + (start >> Card.shift), limit);
}
