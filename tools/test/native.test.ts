// Every program of tools/native must print what `java` prints. `// native: x.c` in its header names
// the C code that it loads.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { headerOf } from '../scripts/support/headers.js';
import { compileJava, jdkRelease, repositoryRoot } from './support/jdk.js';
import { runJava, runZerospot } from './support/launch.js';
import { compileC, runsC } from './support/native.js';

const directory = join(repositoryRoot, 'tools/native');
const extraOptions = process.env.ZEROSPOT_TEST_OPTIONS?.match(/\S+/g) ?? [];

/** The options of each run, where one with none is not enough. */
const RUNS = {
  JniTable: [[], ['-zero', '-XX:+ScavengeALot', '-XX:-UseFastSignatureHandlers']],
  JniThreads: [[], ['-zero', '-XX:-BorrowNativeThreads']],
};

/**
 * Before JDK 22, HotSpot cannot collect while C holds an array. A thread that has waited for that twice
 * gets an OutOfMemoryError with the heap all garbage, which happens on a busy machine.
 */
const PATIENT_COLLECTOR = [
  '-XX:+IgnoreUnrecognizedVMOptions',
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:GCLockerRetryAllocationCount=1000',
];

const programs = readdirSync(directory)
  .filter((name) => name.endsWith('.java'))
  .map((name) => join(directory, name))
  .map((path) => ({ name: basename(path, '.java'), path, ...headerOf(path, jdkRelease) }))
  .filter(({ applies }) => applies);
const runnable = programs.filter(({ jars }) => jars.every((jar) => existsSync(jar)));

describe.runIf(runsC)('C code', () => {
  for (const program of programs) {
    test.runIf(runnable.includes(program))(program.name, { timeout: 300_000 }, async () => {
      const classes = compileJava(
        runnable.map(({ path }) => path),
        [
          ...new Set(runnable.flatMap(({ compilerOptions }) => compilerOptions)),
          ...['-cp', runnable.flatMap(({ jars }) => jars).join(delimiter)],
        ],
      );
      const { name, native, options, jars } = program;
      const args = [...options, '-cp', [classes, ...jars].join(delimiter), name];
      if (native) {
        const source = readFileSync(join(directory, native), 'utf8');
        args.unshift(`-Djava.library.path=${compileC(basename(native, '.c'), source)}`);
      }
      const expected = await runJava([...PATIENT_COLLECTOR, ...args]);
      expect(expected.status, expected.stderr).toBe(0);
      expect(expected.stdout).not.toBe('');
      for (const flags of RUNS[name] ?? [[]]) {
        const { stdout, stderr, status } = await runZerospot([...flags, ...extraOptions, ...args]);
        expect
          .soft({ stdout, status }, `${flags.join(' ')}\n${stderr}`)
          .toEqual({ stdout: expected.stdout, status: 0 });
      }
    });
  }
});
