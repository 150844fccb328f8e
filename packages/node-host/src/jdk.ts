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

  /** @param releaseToFetch Set if the remedy is `fetchJdk`. */
  constructor(
    message: string,
    readonly releaseToFetch?: number,
  ) {
    super(message);
  }
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** On Windows a variable's name may be in any case, which only `process.env` itself knows. */
export function variable(environment: Environment, name: string): string | undefined {
  if (process.platform !== 'win32') return environment[name];
  return Object.entries(environment).findLast(([key]) => key.toUpperCase() === name)?.[1];
}

const DATA_FILES = ['conf', 'lib/modules', 'lib/tzdb.dat'];

/** Where a JDK lies in what an installer makes: in the folder itself, as on macOS, or as by conda. */
const HOMES_INSIDE = ['.', 'Contents/Home', 'lib/jvm', 'Library/lib/jvm'];

const NEWEST = JDK_RELEASES.at(-1)!;
const ANY_RELEASE = `JDK ${JDK_RELEASES.slice(0, -1).join(', ')} or ${NEWEST}`;

const fetchCommand = (release: number): string => `  npx zerospot --fetch-jdk=${release}`;

/** The commands that install a release. Each Linux distribution has only some releases. */
export function howToInstall(releases: readonly number[] = JDK_RELEASES): string {
  const newest = releases.at(-1)!;
  if (process.platform !== 'linux') return fetchCommand(newest);
  return `  sudo apt-get install openjdk-${releases[0]}-jdk-headless    (Debian, Ubuntu)
  sudo dnf install java-${newest}-openjdk-devel          (Fedora, RHEL)
  conda install -c conda-forge openjdk=${newest}         (any Linux)`;
}

/** Why a JDK will not do. */
interface Refusal {
  readonly reason: string;
  /** Its release, if all that is wrong is that it is for another system. */
  readonly foreignRelease?: number;
}

/** The error that ends with what to do. A JDK for another system is best matched by its own release. */
function notFound(facts: string, refusals: readonly Refusal[]): JdkNotFoundError {
  const release =
    refusals.find(({ foreignRelease }) => foreignRelease)?.foreignRelease ??
    (process.platform === 'linux' ? undefined : NEWEST);
  const remedy = release
    ? `On every system it reads the data files of a JDK for Linux. This gets them:\n${fetchCommand(release)}`
    : `Set JAVA_HOME to one, or install one, as with:\n${howToInstall()}`;
  return new JdkNotFoundError(facts + remedy, release);
}

/**
 * Finds the JDK: the one that `JAVA_HOME` names, else the first of a known release that a `java`
 * on `PATH` belongs to, else the newest in the usual install folders. Only a JDK for Linux will do,
 * on any system. One for another system stands for an installed one of its release.
 *
 * @throws JdkNotFoundError
 */
export function findJdk(environment: Environment = process.env, search: JdkSearch = {}): Jdk {
  const needs = needsOf(search);
  const standIn = ({ foreignRelease }: Refusal): Jdk | undefined =>
    foreignRelease === undefined
      ? undefined
      : installedJdks(environment, search).find(
          ({ version }) => releaseOf(version) === foreignRelease,
        );
  const named = environment.JAVA_HOME;
  if (named) {
    const home = realPath(named);
    const found =
      home === undefined
        ? { reason: 'does not exist' }
        : (inspect(home, needs) ?? { reason: 'is not a JDK: it has no release file' });
    if ('home' in found) return found;
    const linux = standIn(found);
    if (linux) return linux;
    const facts = `JAVA_HOME is ${named}, which ${found.reason}.\nzerospot needs the class library of ${ANY_RELEASE}. `;
    const others = found.foreignRelease ? '' : listed(installedJdks(environment, search));
    if (!others) throw notFound(facts, [found]);
    throw new JdkNotFoundError(`${facts}Unset JAVA_HOME, or set it to one of these:\n${others}`);
  }

  const passedOver = new Map<string, Refusal>();
  const [first] = usable(homesOnPath(environment), needs, passedOver);
  const found =
    [...passedOver.values()].map(standIn).find(Boolean) ??
    first ??
    newestFirst(usable(homesInFolders(environment, search), needs, passedOver))[0];
  if (found) return found;
  throw notFound(
    `zerospot needs the class library of ${ANY_RELEASE}, and found none ` +
      `through JAVA_HOME, PATH or the usual install folders.\n` +
      Array.from(passedOver, ([home, { reason }]) => `  ${home} ${reason}\n`).join(''),
    [...passedOver.values()],
  );
}

/** Each JDK on `PATH` or in the usual install folders that zerospot can boot, newest first. */
export function installedJdks(
  environment: Environment = process.env,
  search: JdkSearch = {},
): Jdk[] {
  const homes = [...homesOnPath(environment), ...homesInFolders(environment, search)];
  const jdks = newestFirst(usable(homes, needsOf(search), new Map()));
  return jdks.filter(({ home }, index) => jdks.findIndex((jdk) => jdk.home === home) === index);
}

/** A line for each. */
export function listed(jdks: readonly Jdk[]): string {
  return jdks.map(({ home, version }) => `  ${home} (JDK ${version})`).join('\n');
}

/** The folder of the JDKs that set-up and `fetchJdk` get. */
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

/** The JDKs among these that will do. For each other one, `passedOver` gets why not, by its home. */
function* usable(
  candidates: Iterable<string>,
  needs: readonly string[],
  passedOver: Map<string, Refusal>,
): Generator<Jdk> {
  for (const candidate of candidates) {
    const home = realPath(candidate);
    const found = home ? inspect(home, needs) : undefined;
    if (found && 'home' in found) yield found;
    else if (found) passedOver.set(home!, found);
  }
}

/** The JDK at `home`, or why it will not do, or undefined if it is no JDK at all. */
function inspect(home: string, needs: readonly string[]): Jdk | Refusal | undefined {
  const release = attempt(() => readFileSync(join(home, 'release'), 'utf8'));
  const version = release && /^JAVA_VERSION="?([^"\s]+)/m.exec(release)?.[1];
  if (!version) return undefined;
  const feature = releaseOf(version);
  if (!JDK_RELEASES.includes(feature)) return { reason: `is JDK ${feature} (${version})` };
  const system = /^OS_NAME="?([^"\r\n]+)/m.exec(release)?.[1] ?? 'Linux';
  if (system !== 'Linux') {
    return {
      reason: `is a JDK ${feature} for ${system === 'Darwin' ? 'macOS' : system}`,
      foreignRelease: feature,
    };
  }
  const missing = needs.filter((file) => !existsSync(join(home, file)));
  return missing.length > 0 ? { reason: `lacks ${missing.join(' and ')}` } : { home, version };
}

function* homesOnPath(environment: Environment): Generator<string> {
  const command = process.platform === 'win32' ? 'java.exe' : 'java';
  for (const directory of variable(environment, 'PATH')?.split(delimiter) ?? []) {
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
    ...under(variable(environment, 'PROGRAMFILES'), 'Java', 'Eclipse Adoptium', 'Microsoft'),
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
