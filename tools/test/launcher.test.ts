import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { fixture } from './launcher/fixture.js';
import { jdkHome, jdkRelease } from './support/jdk.js';
import { backends, launcherPath, run, runJava, runZerospot } from './support/launch.js';

const PROBE = '-cp classes app.Probe';
const zerospot = (line, options?) => runZerospot(line.split(' '), { cwd: fixture, ...options });

/** Both streams and the exit status must be those of the JDK's own launcher. */
async function expectLikeJava(line, options = {}) {
  const [ours, reference] = await Promise.all([
    zerospot(line, options),
    runJava(line.split(' '), { cwd: fixture, ...options }),
  ]);
  expect(ours).toEqual(reference);
  return ours;
}

describe('as with java', () => {
  test.each([
    `-Dx=é -ea:app... -server -XX:+UseG1GC -Xss2m ${PROBE} property=x asserts open echo=añ😀 echo=`,
    '-cp libs/*:classes app/Probe library property=java.class.path property=sun.java.command',
    '@options echo=@options',
    '--add-opens unknown/a=b Heir',
    '-jar app.jar library version open',
    '-jar stored64.jar library',
    '-jar script.jar library',
    '-jar multi.jar library',
    '-p modules --add-opens java.base/java.lang=probe -m probe/app.Probe module open',
    '-p modular.jar --patch-module probe=patch -m probe library module',
    '-Xbootclasspath/a:patch -jar app.jar library',
    '-p modules --describe-module probe',
    '--limit-modules java.sql --list-modules',
    `--dry-run ${PROBE} exit=1`,
    `${PROBE} hook daemon thread`,
  ])('%s succeeds', async (line) => {
    expect((await expectLikeJava(line)).status).toBe(0);
  });

  test.each([
    [`${PROBE} hook exit=259`, 3],
    [`${PROBE} hook halt=-1`, 255],
    [`${PROBE} hook thread throw=é`, 1],
    [`-Xmx16m -XX:+ExitOnOutOfMemoryError ${PROBE} hook hoard`, 3],
    ['Hello.java source', 4],
    ['NotStatic', jdkRelease < 25 ? 1 : 0],
    ['--enable-preview NotStatic', jdkRelease < 21 ? 1 : 0],
    ...[
      'Missing',
      'NoMain',
      'Failing',
      '-cp classes/app Probe',
      '-cp truncated app.Probe',
      '-jar no-main.jar',
      '-jar cut.jar',
      '-jar missing.jar',
      '-m missing',
      '-p modules -m probe',
      '-Xmx1k Heir',
      '-Xnonsense Heir',
    ].map((line) => [line, 1]),
  ])('%s exits with %i', async (line, status) => {
    expect((await expectLikeJava(line)).status).toBe(status);
  });

  // Each of these is refused, with or without --enable-preview, by some releases and not by others.
  test.each([
    '--enable-preview Bare',
    '--enable-preview BareHeir',
    '--enable-preview NoConstructor',
    '--finalization=disabled Finalized',
    '--finalization=maybe Finalized',
    '--enable-native-access=ALL-UNNAMED,unknown --illegal-native-access=deny Heir',
  ])('%s follows the release', async (line) => {
    const [ours, reference] = [
      await zerospot(line),
      await runJava(line.split(' '), { cwd: fixture }),
    ];
    expect([ours.status, ours.stdout]).toEqual([reference.status, reference.stdout]);
    expect(ours.stderr.split('\n')[0]).toBe(reference.stderr.split('\n')[0]);
  });

  if (jdkRelease >= 25) {
    test('a compact source file runs with the sources beside it', async () => {
      expect((await expectLikeJava('sources/Compact.java')).stdout).toBe('beside\n');
    });
  }

  test('environment variables', async () => {
    const env = { CLASSPATH: 'classes', JDK_JAVA_OPTIONS: '-Dx="a b"', JAVA_TOOL_OPTIONS: '-ea' };
    await expectLikeJava('app.Probe property=x asserts', { env });
  });

  test('standard input', async () => {
    const input = 'é line\r\n'.repeat(50_000);
    expect((await expectLikeJava(`${PROBE} copy`, { input })).stdout).toBe(input);
  });

  test.each([
    ['SIGINT', 'input', 130],
    ['SIGTERM', 'loop', 143],
  ])('%s while a program awaits %s', async (signal, what, status) => {
    const interact = (child) => child.stdout.once('data', () => child.kill(signal));
    const outcome = await expectLikeJava(`${PROBE} hook await=${what}`, { interact });
    expect(outcome).toMatchObject({ stdout: 'ready\nhook\n', status });
  });

  test('with -Xrs, SIGTERM runs no hook', async () => {
    const interact = (child) => child.stdout.once('data', () => child.kill('SIGTERM'));
    const outcome = await expectLikeJava(`-Xrs ${PROBE} hook await=loop`, { interact });
    expect(outcome).toMatchObject({ stdout: 'ready\n', status: 143 });
  });

  test("--env-file among the program's arguments is not Node's", async () => {
    const args = [...PROBE.split(' '), 'echo=ran', '--env-file=missing'];
    const options = { cwd: fixture };
    expect(await run(launcherPath, args, options)).toEqual(await runJava(args, options));
  });

  test('a closed pipe is an error that the program sees', async () => {
    const interact = (child) => child.stdout.once('data', () => child.stdout.destroy());
    const outcome = await zerospot(`${PROBE} flood`, { interact });
    expect(outcome).toMatchObject({ stderr: 'closed\n', status: 0 });
  });
});

describe('in its own words', () => {
  test.each([
    ['-version', 'stderr'],
    ['--version', 'stdout'],
  ])('%s names the library as java does, and then itself', async (option, stream) => {
    const [ours, reference] = await Promise.all([zerospot(option), runJava([option])]);
    const lines = ours[stream].split('\n');
    expect(lines.slice(0, 2)).toEqual(reference[stream].split('\n').slice(0, 2));
    expect(lines[2]).toMatch(/zerospot/i);
  });

  test('a class that is too new is refused as by java, and then the release is named', async () => {
    const line = '-cp future app.Probe';
    const [ours, reference] = [
      await zerospot(line),
      await runJava(line.split(' '), { cwd: fixture }),
    ];
    expect({ ...ours, stderr: ours.stderr.slice(0, reference.stderr.length) }).toEqual(reference);
    expect(ours.stderr.slice(reference.stderr.length)).toMatch(/^app.Probe needs JDK 55 or later/);
  });

  test('-verbose logs classes and collections, and too large a heap is lowered', async () => {
    const { stdout, stderr } = await zerospot(`-verbose:class -verbose:gc -Xmx64g ${PROBE} gc`);
    expect(stdout).toContain('[class,load] java.lang.Object source: ');
    expect(stdout).toMatch(/\[class,load\] app.Probe source: file:.*\/classes\/\n/);
    expect(stdout).toMatch(/\[gc\] GC\(\d+\) Pause Full \(System.gc\(\)\)/);
    expect(stderr).toBe('zerospot warning: A heap of 65536m is above the limit; using 1536m.\n');
  });

  test.each([
    ['-v 4194304', /^\[97\]\n$/],
    ['-d 1048576', /^Error occurred during .*\nCould not reserve 2 GiB[^]*ulimit -d/],
  ])('under ulimit %s it runs, or says what it needs', async (limit, expected) => {
    const line = `ulimit ${limit}; exec "$0" ${PROBE} echo=a`;
    const { stdout, stderr } = await run('sh', ['-c', line, launcherPath], { cwd: fixture });
    expect({ stdout, stderr }).toEqual({ stdout: expect.stringMatching(expected), stderr: '' });
  });

  test('under ulimit -v it keeps its arguments and the descriptors that it has inherited', async () => {
    const line = `ulimit -v 4194304; echo ${PROBE} | "$0" @/dev/fd/7 echo=é --env-file=none 7<&0 </dev/null`;
    const limited = await run('sh', ['-c', line, launcherPath], { cwd: fixture });
    expect(limited.stdout).toContain('[');
    expect(limited).toEqual(
      await run('sh', ['-c', line.replace(/.*?;/, ''), launcherPath], { cwd: fixture }),
    );
  });

  test('--help into a closed pipe prints no trace', async () => {
    const outcome = await zerospot('--help', { interact: (child) => child.stdout.destroy() });
    expect(outcome.stderr).toBe('');
  });
});

describe('the JDK', () => {
  const scratch = fs.mkdtempSync(join(tmpdir(), 'zerospot é '));
  afterAll(() => fs.rmSync(scratch, { recursive: true }));

  /** The environment of a machine with only the JDK's data files, some of them replaced. */
  function onlyData(replaced = {}) {
    const home = fs.mkdtempSync(join(scratch, 'jdk'));
    fs.mkdirSync(join(home, 'lib'));
    for (const file of ['release', 'conf', 'lib/modules', 'lib/tzdb.dat']) {
      if (file in replaced) fs.writeFileSync(join(home, file), replaced[file]);
      else fs.symlinkSync(join(jdkHome, file), join(home, file));
    }
    return { env: { JAVA_HOME: home, PATH: '', XDG_CACHE_HOME: scratch } };
  }

  test.each(backends)('needs only its data files, on %s', async (backend) => {
    const outcome = await zerospot(`${backend} -jar app.jar hook library`, onlyData());
    expect(outcome).toEqual({ stdout: 'base\nhook\n', stderr: '', status: 0 });
  });

  test.each([
    [{ release: 'JAVA_VERSION="22.0.2"' }, /^Error: .*is JDK 22 \(22.0.2\)[^]*JDK 17, 21 or 25/],
    [{ 'lib/modules': 'not what its name says it is' }, /^Error: .*modules: not a JDK image\n$/],
  ])('is refused with %j', async (replaced, message) => {
    const outcome = await zerospot('Heir', onlyData(replaced));
    expect(outcome).toEqual({ stdout: '', stderr: expect.stringMatching(message), status: 1 });
  });
});
