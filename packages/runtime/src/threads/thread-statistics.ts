import type { Host } from '../utilities/host.js';

/** What ThreadMXBean reports about one thread. */
export class ThreadStatistics {
  blockedCount = 0;
  waitedCount = 0;
  private spentNanos = 0n;
  private runningSince: bigint | undefined = undefined;

  constructor(private readonly host: Host) {}

  /** The time that the thread has spent running while the scheduler measured it. */
  get cpuNanos(): bigint {
    const { runningSince, spentNanos } = this;
    return runningSince === undefined
      ? spentNanos
      : spentNanos + this.host.monotonicNanos() - runningSince;
  }

  startClock(): void {
    this.runningSince ??= this.host.monotonicNanos();
  }

  stopClock(): void {
    this.spentNanos = this.cpuNanos;
    this.runningSince = undefined;
  }
}
