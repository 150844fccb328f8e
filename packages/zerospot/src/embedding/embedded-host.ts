import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { types } from 'node:util';
import { NodeHost } from '@zerospot/node-host';
import type { Output, VmOptions } from './api.js';
import type { Session } from './session.js';

/** How long calls that are answered at once may follow one another before the event loop turns. */
const TURN_MILLIS = 5;

/** Output that fails ends the VM. An IOException would go unseen, since a PrintStream keeps it. */
function sinkOf(
  output: Output | undefined,
  session: Session,
): ((bytes: Uint8Array) => void) | undefined {
  if (output === undefined) return undefined;
  const write = typeof output === 'object' ? (bytes: Uint8Array) => output.write(bytes) : output;
  let hasFailed = false;
  const fail = (error: unknown): void => {
    hasFailed = true;
    session.fail(error);
  };
  return (bytes) => {
    try {
      const result = hasFailed ? undefined : session.callOut(() => write(bytes));
      if (types.isPromise(result)) result.catch(fail);
    } catch (error) {
      fail(error);
    }
  };
}

/** The Host of a VM that is a guest in a program, and holds its process only while it has work. */
export class EmbeddedHost extends NodeHost {
  private lastTurn = 0;

  constructor(
    { stdin = '', stdout, stderr, environment }: VmOptions,
    private readonly session: Session,
  ) {
    super({
      stdin,
      stdout: sinkOf(stdout, session),
      stderr: sinkOf(stderr, session),
      environment,
    });
    // A stream that fails before Java reads it keeps its error for that read.
    if (stdin instanceof Readable) stdin.once('error', () => {});
  }

  override async wait(millis: number): Promise<void> {
    const { session } = this;
    const { hasWork } = session;
    this.setKeepAlive(hasWork);
    // Only a timed wait can let go of the process, so busy daemon threads rest for a millisecond.
    await super.wait(hasWork ? millis : Math.max(millis, 1));
    const isDue = performance.now() - this.lastTurn > TURN_MILLIS || session.pressure?.needsTurn;
    if (isDue && session.hasWork) {
      await nextTurn();
      this.lastTurn = performance.now();
      session.pressure?.noteTurn();
    }
  }
}
