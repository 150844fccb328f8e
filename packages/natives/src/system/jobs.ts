import type { JavaThread, Job, Routine } from '@zerospot/runtime';

/** Parks the thread until one of the Host's slow calls has ended. Its failure is thrown. */
export function* awaitJob<Result>(thread: JavaThread, job: Job<Result>): Routine<Result> {
  for (;;) {
    const outcome = thread.vm.host.outcome(job);
    if (outcome) return outcome.result;
    yield* thread.awaitHost(job.channel);
  }
}
