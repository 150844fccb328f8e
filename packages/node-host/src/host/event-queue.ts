import type { HostEvent } from '@zerospot/runtime';

const NO_EVENTS: readonly HostEvent[] = [];
/** Node treats a longer delay as 1 ms. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** Where Node's callbacks leave news for the VM, and where the VM waits for it. */
export class EventQueue {
  /** Looks for more news at once, before the VM takes what there is. */
  refresh: (() => void) | undefined;
  private events: HostEvent[] = [];
  private keepAlive = true;
  private isWakePending = false;
  private timer: NodeJS.Timeout | undefined;
  private endWait: (() => void) | undefined;

  post(event: HostEvent): void {
    this.events.push(event);
    this.endWait?.();
  }

  postReady(channel: number): void {
    this.post({ kind: 'ready', channel });
  }

  take(): readonly HostEvent[] {
    this.refresh?.();
    const { events } = this;
    if (events.length === 0) return NO_EVENTS;
    this.events = [];
    return events;
  }

  wait(millis: number): Promise<void> {
    // A timer is late by up to a millisecond, which would stretch the shortest sleeps manyfold.
    const isBrief = millis < 0.25 || this.events.length > 0 || this.isWakePending;
    this.isWakePending = false;
    return new Promise((resolve) => {
      if (isBrief) {
        setImmediate(resolve);
        return;
      }
      this.endWait = () => {
        clearTimeout(this.timer);
        this.timer = this.endWait = undefined;
        resolve();
      };
      // Pipes, children and signals are all unreferenced: this timer alone holds the process.
      this.timer = setTimeout(this.endWait, Math.min(Math.ceil(millis), LONGEST_DELAY));
      this.setKeepAlive(this.keepAlive);
    });
  }

  wake(): void {
    if (this.endWait) this.endWait();
    else this.isWakePending = true;
  }

  setKeepAlive(keepAlive: boolean): void {
    this.keepAlive = keepAlive;
    if (keepAlive) this.timer?.ref();
    else this.timer?.unref();
  }
}
