/** What a trap from an OSThread costs its thread, in ticks: the trip, and the wait to be noticed. */
const TRAP_TICKS = 1000;

/** A long calm does not excuse more than this many traps in a row. */
const MAXIMUM_CREDIT = 100 * TRAP_TICKS;
const FIRST_CREDIT = 16 * TRAP_TICKS;

/** A shorter stay on an OSThread has not paid for the move. */
const WORTHWHILE_TICKS = 20 * TRAP_TICKS;
const MAXIMUM_PATIENCE = 1024;

/** Judges from one thread's past whether it would gain by running on an OSThread. */
export class Placement {
  /** How far it has run since it came to its OSThread. */
  ticksAway = 0;
  private credit = 0;
  /** Slices that it used up on the VM thread with few traps, and how many it must show. */
  private calmSlices = 0;
  private patience = 1;

  get deservesOSThread(): boolean {
    return this.calmSlices >= this.patience;
  }

  get trapsTooOften(): boolean {
    return this.credit < 0;
  }

  noteSlice(ticks: number, traps: number, wasUsedUp: boolean): void {
    if (wasUsedUp && traps * TRAP_TICKS <= ticks) this.calmSlices++;
    else this.calmSlices >>= 1;
  }

  noteDeparture(): void {
    this.ticksAway = 0;
    this.credit = FIRST_CREDIT;
  }

  noteRun(ticks: number, hasTrapped: boolean): void {
    this.ticksAway += ticks;
    this.credit = Math.min(this.credit + ticks, MAXIMUM_CREDIT) - (hasTrapped ? TRAP_TICKS : 0);
  }

  /**
   * Threads that fight over a lock are calm only while they take turns on the VM thread. Each
   * wasted move doubles the wait for the next, so that such threads lose next to nothing.
   */
  noteReturn(): void {
    const wasWasted = this.ticksAway < WORTHWHILE_TICKS;
    this.patience = wasWasted
      ? Math.min(2 * this.patience, MAXIMUM_PATIENCE)
      : Math.max(1, this.patience >> 1);
    this.calmSlices = 0;
  }
}
