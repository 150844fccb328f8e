// Every program of tools/programs and tools/apps must print what `java` prints, on each backend.
// ZEROSPOT_TEST_OPTIONS adds launcher options, such as -XX:+ScavengeALot. `headerOf` tells what a
// program's header may say. A program is skipped if a jar is missing.
import { existsSync, readdirSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { headerOf } from '../scripts/support/headers.js';
import { compileJava, jdkRelease, repositoryRoot } from './support/jdk.js';
import { backends, runJava, runZerospot } from './support/launch.js';

const TIMEOUT = 600_000;
const extraOptions = process.env.ZEROSPOT_TEST_OPTIONS?.match(/\S+/g) ?? [];

/**
 * These run once more with a collection at every chance, which shows a reference that lacks a Handle.
 * tools/scripts/handle-mutant.js does so for any program, and shows that such a run can fail.
 */
const SCAVENGED = {
  CallSiteLinkage: backends.at(-1),
  Reflection: backends.at(-1),
  StaticInitTriggers: '-zero',
  Threads: backends.at(-1),
};

function programsIn(folder: string) {
  const directory = join(repositoryRoot, 'tools', folder);
  return readdirSync(directory)
    .filter((name) => name.endsWith('.java'))
    .map((name) => {
      const path = join(directory, name);
      return { name: basename(name, '.java'), path, ...headerOf(path, jdkRelease) };
    })
    .filter(({ applies }) => applies);
}

describe.each(['programs', 'apps'])('%s', (folder) => {
  const programs = programsIn(folder);
  const runnable = programs.filter(({ jars }) => jars.every((jar) => existsSync(jar)));
  const allJars = runnable.flatMap(({ jars }) => jars);
  let classes: string | undefined;

  for (const program of programs) {
    test.runIf(runnable.includes(program))(program.name, { timeout: TIMEOUT }, async () => {
      classes ??= compileJava(
        runnable.map(({ path }) => path),
        [
          ...new Set(runnable.flatMap(({ compilerOptions }) => compilerOptions)),
          ...(allJars.length > 0 ? ['-cp', allJars.join(delimiter)] : []),
        ],
      );
      const args = [
        ...program.options,
        '-cp',
        [classes, ...program.jars].join(delimiter),
        program.name,
      ];
      const expected = await runJava(['-Xint', ...args]);
      expect(expected.status, expected.stderr).toBe(0);
      expect(expected.stdout).not.toBe('');
      const runs = backends.map((backend) => [backend]);
      if (program.name in SCAVENGED) runs.push([SCAVENGED[program.name], '-XX:+ScavengeALot']);
      for (const options of runs) {
        const { stdout, stderr, status } = await runZerospot(
          [...options, ...extraOptions, ...args],
          {
            timeout: TIMEOUT,
          },
        );
        expect
          .soft({ stdout, status }, `${options.join(' ')}\n${stderr}`)
          .toEqual({ stdout: expected.stdout, status: 0 });
      }
    });
  }
});
