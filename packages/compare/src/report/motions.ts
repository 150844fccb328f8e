/** Where the buttons of a stepper lead. This runs in browsers too. */

export type Motion = 'back' | 'step' | 'over' | 'out';

/** As much of a step as it takes to tell whether to stop there. */
export interface Place {
  /** Any measure that grows with each call. */
  readonly depth: number;
  /** Whether it is in the program's own classes, and not in the class library. */
  readonly isOwn: boolean;
  readonly startsLine: boolean;
}

/** Whether a motion that began at `from` ends at `to`, a step of the same thread. */
export function stopsAt(motion: Motion, isByLine: boolean, from: Place, to: Place): boolean {
  if (motion === 'out') return to.depth < from.depth && (to.isOwn || !isByLine);
  if (motion === 'over' && to.depth > from.depth) return false;
  return to.startsLine || !isByLine;
}
