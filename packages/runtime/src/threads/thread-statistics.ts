import type { Host } from '../host/host.js';

/** Whether a thread waits to enter a monitor, or waits, sleeps or is parked. */
export type Delay = 'blocked' | 'waited';

/** What ThreadMXBean reports about one thread. */
export class ThreadStatistics {
  blockedCount = 0;
  waitedCount = 0;
  private spentNanos = 0n;
  private runningSince: bigint | undefined = undefined;
  private readonly delayNanos = { blocked: 0n, waited: 0n };
  private delay: { readonly kind: Delay; readonly since: bigint } | undefined = undefined;

  constructor(private readonly host: Host) {}

  /** The time that the thread has spent running while the scheduler measured it. */
  get cpuNanos(): bigint {
    const { runningSince, spentNanos } = this;
    return runningSince === undefined
      ? spentNanos
      : spentNanos + this.host.monotonicNanos() - runningSince;
  }

  /** The time that it has been delayed while contention was measured. */
  delayMillis(kind: Delay): bigint {
    const present = this.delay?.kind === kind ? this.host.monotonicNanos() - this.delay.since : 0n;
    return (this.delayNanos[kind] + present) / 1_000_000n;
  }

  /** Ends the present delay, if any, and begins one of this kind, if any. */
  setDelay(kind: Delay | undefined): void {
    const now = this.host.monotonicNanos();
    if (this.delay) this.delayNanos[this.delay.kind] += now - this.delay.since;
    this.delay = kind && { kind, since: now };
  }

  resetDelays(): void {
    this.delay = undefined;
    this.delayNanos.blocked = this.delayNanos.waited = 0n;
  }

  startClock(): void {
    this.runningSince ??= this.host.monotonicNanos();
  }

  stopClock(): void {
    this.spentNanos = this.cpuNanos;
    this.runningSince = undefined;
  }
}
