import type { Ref } from '@zerospot/arena';
import { JavaCalls, natives, type Vm } from '@zerospot/runtime';
import { attachThread } from '../library/threads.js';

const SIGNAL = 'jdk/internal/misc/Signal';

/** Linux's signals, from 1 up. */
const NAMES = (
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP ' +
  'TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS'
).split(' ');
/** HotSpot keeps these for itself. */
const RESERVED = ['QUIT', 'ILL', 'FPE', 'SEGV'];
/** By the number that `Signal` has for each. */
const ACTIONS = ['default', 'ignore', 'report'] as const;
const REFUSED = -1n;

/** The actions that Java has chosen. Other signals go to whoever listened before. */
class SignalHandlers {
  readonly actions = new Map<number, bigint>();

  constructor(vm: Vm) {
    const previous = vm.onSignal;
    vm.onSignal = (signal) => {
      if (!this.actions.has(signal)) return previous?.(signal);
      attachThread(vm, 'Signal Dispatcher', true, function* (thread) {
        yield* JavaCalls.callStatic(thread, SIGNAL, 'dispatch', '(I)V', [signal]);
      });
    };
  }
}

export const signalNatives = natives(SIGNAL, {
  'findSignal0(Ljava/lang/String;)I': ({ vm }, name: Ref) =>
    NAMES.indexOf(vm.strings.read(name)) + 1 || -1,

  'handle0(IJ)J': ({ vm }, signal: number, action: bigint) => {
    if (RESERVED.includes(NAMES[signal - 1])) return REFUSED;
    if (!vm.host.setSignalAction(signal, ACTIONS[Number(action)])) return REFUSED;
    const { actions } = vm.attachment(SignalHandlers);
    const previous = actions.get(signal) ?? 0n;
    actions.set(signal, action);
    return previous;
  },

  'raise0(I)V': ({ vm }, signal: number) => vm.host.raise(signal),
});
