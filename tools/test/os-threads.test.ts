import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { compileJava, jdkRelease, repositoryRoot } from './support/jdk.js';
import { backends, type LaunchOptions, run, runZerospot } from './support/launch.js';

const A_LOT = '-XX:+UseOSThreadsALot';
const TWO_CORES = '-XX:ActiveProcessorCount=2';
const hasOSThreads = process.arch === 'x64';

let classPath: string[];
beforeAll(() => {
  const names = ['Litmus', 'Scenes', 'Soak', ...(jdkRelease >= 21 ? ['VirtualScenes'] : [])];
  const sources = names.map((name) => `tools/threads/${name}.java`);
  classPath = ['-cp', compileJava(sources.map((path) => join(repositoryRoot, path)))];
});

async function output(args: string[], options?: LaunchOptions) {
  const { stdout, stderr, status } = await runZerospot([...classPath, ...args], options);
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
  return stdout;
}

/** Takes each step once the output so far has its cue, and ends the input after the last. */
function onCues(...steps: [cue: string, action?: (child) => void][]): LaunchOptions {
  return {
    interact(child) {
      let text = '';
      child.stdout.on('data', (more) => {
        text += more;
        while (steps.length > 0 && text.includes(steps[0][0])) {
          steps.shift()![1]?.(child);
          if (steps.length === 0) child.stdin.end();
        }
      });
    },
  };
}

describe.runIf(hasOSThreads).each(backends)('OSThreads on %s', (backend) => {
  test('no litmus test shows a forbidden outcome', async () => {
    const names = ['VolatileFields', 'Fences', 'MessagePassing', 'LostUpdates'];
    names.push('RacyPublication', 'RacyArraycopy');
    const text = await output([backend, A_LOT, 'Litmus', '100000', ...names]);
    expect(text.replace(/ raced=\d+/g, '')).toBe(
      names.map((name) => `${name} rounds=100000 forbidden=0\n`).join(''),
    );
  });

  test.runIf(availableParallelism() > 1)(
    'store buffering shows without its fences',
    async (t) => {
      // Other tests may hold the second core for a while, and in CI a skip is a failure.
      for (let tries = 0; tries < 12; tries++) {
        const text = await output([backend, A_LOT, 'Litmus', '2000000', 'PlainFields']);
        const [, raced, forbidden] = /raced=(\d+) forbidden=(\d+)/.exec(text)!.map(Number);
        if (forbidden > 0 || raced >= 100_000) return expect(forbidden).toBeGreaterThan(0);
      }
      t.skip('other work left no second core to race on');
    },
    600_000,
  );

  test('running threads can be collected, walked and woken', async () => {
    const scenes = ['safepoints', 'throwing', 'initialization', 'handOver'];
    expect((await output([backend, A_LOT, '-Xmn1m', 'Scenes', ...scenes])).split('\n')).toEqual([
      'in spin',
      'caught 3000',
      'initialised 1 [199999, 199999, 199999, 199999]',
      'turns 2000',
      '',
    ]);
  });

  if (jdkRelease < 20) {
    test('running threads can be suspended and stopped', async () => {
      expect(await output([backend, A_LOT, 'Scenes', 'stopping'])).toBe(
        'suspended true\nstopped\n',
      );
    });
  }

  test('a short soak on several OSThreads has the right sums', async () => {
    const text = await output([
      backend,
      A_LOT,
      '-XX:ActiveProcessorCount=3',
      '-Xmx32m',
      'Soak',
      '0',
    ]);
    expect(text).toBe('round 1 is right\nround 2 is right\n');
  });
});

describe.runIf(hasOSThreads)('starting OSThreads', () => {
  const busy = [TWO_CORES, '-Xlog:thread', 'Scenes', 'busy'];

  test('two busy threads get one, by the logged steps', async () => {
    const text = await output(busy, onCues(['moves to OSThread-1']));
    const steps = ['"left" start0', '"left" threadEntry', 'OSThread-1 ALLOCATED'];
    steps.push('OSThread-1 INITIALIZED', 'OSThread-1 RUNNABLE', 'moves to OSThread-1', 'over');
    expect(text).toMatch(new RegExp(steps.join('.*'), 's'));
    expect(text).not.toContain('OSThread-2');
  });

  test.each([
    [['-version']],
    [['Scenes', 'handOver']],
    [['-XX:ActiveProcessorCount=1', 'Scenes', 'safepoints']],
    [['--deterministic', 'Scenes', 'safepoints']],
  ])('%j gets none', async (args) => {
    const { stdout, status } = await runZerospot([...classPath, '-Xlog:thread', ...args]);
    expect([status, stdout.includes('start0') || stdout.includes('exit')]).toEqual([0, true]);
    expect(stdout).not.toContain('OSThread');
  });

  /** Runs a copy of the launcher whose Workers run another script. */
  function runWithWorker(script: string, args: string[]) {
    const copy = mkdtempSync(join(tmpdir(), 'zerospot-worker-'));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    for (const part of ['bin', 'dist', 'package.json']) {
      cpSync(join(repositoryRoot, 'packages/zerospot', part), join(copy, part), {
        recursive: true,
      });
    }
    symlinkSync(join(repositoryRoot, 'node_modules'), join(copy, 'node_modules'));
    writeFileSync(join(copy, 'dist/os-thread-main.cjs'), script);
    return run(process.execPath, [join(copy, 'bin/zerospot.js'), ...classPath, A_LOT, ...args]);
  }

  test('one that fails to start is reported, and the program goes on', async () => {
    const outcome = await runWithWorker('throw new Error("no luck")', ['Scenes', 'handOver']);
    expect(outcome).toMatchObject({ stdout: 'turns 2000\n', status: 0 });
    expect(outcome.stderr).toMatch(/^Warning: OSThread-1 failed to start.*: Error: no luck\n/);
  });

  test('one that dies with a Java thread ends the VM with an error', async () => {
    // It does its part of the handshake, takes a thread, and exits.
    const script = `
      const { channel } = require('node:worker_threads').workerData.start;
      Atomics.store(channel, 0, 1);
      while (Atomics.compareExchange(channel, 0, 3, 4) !== 3);
      process.exit(9);`;
    const { stderr, status } = await runWithWorker(script, [TWO_CORES, 'Scenes', 'handOver']);
    expect(status).toBe(134);
    expect(stderr).toMatch(
      /^#\n# A fatal error .*\n#\n# {3}OSThread-1 died: it exited with status 9\n# {3}in the thread ".*".*\n(#.*\n)+$/,
    );
  });
});

test('SIGQUIT prints stacks, locks and deadlocks, and the program goes on', async () => {
  const text = await output(
    [A_LOT, 'Scenes', 'deadlock'],
    onCues(['stuck', (child) => child.kill('SIGQUIT')], ['Found 1 deadlock.']),
  );
  const plain = text.replace(/<0x\w{16}> |:\d+|@[\d.]+(-internal)?/g, '');
  const section = (name) => plain.split('\n\n').find((part) => part.startsWith(`"${name}" #`));
  const scenes = '(a java.lang.Class for Scenes)';
  const lock = '(a java.util.concurrent.locks.ReentrantLock$NonfairSync)';
  expect(section('main')).toContain('_thread_in_native');
  expect(section('spinner')).toContain('_thread_in_Java\n\tat Scenes.spin(Scenes.java)');
  expect(section('one')).toContain(`(java.base/Native Method)\n\t- parking to wait for  ${lock}`);
  expect(section('one')).toContain(`(Scenes.java)\n\t- locked ${scenes}`);
  expect(section('two')).toContain('State: BLOCKED (on object monitor)');
  expect(section('two')).toContain(`- waiting to lock ${scenes}`);
  expect(plain).toContain(`"two":\n  waiting to lock monitor ${scenes},\n  which is held by "one"`);
  expect(plain).toContain(`synchronizer ${lock},\n  which is held by "two"`);
});

test('10,000 threads live through collections', async () => {
  expect(await output(['Scenes', 'crowd'])).toBe('members 10000\n');
});

if (jdkRelease >= 21) {
  describe('virtual threads', () => {
    test.each([['--compare'], ['-XX:+ScavengeALot'], [A_LOT]])(
      'take turns under %s',
      async (option) => {
        const args = [
          ...classPath,
          option,
          '-Djdk.virtualThreadScheduler.parallelism=3',
          'VirtualScenes',
          'relay',
        ];
        expect(await runZerospot(args)).toMatchObject({ stdout: '[2!, 1!, 0!]\n', status: 0 });
      },
    );

    test('a crowd lives on shrunken stacks', async () => {
      expect(await output(['VirtualScenes', 'crowd', '5000', 'sleep'])).toBe(
        '5000 have come, 0 have left\n5000 have come, 5000 have left\n',
      );
    });

    test('the stacks of dropped ones are freed, though together they would fill the arena', async () => {
      const args = ['-Djdk.trackAllThreads=false', 'VirtualScenes', 'dropped', '2000'];
      expect(await output(args)).toBe('2000 dropped\n');
    });

    test('SIGQUIT shows one that is mounted after its carrier', async () => {
      const text = await output(
        [A_LOT, 'VirtualScenes', 'mounted'],
        onCues(['spinning', (child) => child.kill('SIGQUIT')], ['VirtualThread.run(']),
      );
      expect(text).toMatch(
        /Carrying virtual thread (#\d+)\n\tat jdk.internal.vm.Continuation.run\(.*\n(\t.*\n)+ +Mounted virtual thread \1\n(\t.*\n)*\tat VirtualScenes.spin.*\n\t- locked /,
      );
    });

    if (jdkRelease < 24) {
      test('jdk.tracePinnedThreads names the frame that has a monitor', async () => {
        expect(await output(['-Djdk.tracePinnedThreads=short', 'VirtualScenes', 'pinned'])).toMatch(
          /reason:MONITOR\n +VirtualScenes.sleepWithMonitor\(.*\) <== monitors:1\n$/,
        );
      });
    }
  });
}
