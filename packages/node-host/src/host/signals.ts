import type { EventQueue } from './event-queue.js';
import { attempt, builtin } from './system.js';

/** What signals do to one VM. */
export class Signals {
  private readonly listeners = new Map<number, () => void>();

  /** @param isListening Whether the process's signals are the VM's. Its own `raise` always is. */
  constructor(
    private readonly events: EventQueue,
    private readonly isListening: boolean,
  ) {}

  setAction(signal: number, action: 'default' | 'ignore' | 'report'): boolean {
    const name = nameOf(signal);
    if (name === undefined || name === 'SIGKILL' || name === 'SIGSTOP') return false;
    const previous = this.listeners.get(signal);
    this.listeners.delete(signal);
    if (action !== 'default') {
      const listener = (): void => {
        if (action === 'report') this.events.post({ kind: 'signal', signal });
      };
      this.listeners.set(signal, listener);
      if (this.isListening) process.on(name, listener);
    }
    // Last, so that there is no moment at which the signal would end the process.
    if (previous) process.off(name, previous);
    return true;
  }

  raise(signal: number): void {
    const listener = this.listeners.get(signal);
    if (listener) listener();
    else if (this.isListening) attempt(() => process.kill(process.pid, signal));
  }

  dispose(): void {
    for (const signal of [...this.listeners.keys()]) this.setAction(signal, 'default');
  }
}

function nameOf(signal: number): string | undefined {
  return Object.entries(builtin('os').constants.signals).find((entry) => entry[1] === signal)?.[0];
}
