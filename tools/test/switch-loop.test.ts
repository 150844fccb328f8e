import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { repositoryRoot } from './support/jdk.js';
import { launcherPath, run, runZerospot } from './support/launch.js';

// The switch interpreter's speed rests on what V8 makes of the built loop, so these ask V8.

const LOOP = 'interpret*';
const VERSION = [launcherPath, '-zero', '-version'];
const node = (...args) => run(process.execPath, args);
const eventsOf = ({ stdout }) =>
  stdout.split('\n').filter((line) => /Function interpret\d* /.test(line));

describe('the dispatch is one jump table', () => {
  const printBytecode = ['--print-bytecode', `--print-bytecode-filter=${LOOP}`];
  const largestTable = ({ stdout }) =>
    Math.max(
      ...[...stdout.matchAll(/SwitchOnSmiNoFeedback\S* \[\d+\], \[(\d+)\]/g)].map((m) => +m[1]),
    );

  test('in the launcher', async () => {
    expect(largestTable(await node(...printBytecode, ...VERSION))).toBeGreaterThan(250);
  });

  test('in the package', async () => {
    const built = (name) =>
      JSON.stringify(pathToFileURL(join(repositoryRoot, 'packages', name, 'dist/index.js')));
    const script = `
      import { Arena } from ${built('arena')};
      import { CppInterpreter } from ${built('cpp-interpreter')};
      new CppInterpreter(new Arena()).step(0, 1, 0);`;
    const outcome = await node(...printBytecode, '--input-type=module', '-e', script);
    expect(largestTable(outcome)).toBeGreaterThan(250);
  });
});

describe('TurboFan', () => {
  const trace = ['--trace-opt', '--trace-deopt', '--no-concurrent-recompilation'];
  const tracedRun = async (...args) => {
    // Booting to make the snapshot is a long program of its own.
    await runZerospot(['-zero', '-version']);
    const outcome = await node(...trace, launcherPath, '-zero', ...args);
    expect(outcome.status).toBe(0);
    return eventsOf(outcome).filter((line) => line.includes('TURBOFAN'));
  };

  test('leaves the loop alone in a short program', async () => {
    expect(await tracedRun('-version')).toEqual([]);
  });

  test('compiles it for good in a long one, such as javac and then every arithmetic bytecode', async () => {
    const events = await tracedRun(join(repositoryRoot, 'tools/programs/Arithmetic.java'));
    expect(events.filter((line) => line.startsWith('[completed'))).not.toEqual([]);
    expect(events.filter((line) => line.includes('deopt-eager'))).toEqual([]);
  });
});
