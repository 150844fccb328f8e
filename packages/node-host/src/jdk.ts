// Set-up runs this file before anything is built, so it imports only Node's own modules.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The release of the class library that zerospot boots. */
export const JDK_RELEASE = 17;

/** The releases whose class libraries zerospot boots, oldest first. */
export const JDK_RELEASES: readonly number[] = [17, 21, 25];

/** The feature release of a version: 21 for `21.0.4`, and 8 for `1.8.0`. */
export function releaseOf(version: string): number {
  return parseInt(version.replace(/^1\./, ''));
}

/** An installed JDK. zerospot reads its data files and runs none of its programs. */
export interface Jdk {
  /** The absolute path, with links resolved: the value of `java.home`. */
  readonly home: string;
  /** The full version, such as `17.0.15`. */
  readonly version: string;
}

export interface JdkSearch {
  /** Further files that the JDK must have, such as `bin/javac`. */
  alsoNeeds?: readonly string[];
  /** Folders to look in after `PATH`. Defaults to the usual ones of the common installers. */
  installFolders?: readonly string[];
}

/** No usable JDK is installed. The message says what was found and what to do. */
export class JdkNotFoundError extends Error {
  override readonly name = 'JdkNotFoundError';
}

type Environment = Readonly<Record<string, string | undefined>>;

const DATA_FILES = ['conf', 'lib/modules', 'lib/tzdb.dat'];

const HOW_TO_INSTALL = `Install it with one of these, or set JAVA_HOME to a JDK ${JDK_RELEASE}:
  sudo apt-get install openjdk-${JDK_RELEASE}-jdk-headless    (Debian, Ubuntu)
  sudo dnf install java-${JDK_RELEASE}-openjdk-devel          (Fedora, RHEL)
  brew install openjdk@${JDK_RELEASE}                         (macOS)
  conda install -c conda-forge openjdk=${JDK_RELEASE}         (anywhere)`;

/**
 * Finds the JDK: the one that `JAVA_HOME` names, else the first of the right release that a `java`
 * on `PATH` belongs to, else one in the usual install folders.
 *
 * @throws JdkNotFoundError
 */
export function findJdk(environment: Environment = process.env, search: JdkSearch = {}): Jdk {
  const needs = [...DATA_FILES, ...(search.alsoNeeds ?? [])];

  const named = environment.JAVA_HOME;
  if (named) {
    const home = realPath(named);
    const found = home === undefined ? 'does not exist' : inspect(home, needs);
    if (typeof found === 'object') return found;
    throw new JdkNotFoundError(
      `JAVA_HOME is ${named}, which ${found ?? 'is not a JDK: it has no release file'}.\n` +
        `zerospot needs the class library of JDK ${JDK_RELEASE}. ` +
        `Unset JAVA_HOME to have an installed one found.\n${HOW_TO_INSTALL}`,
    );
  }

  const passedOver = new Set<string>();
  for (const candidate of candidateHomes(environment, search)) {
    const home = realPath(candidate);
    const found = home && inspect(home, needs);
    if (typeof found === 'object') return found;
    if (found) passedOver.add(`  ${home} ${found}\n`);
  }
  throw new JdkNotFoundError(
    `zerospot needs the class library of JDK ${JDK_RELEASE}, and found none ` +
      `through JAVA_HOME, PATH or the usual install folders.\n` +
      [...passedOver].join('') +
      HOW_TO_INSTALL,
  );
}

/** The conda environment that set-up creates on a machine without a JDK. */
export function setupPrefix(environment: Environment): string | undefined {
  const home = environment.HOME ?? environment.USERPROFILE;
  const data = environment.XDG_DATA_HOME || (home && join(home, '.local/share'));
  return data ? join(data, 'zerospot', `jdk-${JDK_RELEASE}`) : undefined;
}

/** The JDK at `home`, or why it will not do, or undefined if it is no JDK at all. */
function inspect(home: string, needs: readonly string[]): Jdk | string | undefined {
  const release = attempt(() => readFileSync(join(home, 'release'), 'utf8'));
  const version = release && /^JAVA_VERSION="?([^"\s]+)/m.exec(release)?.[1];
  if (!version) return undefined;
  const feature = releaseOf(version);
  if (!JDK_RELEASES.includes(feature)) return `is JDK ${feature} (${version})`;
  const missing = needs.filter((file) => !existsSync(join(home, file)));
  return missing.length > 0 ? `lacks ${missing.join(' and ')}` : { home, version };
}

function* candidateHomes(environment: Environment, search: JdkSearch): Generator<string> {
  const command = process.platform === 'win32' ? 'java.exe' : 'java';
  for (const directory of environment.PATH?.split(delimiter) ?? []) {
    const java = realPath(join(directory, command));
    if (java) yield join(java, '../..');
  }
  for (const folder of search.installFolders ?? usualInstallFolders(environment)) {
    const children = attempt(() => readdirSync(folder).sort().reverse()) ?? [];
    for (const root of [folder, ...children.map((child) => join(folder, child))]) {
      yield root;
      yield join(root, 'Contents/Home');
    }
  }
}

/** Each of these is a JDK or a folder of JDKs. */
function usualInstallFolders(environment: Environment): string[] {
  const under = (base: string | undefined, ...paths: string[]): string[] =>
    base ? paths.map((path) => join(base, path)) : [];
  const condaHomes = ['lib/jvm', 'Library/lib/jvm'];
  return [
    ...under(environment.CONDA_PREFIX, ...condaHomes),
    ...under(setupPrefix(environment), ...condaHomes),
    '/usr/lib/jvm',
    '/usr/lib64/jvm',
    '/usr/java',
    '/opt/java',
    '/Library/Java/JavaVirtualMachines',
    `/opt/homebrew/opt/openjdk@${JDK_RELEASE}/libexec`,
    `/usr/local/opt/openjdk@${JDK_RELEASE}/libexec`,
    ...under(environment.SDKMAN_DIR, 'candidates/java'),
    ...under(
      environment.HOME ?? environment.USERPROFILE,
      '.sdkman/candidates/java',
      '.jdks',
      'Library/Java/JavaVirtualMachines',
    ),
    ...under(environment.ProgramFiles, 'Java', 'Eclipse Adoptium', 'Microsoft'),
  ];
}

function realPath(path: string): string | undefined {
  // Most candidates are absent, and asking is much cheaper than catching.
  return existsSync(path) ? attempt(() => realpathSync.native(path)) : undefined;
}

/** A place that cannot be read is a place without a JDK. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
