import type { Ref } from './arena.js';
import { Global, ObjectField } from './constants.js';

/** Marsaglia's xorshift: the state is xored with itself, shifted by each of these. A negative one is to the right. */
export const HASH_SHIFTS = [13, -17, 5] as const;

/** Steps `Global.hashState`, and gives its low 31 bits to an object as its hash. If they are 0, it still has none. */
export function drawHash(i32: Int32Array, object: Ref): void {
  let state = i32[Global.hashState];
  state ^= state << HASH_SHIFTS[0];
  state ^= state >>> -HASH_SHIFTS[1];
  state ^= state << HASH_SHIFTS[2];
  i32[Global.hashState] = state;
  i32[object + ObjectField.hash] = state & 0x7fff_ffff;
}
