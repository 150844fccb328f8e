// Set-up runs this file before anything is built, so it imports only Node's own modules.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';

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

/** Where a JDK lies in what an installer makes: in the folder itself, as on macOS, or as by conda. */
const HOMES_INSIDE = ['.', 'Contents/Home', 'lib/jvm', 'Library/lib/jvm'];

const NEWEST = JDK_RELEASES.at(-1)!;
const ANY_RELEASE = `JDK ${JDK_RELEASES.slice(0, -1).join(', ')} or ${NEWEST}`;

/** The commands that install a release. Each Linux distribution has only some releases. */
export function howToInstall(releases: readonly number[] = JDK_RELEASES): string {
  const newest = releases.at(-1)!;
  return `  sudo apt-get install openjdk-${releases[0]}-jdk-headless    (Debian, Ubuntu)
  sudo dnf install java-${newest}-openjdk-devel          (Fedora, RHEL)
  brew install openjdk@${newest}                         (macOS)
  conda install -c conda-forge openjdk=${newest}         (anywhere)`;
}

const WHAT_TO_DO = `Set JAVA_HOME to one, or install one, as with:\n${howToInstall()}`;

/**
 * Finds the JDK: the one that `JAVA_HOME` names, else the first of a known release that a `java`
 * on `PATH` belongs to, else the newest in the usual install folders.
 *
 * @throws JdkNotFoundError
 */
export function findJdk(environment: Environment = process.env, search: JdkSearch = {}): Jdk {
  const needs = needsOf(search);
  const named = environment.JAVA_HOME;
  if (named) {
    const home = realPath(named);
    const found = home === undefined ? 'does not exist' : inspect(home, needs);
    if (typeof found === 'object') return found;
    const others = listed(installedJdks(environment, search));
    throw new JdkNotFoundError(
      `JAVA_HOME is ${named}, which ${found ?? 'is not a JDK: it has no release file'}.\n` +
        `zerospot needs the class library of ${ANY_RELEASE}. ` +
        (others ? `Unset JAVA_HOME, or set it to one of these:\n${others}` : WHAT_TO_DO),
    );
  }

  const passedOver = new Set<string>();
  const [first] = usable(homesOnPath(environment), needs, passedOver);
  const found =
    first ?? newestFirst(usable(homesInFolders(environment, search), needs, passedOver))[0];
  if (found) return found;
  throw new JdkNotFoundError(
    `zerospot needs the class library of ${ANY_RELEASE}, and found none ` +
      `through JAVA_HOME, PATH or the usual install folders.\n` +
      [...passedOver].join('') +
      WHAT_TO_DO,
  );
}

/** Each JDK on `PATH` or in the usual install folders that zerospot can boot, newest first. */
export function installedJdks(
  environment: Environment = process.env,
  search: JdkSearch = {},
): Jdk[] {
  const homes = [...homesOnPath(environment), ...homesInFolders(environment, search)];
  const jdks = newestFirst(usable(homes, needsOf(search), new Set()));
  return jdks.filter(({ home }, index) => jdks.findIndex((jdk) => jdk.home === home) === index);
}

/** A line for each. */
export function listed(jdks: readonly Jdk[]): string {
  return jdks.map(({ home, version }) => `  ${home} (JDK ${version})`).join('\n');
}

/** The folder of the conda environments that set-up creates. */
export function setupFolder(environment: Environment): string | undefined {
  const home = environment.HOME ?? environment.USERPROFILE;
  const data = environment.XDG_DATA_HOME || (home && join(home, '.local/share'));
  return data ? join(data, 'zerospot') : undefined;
}

function needsOf(search: JdkSearch): string[] {
  return [...DATA_FILES, ...(search.alsoNeeds ?? [])];
}

function newestFirst(jdks: Iterable<Jdk>): Jdk[] {
  // Not by locale: that would load ICU's collation in every run.
  const rank = ({ version }: Jdk): string => version.replace(/\d+/g, (n) => n.padStart(6, '0'));
  return [...jdks].sort((one, other) => +(rank(one) < rank(other)) - +(rank(one) > rank(other)));
}

/** The JDKs among these that will do. For each other one, `passedOver` gets a line that says why not. */
function* usable(
  candidates: Iterable<string>,
  needs: readonly string[],
  passedOver: Set<string>,
): Generator<Jdk> {
  for (const candidate of candidates) {
    const home = realPath(candidate);
    const found = home && inspect(home, needs);
    if (typeof found === 'object') yield found;
    else if (found) passedOver.add(`  ${home} ${found}\n`);
  }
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

function* homesOnPath(environment: Environment): Generator<string> {
  const command = process.platform === 'win32' ? 'java.exe' : 'java';
  for (const directory of environment.PATH?.split(delimiter) ?? []) {
    const java = realPath(join(directory, command));
    if (java) yield join(java, '../..');
  }
}

function* homesInFolders(environment: Environment, search: JdkSearch): Generator<string> {
  for (const folder of search.installFolders ?? usualInstallFolders(environment)) {
    const children = attempt(() => readdirSync(folder).sort().reverse()) ?? [];
    for (const root of [folder, ...children.map((child) => join(folder, child))]) {
      for (const inside of HOMES_INSIDE) yield join(root, inside);
    }
  }
}

/** Each of these is a JDK or a folder of JDKs. */
function usualInstallFolders(environment: Environment): string[] {
  const under = (base: string | undefined, ...paths: string[]): string[] =>
    base ? paths.map((path) => join(base, path)) : [];
  const formulas = ['', ...JDK_RELEASES.map((release) => `@${release}`)].map(
    (suffix) => `openjdk${suffix}/libexec`,
  );
  return [
    ...under(environment.CONDA_PREFIX, 'lib/jvm', 'Library/lib/jvm'),
    ...under(setupFolder(environment), '.'),
    '/usr/lib/jvm',
    '/usr/lib64/jvm',
    '/usr/java',
    '/opt',
    '/opt/java',
    '/Library/Java/JavaVirtualMachines',
    ...under('/opt/homebrew/opt', ...formulas),
    ...under('/usr/local/opt', ...formulas),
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
