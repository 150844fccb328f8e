import { setImmediate as nextTurn } from 'node:timers/promises';
import { NodeHost } from '@zerospot/node-host';
import type { Output, VmOptions } from './api.js';

/** How long calls that are answered at once may follow one another before the event loop turns. */
const TURN_MILLIS = 5;

function sinkOf(output: Output | undefined): ((bytes: Uint8Array) => void) | undefined {
  return typeof output === 'object' ? (bytes) => output.write(bytes) : output;
}

/** The Host of a VM that is a guest in a program, and holds its process only while it has work. */
export class EmbeddedHost extends NodeHost {
  private lastTurn = 0;

  constructor(
    { stdin = '', stdout, stderr, environment = { ...process.env } }: VmOptions,
    private readonly hasWork: () => boolean,
  ) {
    super({ stdin, stdout: sinkOf(stdout), stderr: sinkOf(stderr), environment });
  }

  override async wait(millis: number): Promise<void> {
    const hasWork = this.hasWork();
    this.setKeepAlive(hasWork);
    // Only a timed wait can let go of the process, so busy daemon threads rest for a millisecond.
    await super.wait(hasWork ? millis : Math.max(millis, 1));
    if (performance.now() - this.lastTurn > TURN_MILLIS && this.hasWork()) {
      await nextTurn();
      this.lastTurn = performance.now();
    }
  }
}
