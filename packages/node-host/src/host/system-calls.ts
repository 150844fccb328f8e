import type { Capabilities, Machine } from '@zerospot/runtime';
import type { Descriptors } from './descriptors.js';
import type { NodeSignals } from './signals.js';

/** One way to reach the system: libc, or else Node's own calls. */
export interface SystemCalls extends Capabilities {
  readonly files: Descriptors;
  readonly signals: NodeSignals;
  readonly machine?: Machine;
  /** Gives back what the capabilities hold. */
  dispose(): void;
}
