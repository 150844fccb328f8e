/** Browsers ignore a page that changes its address too often, so in a burst only these are written. */
const WRITES_PER_BURST = 20;
const BURST_ENDS_MILLIS = 300;

/** Keeps `#step=N` in the address and a stepper together, whichever of them changes. */
export class StepAddress {
  private writes = 0;
  private timer: number | undefined;

  /** @param show Is given the step that the address names, from 1: now, and at each change. */
  constructor(show: (step: number | undefined) => void) {
    const read = (): void => {
      clearTimeout(this.timer);
      this.writes = 0;
      const step = /^#step=(\d+)$/.exec(location.hash)?.[1];
      if (step !== undefined || location.hash === '')
        show(step === undefined ? step : Number(step));
    };
    addEventListener('hashchange', read);
    queueMicrotask(read);
  }

  write(step: number): void {
    const replace = (): void => history.replaceState(null, '', `#step=${step}`);
    if (this.writes++ < WRITES_PER_BURST) replace();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (this.writes > WRITES_PER_BURST) replace();
      this.writes = 0;
    }, BURST_ENDS_MILLIS);
  }
}
