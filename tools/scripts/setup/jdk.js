import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { fail, isOnPath, root, succeeds } from './commands.js';

const aptPackage = (release) => `openjdk-${release}-jdk-headless`;

/**
 * Points `JAVA_HOME` at a JDK that zerospot can boot, installing one if there is none.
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
  // Data files are of no use to those who need programs too.
  if (found.releaseToFetch && alsoNeeds.length === 0) {
    console.error(found.message);
    const command = ['packages/zerospot/bin/zerospot.js', `--fetch-jdk=${found.releaseToFetch}`];
    if (!(await userAgrees()) || !succeeds(process.execPath, ...command)) process.exit(1);
    found = search();
  }
  if (found instanceof Error && process.env.JAVA_HOME) {
    console.error(`${found.message.split('\n')[0]} Looking for another.`);
    delete process.env.JAVA_HOME;
    found = search();
  }
  for (const commands of found instanceof Error ? installers(launcher) : []) {
    const line = commands.map((command) => command.join(' ')).join(' && ');
    console.error(
      `No JDK ${launcher.JDK_RELEASES.join(' or ')} was found. To install one:\n  ${line}`,
    );
    if ((await userAgrees()) && commands.every((command) => succeeds(...command))) found = search();
    if (!(found instanceof Error)) break;
  }
  if (found instanceof Error) fail(found.message);
  process.env.JAVA_HOME = found.home;
}

/** The home of a whole JDK of each release, by release. Those that are missing come from conda-forge. */
export async function provideEachJdk() {
  const { installedJdks, JDK_RELEASES, releaseOf, setupFolder } = await importLauncherSearch();
  const search = (release) =>
    installedJdks(process.env, { alsoNeeds: ['bin/java', 'bin/javac'] }).find(
      ({ version }) => releaseOf(version) === release,
    )?.home;
  const homes = new Map();
  for (const release of JDK_RELEASES) {
    const command = search(release) ? undefined : condaCommand(setupFolder, release);
    if (command) {
      console.error(`No JDK ${release} was found. To install one:\n  ${command.join(' ')}`);
      if (await userAgrees()) succeeds(...command);
    }
    homes.set(
      release,
      search(release) ?? fail(`This needs a JDK ${release}, or micromamba to install one.`),
    );
  }
  return homes;
}

/** Set-up looks where the launcher will, by running the launcher's own source. */
async function importLauncherSearch() {
  const { default: typescript } = await import('typescript');
  const source = readFileSync(join(root, 'packages/node-host/src/jdk.ts'), 'utf8');
  const code = typescript.transpile(source, { module: 'esnext', target: 'es2023' });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

/** The first release that Debian's package lists offer, if they have been fetched. */
function offeredByApt(releases) {
  return releases.find((release) => {
    const { stdout } = spawnSync('apt-cache', ['show', aptPackage(release)], { encoding: 'utf8' });
    return Boolean(stdout);
  });
}

/** For each package manager that this machine has, the commands that install a JDK. */
function* installers({ JDK_RELEASES, setupFolder }) {
  const isRoot = process.getuid?.() === 0;
  if (isOnPath('apt-get') && (isRoot || isOnPath('sudo'))) {
    const sudo = process.stdin.isTTY ? ['sudo'] : ['sudo', '--non-interactive'];
    const apt = [...(isRoot ? [] : sudo), 'apt-get'];
    const install = (release) => [...apt, 'install', '--yes', aptPackage(release)];
    const guess = offeredByApt(JDK_RELEASES) ?? JDK_RELEASES[0];
    yield [[...apt, 'update'], install(guess)];
    // A new machine has its lists only now.
    const offered = offeredByApt(JDK_RELEASES);
    if (offered && offered !== guess) yield [install(offered)];
  }
  const conda = condaCommand(setupFolder, JDK_RELEASES.at(-1));
  if (conda) yield [conda];
}

/** The command that installs a release from conda-forge, if this machine has conda. */
function condaCommand(setupFolder, release) {
  const conda = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  const folder = setupFolder(process.env);
  if (!conda || !folder) return undefined;
  const prefix = join(folder, `jdk-${release}`);
  const from = ['--override-channels', '--channel', 'conda-forge'];
  return [conda, 'create', '--yes', '--prefix', prefix, ...from, `openjdk=${release}`];
}

async function userAgrees() {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Run this now? [Y/n] ').catch(() => 'no');
  terminal.close();
  return /^(y|yes)?$/i.test(answer.trim());
}
