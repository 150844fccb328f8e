import type { SignalAction, Signals } from '@zerospot/runtime';
import type { EventQueue } from './event-queue.js';
import { attempt, IS_WINDOWS } from './system.js';

/** Linux's signals, from 1 up. */
const NAMES = (
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP ' +
  'TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS'
)
  .split(' ')
  .map((name) => `SIG${name}` as NodeJS.Signals)
  // On Windows it is Ctrl-Break that asks for a thread dump.
  .map((name) => (IS_WINDOWS && name === 'SIGQUIT' ? 'SIGBREAK' : name));

export const signalName = (signal: number): NodeJS.Signals | undefined => NAMES[signal - 1];
export const signalNumber = (name: NodeJS.Signals): number => NAMES.indexOf(name) + 1;

/** What signals do to one VM. They reach it through Node's event loop. */
export class NodeSignals implements Signals {
  private readonly chosen = new Map<number, { action: SignalAction; listener: () => void }>();

  /** @param isListening Whether the process's signals are the VM's. Its own `raise` always is. */
  constructor(
    private readonly events: EventQueue,
    protected readonly isListening: boolean,
  ) {}

  /** Node answers SIGUSR1 by opening a debugger's port, until a listener has come and gone. */
  takeOverProcess(): void {
    const listener = (): void => {};
    process.on('SIGUSR1', listener).off('SIGUSR1', listener);
  }

  setAction(signal: number, action: SignalAction): SignalAction | undefined {
    const name = signalName(signal);
    if (name === undefined || name === 'SIGKILL' || name === 'SIGSTOP') return undefined;
    const previous = this.chosen.get(signal);
    const listener = (): void => {
      if (action === 'report') this.events.post({ kind: 'signal', signal });
    };
    this.chosen.set(signal, { action, listener });
    if (this.isListening && action !== 'default') process.on(name, listener);
    // Last, so that there is no moment at which the signal would end the process.
    if (previous) process.off(name, previous.listener);
    return previous?.action ?? (this.wasIgnored(signal) ? 'ignore' : 'default');
  }

  wasIgnored(_signal: number): boolean {
    return false;
  }

  raise(signal: number): void {
    const chosen = this.chosen.get(signal);
    if (chosen && chosen.action !== 'default') chosen.listener();
    else if (this.isListening) attempt(() => process.kill(process.pid, signalName(signal)));
  }

  dispose(): void {
    for (const signal of this.chosen.keys()) this.setAction(signal, 'default');
  }
}
