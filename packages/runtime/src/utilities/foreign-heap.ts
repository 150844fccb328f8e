import type { Ref } from '@zerospot/arena';

/** Another collector's heap, such as an embedder's, whose objects and Java's refer to each other. */
export interface ForeignHeap {
  /**
   * The last chance to free the roots that its dead objects hold.
   *
   * @param isDemanded Whether the collection was asked for, or is the last before an OutOfMemoryError.
   */
  beforeFullCollection(isDemanded: boolean): void;
  /** Updates its references that keep nothing alive; `forward` gives 0 for an object that has died. */
  sweepWeakRoots(forward: (object: Ref) => Ref): void;
}
