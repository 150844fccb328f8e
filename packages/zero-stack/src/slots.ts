import type { Address, Arena } from '@zerospot/arena';
import { Word } from './constants.js';

/** How far local `index` lies from local 0. Later locals lie lower, so it is never positive. */
export function localOffsetInBytes(index: number): number {
  return 0 - index * Word.bytes;
}

/** The long that takes the word at `slot` and the one below, where its value lies. */
export function longInSlot({ i64 }: Arena, slot: Address): bigint {
  return i64[(slot - Word.units) >> 1];
}

/** Where the word at `slot` keeps a reference: in its first unit. */
export function oopAddrInSlot(slot: Address): Address {
  return slot;
}
