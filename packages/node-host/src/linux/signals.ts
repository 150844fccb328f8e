import { type SignalAction, SIGQUIT } from '@zerospot/runtime';
import { NodeSignals } from '../host/signals.js';
import { cFunction } from './libc.js';

/** On `struct sigaction` as 64-bit words. */
export const sigaction = cFunction('int sigaction(int, void *, void *)');

export const enum Action {
  handler = 0,
  flags = 17,
  words = 19,
}
const SIG_DFL = 0n;
const SIG_IGN = 1n;
const SA_RESTORER = 0x0400_0000n;
const SIGINT = 2;
const LAST_SIGNAL = 31;

function ignore(signal: number): void {
  const action = new BigUint64Array(Action.words);
  action[Action.handler] = SIG_IGN;
  sigaction(signal, action, null);
}

/**
 * Node resets each signal that it inherits as ignored, before any script runs. That leaves a trace on
 * x86-64: libc adds SA_RESTORER to every action that it sets, and `exec` clears the flags.
 */
function wasReset(signal: number): boolean {
  const action = new BigUint64Array(Action.words);
  sigaction(signal, null, action);
  return action[Action.handler] === SIG_DFL && (action[Action.flags] & SA_RESTORER) !== 0n;
}

/** Ignores again, and gives, the signals that the process was started with ignored. */
export function ignoreAsInherited(): Set<number> {
  const inherited = new Set<number>();
  for (let signal = 1; signal <= LAST_SIGNAL; signal++) if (wasReset(signal)) inherited.add(signal);
  // Node's own handler hides SIGINT's trace. A shell ignores the two together for a background job.
  if (inherited.has(SIGQUIT)) inherited.add(SIGINT);
  inherited.forEach(ignore);
  return inherited;
}

/** Adds signals that are really ignored, which children inherit. */
export class LinuxSignals extends NodeSignals {
  private inherited = new Set<number>();
  /** Those that Java has chosen to ignore. */
  private readonly ignored = new Set<number>();

  override takeOverProcess(): void {
    this.inherited = ignoreAsInherited();
    super.takeOverProcess();
  }

  override setAction(signal: number, action: SignalAction): SignalAction | undefined {
    if (!this.isListening) return super.setAction(signal, action);
    // libuv installs its handler only for a first listener.
    const wasIgnoring = this.ignored.delete(signal);
    if (wasIgnoring) super.setAction(signal, 'default');
    const previous = super.setAction(signal, action);
    if (previous !== undefined && action === 'ignore') {
      this.ignored.add(signal);
      ignore(signal);
    }
    return wasIgnoring ? 'ignore' : previous;
  }

  override wasIgnored(signal: number): boolean {
    return this.inherited.has(signal);
  }
}
