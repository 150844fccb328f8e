// Every program of tools/programs and tools/apps must print what `java` prints, on each backend.
// ZEROSPOT_TEST_OPTIONS adds launcher options, such as -XX:+ScavengeALot. A program's header may
// have the lines `// options: -Xmx64m` and `// classpath: A:B`; it is skipped if a jar is missing.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compileJava, repositoryRoot } from './support/jdk.js';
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
      const text = readFileSync(path, 'utf8');
      const header = (key: string) =>
        new RegExp(`^// ${key}:(.*)`, 'm').exec(text)?.[1].trim() ?? '';
      const jars = header('classpath').split(':').filter(Boolean);
      return {
        name: basename(name, '.java'),
        path,
        jars,
        options: header('options').match(/\S+/g) ?? [],
      };
    });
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
        allJars.length > 0 ? ['-cp', allJars.join(delimiter)] : [],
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
