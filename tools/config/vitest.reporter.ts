import { subscribe } from 'node:diagnostics_channel';
import type { ChildProcess } from 'node:child_process';
import { errorMonitor } from 'node:events';
import type { Reporter, TestModule } from 'vitest/node';

/** Says what vitest leaves unsaid: how a worker died, and in CI, that a test did not run. */
export default class StrictReporter implements Reporter {
  private readonly running = new Set<string>();

  onInit(): void {
    subscribe('child_process', (message) => {
      const child = (message as { process: ChildProcess }).process;
      let isUnreachable = false;
      child.on(errorMonitor, () => (isUnreachable = true));
      child.on('exit', (status, signal) => {
        // vitest kills each worker that has done its work, but also a dead one that it cannot reach.
        if (child.killed && !isUnreachable) return;
        if (!/vitest.dist.workers/.test(child.spawnargs.join())) return;
        const cause = signal ? `died of ${signal}` : `exited with status ${status}`;
        console.error(
          `Test worker ${child.pid} ${cause}. Running: ${[...this.running].join(', ')}`,
        );
      });
    });
  }

  onTestModuleQueued({ relativeModuleId }: TestModule): void {
    this.running.add(relativeModuleId);
  }

  onTestModuleEnd({ relativeModuleId }: TestModule): void {
    this.running.delete(relativeModuleId);
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    // Not `CI`, which is also set where nobody has installed what the tests need.
    if (!process.env.FAIL_ON_SKIP) return;
    for (const { relativeModuleId, children } of modules) {
      for (const test of children.allTests('skipped')) {
        console.error(
          `FAIL: FAIL_ON_SKIP is set, and ${relativeModuleId} skipped: ${test.fullName}`,
        );
        process.exitCode = 1;
      }
    }
  }
}
