import type { Capabilities } from '@zerospot/runtime';
import type { Descriptors } from './descriptors.js';
import type { NodeSignals } from './signals.js';

/** One way to reach the system: libc, or else Node's own calls. */
export interface SystemCalls extends Capabilities {
  readonly files: Descriptors;
  readonly signals: NodeSignals;
  /** Gives back what the capabilities hold. */
  dispose(): void;
}
