import type { Job } from '@zerospot/runtime';
import type { EventQueue } from './event-queue.js';
import { toHostError } from './system.js';

const LONGEST_RETRY_MILLIS = 20;

/** Ends a job, as a callback of Node's does. */
export type Settle<Result> = (error: unknown, result?: Result) => void;

/** A Host's slow calls, and their outcomes until the VM takes them. */
export class Jobs {
  private readonly outcomes = new Map<number, { error: unknown; result: unknown }>();
  /** Negative, so as to be no descriptor. */
  private lastChannel = -1;
  private isDisposed = false;

  constructor(private readonly events: EventQueue) {}

  start<Result>(begin: (settle: Settle<Result>) => void): Job<Result> {
    const channel = --this.lastChannel;
    begin((error, result) => {
      this.outcomes.set(channel, { error, result });
      this.events.postReady(channel);
    });
    return { channel };
  }

  /**
   * A job that tries until it gets a result. It is for waits with no end, which on one of Node's
   * threads would keep the process from exiting.
   */
  retry<Result>(attempt: () => Result | undefined): Job<Result> {
    return this.start((settle) => {
      const tryAfter = (millis: number): void =>
        void setTimeout(() => {
          if (this.isDisposed) return;
          try {
            const result = attempt();
            if (result === undefined) tryAfter(Math.min(2 * millis, LONGEST_RETRY_MILLIS));
            else settle(undefined, result);
          } catch (error) {
            settle(error);
          }
        }, millis).unref();
      tryAfter(1);
    });
  }

  outcome<Result>({ channel }: Job<Result>): { result: Result } | undefined {
    const outcome = this.outcomes.get(channel);
    this.outcomes.delete(channel);
    if (outcome?.error) throw toHostError(outcome.error);
    return outcome && { result: outcome.result as Result };
  }

  dispose(): void {
    this.isDisposed = true;
  }
}
