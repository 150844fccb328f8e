// `.ci/run` also runs conformance programs with Shark under stress, and more generated methods.
import fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { createVm } from '../../packages/zerospot/dist/index.js';
import { bundleShark, SharkTrial } from '../scripts/differential/shark.js';
import { compileJava, jdkHome, repositoryRoot } from './support/jdk.js';
import { backends, run, runJava, runZerospot } from './support/launch.js';
import { withFaultyLauncher } from './support/planted-faults.js';

const classes = compileJava(
  ['Hot', 'Sums'].map((name) => `${repositoryRoot}tools/test/shark/${name}.java`),
);
const best = backends.at(-1)!;
const SOON = ['-XX:CompileThreshold=1000', '-XX:Tier2CompileThreshold=500'];
const sums = (options: string[], count = 20_000) =>
  runZerospot([...options, '-cp', classes, 'Sums', `${count}`]);

describe('generated methods', async () => {
  const bugs = {
    'a wrong NaN': ['compiler/arithmetic.ts', 'unordered < 0', 'true'],
    'a stale field': ['compiler/graph.ts', 'this.fields = []', '0'],
    'an unchecked index': ['compiler/objects.ts', 'lengthOf(place, array)', 'graph.int(1000)'],
    'half a long in a frame': ['execution/unpacking.ts', 'kind === Location.long', 'false'],
    'a local that is reused too soon': ['compiler/locals.ts', 'loop.loopEnd!.to', 'position'],
    'a store that is repeated': ['compiler/graph.ts', 'this.checkpoint = undefined', '0'],
  };
  const trial = new SharkTrial(await bundleShark(bugs));
  afterEach(() => void delete globalThis.plantedBug);

  test('give the same results as on the switch', () => {
    fc.assert(
      fc.property(trial.programs, (program) => trial.run(program)),
      { numRuns: 20 },
    );
    expect(trial.optimized).toBeGreaterThan(50);
  });

  test.each(Object.keys(bugs))('show %s', (bug) => {
    globalThis.plantedBug = bug;
    const property = fc.property(trial.programs, (program) => trial.run(program, false));
    expect(fc.check(property, { numRuns: 150, endOnFailure: true }).failed).toBe(true);
  });
});

describe('compiled code keeps the meaning of Java', async () => {
  const { stdout: expected } = await runJava(['-Xint', '-cp', classes, 'Hot']);

  test.each([
    [best, '-XX:+UseOSThreadsALot'],
    ['-zero', '-XX:+DeoptimizeALot', '-Xmn256k'],
  ])('with %s %s', async (...options) => {
    const only = '-XX:CompileOnly=Hot*,java.lang.invoke.*Holder,LambdaForm*,AtomicLong,Unsafe';
    const outcome = await runZerospot([...options, '-shark', only, ...SOON, '-cp', classes, 'Hot']);
    expect(outcome).toEqual({ stdout: expected, stderr: '', status: 0 });
  });
});

describe('the command', () => {
  test('compiles a long loop by default, and prints what it inlines', async () => {
    const { stdout } = await sums(['-XX:+PrintInlining'], 5_000_000);
    expect(stdout).toMatch(/% +2 +Sums::sum @ 4 \(\d+ bytes\).*\n +@ \d+ +Sums::square +inline\n/);
    expect(stdout).toMatch(/\d mixed mode\n$/);
  });

  test('compiles nothing in a short run of javac, whether or not its classes are archived yet', async () => {
    const javac = compileJava([`${repositoryRoot}tools/apps/JavacApp.java`]);
    for (const which of ['first', 'archived']) {
      const { stdout, status } = await runZerospot([
        '-XX:+PrintCompilation',
        '-cp',
        javac,
        'JavacApp',
      ]);
      expect([status, stdout.includes('bytes of WebAssembly')], which).toEqual([0, false]);
    }
  });

  test.each([best, '-Xint'])('compiles nothing with %s', async (option) => {
    const { stdout } = await sums([option, '-XX:+PrintCompilation', ...SOON]);
    expect(stdout).toMatch(/^\d+ interpreted mode\n$/);
  });

  test('compiles only what is named, at once, and shows it beside its bytecodes', async () => {
    const options = ['-Xcomp', '-XX:+PrintCompilation', '-XX:CompileOnly=Sums::square'];
    const { stdout } = await sums([...options, '-XX:PrintWebAssembly=square'], 1);
    expect(stdout.match(/\S+(?= \(\d+ bytes\))/g)).toEqual(['Sums::square']);
    expect(stdout).toMatch(/2: imul\n[^]*\(i32\.mul/);
  });

  test('empties a full code cache, and goes on', async () => {
    const options = [
      '-XX:ReservedCodeCacheSize=1k',
      '-XX:+PrintCompilation',
      '-XX:CompileOnly=Sums',
    ];
    const [full, plain] = [await sums([...options, ...SOON]), await sums(['-Xint'])];
    expect(full.stdout).toContain('The code cache is full');
    expect(full.stdout).toContain(plain.stdout.replace('interpreted', 'mixed'));
  });
});

describe('--compare', () => {
  const args = [`--compare=${best.slice(1)},shark`, '-cp', classes, 'Sums', '50000'];

  test('keeps Shark in lockstep with an interpreter', async () => {
    const { stderr, status } = await runZerospot(args);
    expect(stderr).toMatch(/^\w+ and \w+ with Shark agree\./);
    expect(status).toBe(0);
  });

  test('names the method that is compiled wrongly', async () => {
    const { stderr, status } = await withFaultyLauncher(
      { backend: 'shark', bytecode: 'iushr' },
      async (path, env) => {
        await run(process.execPath, [path, '-version'], { env }); // It makes the snapshot.
        return run(process.execPath, [path, ...args], { env });
      },
    );
    expect(stderr).toMatch(/with Shark differ in the compiled code of Sums\.mix\(I\)I/);
    expect(status).toBe(70);
  });
});

test.each([
  [{}, true],
  [{ shark: false }, false],
  [{ interpreter: 'zero' }, false],
  [{ interpreter: 'zero', shark: true }, true],
])('createVm(%j) compiles: %s', async (options, compiles) => {
  let printed = '';
  const vm = await createVm({
    ...options,
    classPath: classes,
    javaHome: jdkHome,
    javaOptions: ['-XX:+PrintCompilation', '-XX:CompileOnly=Sums', ...SOON],
    stdout: (bytes) => (printed += Buffer.from(bytes)),
  });
  expect(await vm.class('Sums').call('sum', 10_000)).toBe(5_701_449_330_338n);
  expect(printed.includes('Sums::sum')).toBe(compiles);
  await vm.dispose();
});
