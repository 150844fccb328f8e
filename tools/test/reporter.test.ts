import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from './support/install.js';
import { repositoryRoot } from './support/jdk.js';
import { run } from './support/launch.js';

const cwd = scratchFolder();

function vitest(name, source) {
  fs.writeFileSync(join(cwd, `${name}.test.js`), source);
  const reporter = join(repositoryRoot, 'tools/config/vitest.reporter.ts');
  const args = ['run', name, '--globals', '--reporter=default', `--reporter=${reporter}`];
  const command = join(repositoryRoot, 'node_modules/vitest/vitest.mjs');
  return run(process.execPath, [command, ...args], { cwd, env: { FAIL_ON_SKIP: '1' } });
}

test('in CI, a test that skips itself fails the run', async () => {
  const source = "test.runIf(false)('before', () => {}); test('within', (t) => t.skip());";
  expect(await vitest('shy', source)).toMatchObject({
    stderr: expect.stringMatching(/shy.test.js skipped: before\n.*skipped: within\n$/),
    status: 1,
  });
});

test('the signal that kills a worker is logged', async () => {
  const source = "test('dies', () => process.kill(process.pid, 'SIGKILL'));";
  expect(await vitest('doomed', source)).toMatchObject({
    stderr: expect.stringMatching(/Test worker \d+ died of SIGKILL\. Running: doomed.test.js/),
    status: 1,
  });
});

test('it is logged too when vitest first finds that the worker cannot be answered', async () => {
  // vitest is held until the worker is dead, with a request of the worker's still to answer.
  const source = `
    import { spawn } from 'node:child_process';
    test('dies', async () => {
      spawn('sh', ['-c', 'cat; sleep 0.2; kill -CONT ' + process.ppid]);
      process.kill(process.ppid, 'SIGSTOP');
      console.log('last words');
      await new Promise((resolve) => setTimeout(resolve, 50));
      process.kill(process.pid, 'SIGKILL');
    });`;
  expect(await vitest('unheard', source)).toMatchObject({
    stderr: expect.stringMatching(/Test worker \d+ died of SIGKILL\. Running: unheard.test.js/),
    status: 1,
  });
});
