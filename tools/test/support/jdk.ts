import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findJdk, releaseOf } from '../../../packages/node-host/src/jdk.js';

const jdk = findJdk(process.env, { alsoNeeds: ['bin/java', 'bin/javac'] });

export const repositoryRoot = fileURLToPath(new URL('../../..', import.meta.url));
export const jdkHome = jdk.home;
/** The feature release, such as 21. */
export const jdkRelease = releaseOf(jdk.version);
export const jdkModules = join(jdkHome, 'lib/modules');

/** The path of one of the JDK's programs, such as `jar`. */
export const jdkTool = (name: string): string => join(jdkHome, 'bin', name);
export const javaPath = jdkTool('java');
export const javacPath = jdkTool('javac');

/** Makes the JDK's tools start faster; none runs long enough to gain from the second compiler. */
export const quickToolOptions = ['-J-XX:TieredStopAtLevel=1', '-J-XX:+UseSerialGC'];

function javac(...args: string[]): void {
  execFileSync(javacPath, [...quickToolOptions, ...args], { stdio: 'pipe' });
}

/** javac's own classes as a shared archive, which halves the time of a small compilation. */
function javacArchive(): string {
  const directory = cachedDirectory('javac-archive', jdkHome, (scratch) => {
    const source = join(scratch, 'Sample.java');
    fs.writeFileSync(
      source,
      'class Sample { Runnable run = () -> System.out.println("" + this); }',
    );
    javac(`-J-XX:ArchiveClassesAtExit=${join(scratch, 'javac.jsa')}`, source);
  });
  return join(directory, 'javac.jsa');
}

/**
 * Compiles with the JDK's javac and returns the directory of classes. The result is cached by
 * content and shared between tests, so do not write to it.
 *
 * @param sources Paths of source files, or texts by file name: `{ 'Hello.java': 'class …' }`.
 * @param options Further options for javac, such as `['-g']` or `['-cp', jar]`.
 */
export function compileJava(
  sources: readonly string[] | Readonly<Record<string, string>>,
  options: readonly string[] = [],
): string {
  // Files of one name in different packages must not collide, so each path gets a folder.
  const texts: [string, string][] = Array.isArray(sources)
    ? sources.map((path, index) => [`${index}/${basename(path)}`, fs.readFileSync(path, 'utf8')])
    : Object.entries(sources);

  const directory = cachedDirectory('javac', [texts, options], (scratch) => {
    const files = texts.map(([name, text]) => {
      const path = join(scratch, 'src', name);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, text);
      return path;
    });
    const output = ['-encoding', 'UTF-8', '-d', join(scratch, 'classes')];
    javac(`-J-XX:SharedArchiveFile=${javacArchive()}`, ...output, ...options, ...files);
  });
  return join(directory, 'classes');
}

/** A directory that `fill` makes once for each JDK and `key`, even if tests ask side by side. */
export function cachedDirectory(
  kind: string,
  key: unknown,
  fill: (scratch: string) => void,
): string {
  const hash = createHash('sha256').update(JSON.stringify([jdk.version, key]));
  const cache = join(repositoryRoot, 'node_modules/.cache', kind);
  const directory = join(cache, hash.digest('hex').slice(0, 24));
  if (fs.existsSync(directory)) return directory;

  fs.mkdirSync(cache, { recursive: true });
  const scratch = fs.mkdtempSync(join(cache, 'scratch-'));
  try {
    fill(scratch);
    fs.renameSync(scratch, directory);
  } catch (error) {
    fs.rmSync(scratch, { recursive: true, force: true });
    if (!fs.existsSync(directory)) throw error;
  }
  return directory;
}
