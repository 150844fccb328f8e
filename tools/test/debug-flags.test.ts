import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { backends, runZerospot } from './support/launch.js';

const classes = compileJava(
  ['Effects', 'Lecture'].map((name) => `${repositoryRoot}tools/test/compare/${name}.java`),
  ['-g'],
);
const scratch = mkdtempSync(join(tmpdir(), 'debug-flags-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const fastest = backends.at(-1)!;
const lecture = (...options: string[]) => runZerospot([...options, '-cp', classes, 'Lecture']);
const effects = (...options: string[]) =>
  runZerospot([...options, '-cp', classes, 'Effects', join(scratch, 'empty')]);

test('--deterministic repeats a racy run and its counts on every backend, and a seed varies it', async () => {
  const flags = [
    '-XX:+CountBytecodes',
    '-XX:+PrintBytecodeHistogram',
    '-XX:+PrintBytecodePairHistogram',
    '-XX:+PrintMethodCounters',
    '-XX:+PrintTraps',
  ];
  const first = await effects(fastest, '--deterministic', ...flags);
  expect(await effects(backends[0], '--deterministic', ...flags)).toEqual(first);
  const [, count] = /^(\d+) bytecodes executed\n$/m.exec(first.stderr)!;
  expect(first.stderr).toContain(`Histogram of ${count} executed bytecodes:`);
  expect(first.stderr).toMatch(/^ +\d{6} +[\d.]+% {2}iinc goto$/m);
  expect(first.stderr).toMatch(/^ +3 +0\.00% {2}Effects\$1\.run\(\)V$/m);
  expect(first.stderr).toMatch(/^ +1 +[\d.]+% {2}java\.lang\.Shutdown\.halt0\(I\)V$/m);

  // Watching changes nothing, and neither do the techniques or the interpreter of the moment.
  const experiments = ['-XX:-RewriteFrequentPairs', '-XX:-UseTosCaching'];
  if (backends.length === 2) experiments.push('-XX:+SwapInterpretersALot');
  const unwatched = await effects('--deterministic', ...experiments);
  expect(unwatched).toEqual({ ...first, stderr: '' });

  const [schedule, , hash, random] = (await effects('--deterministic=7')).stdout.split('\n');
  for (const line of [schedule, hash, random]) expect(first.stdout.split('\n')).not.toContain(line);
});

describe.each(backends)('on %s', (backend) => {
  test('a trace has each original bytecode once, and StopInterpreterAt takes its numbers', async () => {
    const options = [backend, '--deterministic', '-XX:TraceBytecodesFilter=Lecture.main,deposit'];
    const { stderr, stdout } = await lecture(...options);
    expect(stdout).toBe('3\n');
    const lines = [...stderr.matchAll(/^\[1\] +(\d+) +(\d+) {2}(\w+)/gm)];
    expect(lines.map((line) => line[3]).join(' ')).toBe(
      'new dup invokespecial ldc2_w ldc invokevirtual ' +
        'aload_0 dup getfield lload_1 ladd dup2_x1 putfield lreturn ' +
        'pop2 getstatic aload_0 arraylength ifle iconst_3 invokestatic invokevirtual return',
    );
    expect(stderr).toContain('[1] Lecture.deposit(JLjava/lang/String;)J\n');

    const [, number] = lines.find((line) => line[3] === 'ladd')!;
    const stopped = await lecture(backend, '--deterministic', `-XX:StopInterpreterAt=${number}`);
    expect(stopped).toMatchObject({ stdout: '', status: 1 });
    expect(stopped.stderr).toMatch(
      /^Stopped before bytecode \d+, in thread "main"\n {2}Lecture\.deposit\S+ @ 6 \(Lecture\.java:7\)\n +\d+ {2}operand 4 +long 250\n/,
    );
    expect(stopped.stderr).toMatch(/monitor 0 +Lecture @0x[^]+Lecture\.main[^]+EntryFrame/);
  });

  test('a pattern narrows all that is counted, and names narrow PrintInterpreter', async () => {
    const { stderr } = await lecture(
      backend,
      '-XX:HistogramFilter=Lecture.sum',
      ...['BytecodeHistogram', 'BytecodePairHistogram', 'MethodCounters', 'Traps'].map(
        (name) => `-XX:+Print${name}`,
      ),
      '-XX:+CountBytecodes',
      '-XX:PrintInterpreterFilter=IDIV,bipush',
    );
    // Four bytecodes, three turns of nine, and five.
    expect(stderr).toContain('Histogram of 36 executed bytecodes:');
    expect(stderr).toContain('Histogram of 35 executed bytecode pairs:');
    expect(stderr).toMatch(/^ +3 +[\d.]+% {2}iinc goto$/m);
    expect(stderr).toContain('Histogram of 1 invocations:');
    expect(stderr).toContain('Histogram of 0 traps for native methods:');
    expect(stderr).toMatch(/\n36 bytecodes executed\n$/);
    const headings = stderr.match(
      backend === '-zero' ? /(?<=^case Bytecode\.)i\w+/gm : /^\w+(?= {2}\[0x)/gm,
    );
    expect(headings).toHaveLength(2);
    expect(headings).toContain('idiv');

    const unknown = await lecture(backend, '-XX:PrintInterpreterFilter=iadd,iaddd');
    expect(unknown).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("'iaddd' is none"),
    });
  });

  test('PrintInterpreter prints its code, which also runs with no rewriting', async () => {
    const { stderr, stdout } = await lecture(
      backend,
      '-XX:+PrintInterpreter',
      '-XX:-RewriteBytecodes',
    );
    expect(stdout).toBe('3\n');
    expect(stderr).toMatch(
      backend === '-zero' ? /^case Bytecode\.idiv:/m : /^resume stub {2}\[0x[^]+ idiv e\w\w$/m,
    );
  });
});
