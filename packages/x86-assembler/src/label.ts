/**
 * A place in the code, which may be used before it is bound.
 *
 * Until then its uses form two linked lists, threaded through the displacement fields that wait to
 * be patched, so a forward jump allocates nothing.
 */
export class Label {
  /** The offset in the code, or -1 while unbound. */
  position = -1;
  /** @internal The buffer that has used or bound it. */
  owner: object | null = null;
  /** @internal The offset of the latest waiting 32-bit field, or 0. */
  lastNearUse = 0;
  /** @internal The offset of the latest waiting 8-bit field, or 0. */
  lastShortUse = 0;

  /** Whether `bind` has given it a position. */
  get isBound(): boolean {
    return this.position >= 0;
  }
}
