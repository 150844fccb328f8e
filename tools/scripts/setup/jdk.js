import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { fail, isOnPath, root, succeeds } from './commands.js';

/**
 * Points `JAVA_HOME` at a JDK of the right release, installing one if there is none.
 *
 * @param alsoNeeds Files that it must have besides the class library, such as `bin/javac`.
 */
export async function provideJdk(alsoNeeds = []) {
  const launcher = await importLauncherSearch();
  const search = () => {
    try {
      return launcher.findJdk(process.env, { alsoNeeds });
    } catch (error) {
      if (error instanceof launcher.JdkNotFoundError) return error;
      throw error;
    }
  };

  let found = search();
  if (found instanceof Error && process.env.JAVA_HOME) {
    console.error(`${found.message.split('\n')[0]} Looking for another.`);
    delete process.env.JAVA_HOME;
    found = search();
  }
  for (const commands of installers(launcher)) {
    if (!(found instanceof Error)) break;
    const line = commands.map((command) => command.join(' ')).join(' && ');
    console.error(`No JDK ${launcher.JDK_RELEASE} was found. To install one:\n  ${line}`);
    if ((await userAgrees()) && commands.every((command) => succeeds(...command))) found = search();
  }
  if (found instanceof Error) fail(found.message);
  process.env.JAVA_HOME = found.home;
}

/** Set-up looks where the launcher will, by running the launcher's own source. */
async function importLauncherSearch() {
  const { default: typescript } = await import('typescript');
  const source = readFileSync(join(root, 'packages/node-host/src/jdk.ts'), 'utf8');
  const code = typescript.transpile(source, { module: 'esnext', target: 'es2023' });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

/** For each package manager that this machine has, the commands that install the JDK. */
function* installers({ JDK_RELEASE, setupPrefix }) {
  const isRoot = process.getuid?.() === 0;
  if (isOnPath('apt-get') && (isRoot || isOnPath('sudo'))) {
    const sudo = process.stdin.isTTY ? ['sudo'] : ['sudo', '--non-interactive'];
    const apt = [...(isRoot ? [] : sudo), 'apt-get'];
    yield [
      [...apt, 'update'],
      [...apt, 'install', '--yes', `openjdk-${JDK_RELEASE}-jdk-headless`],
    ];
  }
  const conda = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  const prefix = setupPrefix(process.env);
  if (conda && prefix) {
    const from = ['--override-channels', '--channel', 'conda-forge'];
    yield [[conda, 'create', '--yes', '--prefix', prefix, ...from, `openjdk=${JDK_RELEASE}`]];
  }
}

async function userAgrees() {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Run this now? [Y/n] ').catch(() => 'no');
  terminal.close();
  return /^(y|yes)?$/i.test(answer.trim());
}
