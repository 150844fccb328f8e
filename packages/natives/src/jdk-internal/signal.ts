import type { Ref } from '@zerospot/arena';
import { JavaCalls, natives, type Vm } from '@zerospot/runtime';
import { attachThread } from '../library/threads.js';

const SIGNAL = 'jdk/internal/misc/Signal';

/** Linux's signals, from 1 up. */
const NAMES = (
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP ' +
  'TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS'
).split(' ');
const ALIASES: Partial<Record<string, string>> = { CLD: 'CHLD', POLL: 'IO', IOT: 'ABRT' };
/** Those that shut the VM down, unless it was started with them ignored. */
const SHUTDOWN = ['HUP', 'INT', 'TERM'];
/** HotSpot keeps these for itself. */
const RESERVED = ['QUIT', 'ILL', 'FPE', 'SEGV'];
/** By the number that `Signal` has for each. */
const ACTIONS = ['default', 'ignore', 'report'] as const;
const REFUSED = -1n;

/** The signals whose action Java has chosen. Others go to whoever listened before. */
class SignalHandlers {
  readonly chosen = new Set<number>();

  constructor(vm: Vm) {
    const previous = vm.onSignal;
    vm.onSignal = (signal) => {
      if (!this.chosen.has(signal)) return previous?.(signal);
      attachThread(vm, 'Signal Dispatcher', true, function* (thread) {
        yield* JavaCalls.callStatic(thread, SIGNAL, 'dispatch', '(I)V', [signal]);
      });
    };
  }
}

export const signalNatives = natives(SIGNAL, {
  'findSignal0(Ljava/lang/String;)I': ({ vm }, string: Ref) => {
    const name = vm.strings.read(string);
    return NAMES.indexOf(ALIASES[name] ?? name) + 1 || -1;
  },

  'handle0(IJ)J': ({ vm }, signal: number, action: bigint) => {
    if (RESERVED.includes(NAMES[signal - 1])) return REFUSED;
    const { signals } = vm.host;
    if (SHUTDOWN.includes(NAMES[signal - 1]) && signals.wasIgnored(signal))
      return BigInt(ACTIONS.indexOf('ignore'));
    const previous = signals.setAction(signal, ACTIONS[Number(action)]);
    if (previous === undefined) return REFUSED;
    vm.attachment(SignalHandlers).chosen.add(signal);
    return BigInt(ACTIONS.indexOf(previous));
  },

  'raise0(I)V': ({ vm }, signal: number) => vm.host.signals.raise(signal),
});
