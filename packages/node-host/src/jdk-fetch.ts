// Gets the data files of a Linux JDK, which serve zerospot on every system.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { delimiter, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import {
  type Environment,
  findJdk,
  type Jdk,
  JDK_RELEASES,
  JdkNotFoundError,
  releaseOf,
  setupFolder,
  variable,
} from './jdk.js';

const ADOPTIUM_API = 'https://api.adoptium.net';

/** Whether a path inside a JDK is wanted. Its programs and libraries are not, nor its sources. */
function isData(path: string): boolean {
  const isCode = /^lib\/(server|jexec|jspawnhelper|src\.zip)(\/|$)|\.(so|jsa|debuginfo)$/.test(
    path,
  );
  return /^(release|conf|legal|lib)(\/|$)/.test(path) && !isCode;
}

function findConda(environment: Environment): string | undefined {
  const suffix = process.platform === 'win32' ? '.exe' : '';
  const folders = variable(environment, 'PATH')?.split(delimiter).filter(Boolean) ?? [];
  const onPath = ['micromamba', 'mamba', 'conda'].flatMap((name) =>
    folders.map((folder) => join(folder, name + suffix)),
  );
  // A shell that conda has set up reaches it by a function or a batch file, and names the program here.
  return [...onPath, environment.MAMBA_EXE, environment.CONDA_EXE].find(
    (path) => path && fs.existsSync(path),
  );
}

/** Each of these fills `home`, and may use the folder `scratch`. */
interface Job {
  readonly release: number;
  readonly home: string;
  readonly scratch: string;
  readonly environment: Environment;
  log(line: string): void;
}

function fromConda(conda: string, { release, home, scratch, environment, log }: Job): void {
  const prefix = join(scratch, 'conda');
  const words = [
    ...['create', '--yes', '--quiet', '--no-deps', '--prefix', prefix],
    ...['--override-channels', '--channel', 'conda-forge', `openjdk=${release}`],
  ];
  // The packages for x86-64 serve on any processor, and the solver must believe in a Linux.
  const linux = {
    CONDA_SUBDIR: 'linux-64',
    CONDA_OVERRIDE_GLIBC: '2.34',
    CONDA_OVERRIDE_LINUX: '5.15',
  };
  log(`Running ${conda} ${words.join(' ')}`);
  const { status, error } = spawnSync(conda, words, {
    env: { ...environment, ...linux },
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) throw error ?? new Error(`it ended with status ${status}`);
  const from = join(prefix, 'lib', 'jvm');
  fs.cpSync(from, home, {
    recursive: true,
    dereference: true,
    filter: (path) =>
      path === from || (isData(relative(from, path).replaceAll(sep, '/')) && fs.existsSync(path)),
  });
}

async function request(url: string): Promise<Response> {
  const response = await fetch(url).catch((error: Error) => {
    throw new Error(`cannot reach ${url}: ${((error.cause ?? error) as Error).message}`);
  });
  if (!response.ok) throw new Error(`${url} answered with status ${response.status}`);
  return response;
}

interface Asset {
  readonly binary?: { readonly package?: { link?: string; checksum?: string; size?: number } };
}

async function fromAdoptium({ release, home, scratch, environment, log }: Job): Promise<void> {
  const api = (environment.ZEROSPOT_ADOPTIUM_API || ADOPTIUM_API).replace(/\/$/, '');
  const url = `${api}/v3/assets/latest/${release}/hotspot?os=linux&architecture=x64&image_type=jdk`;
  const assets = (await (await request(url)).json().catch(() => undefined)) as Asset[] | undefined;
  const { link, checksum, size = 0 } = assets?.[0]?.binary?.package ?? {};
  if (!link || !checksum) throw new Error(`${url} names no archive with a checksum`);

  log(`Downloading ${link} (${Math.round(size / 1e6)} MB)`);
  const file = join(scratch, 'jdk.tar.gz');
  const hash = createHash('sha256');
  const { body } = await request(link);
  await pipeline(async function* () {
    for await (const piece of body as AsyncIterable<Uint8Array>) {
      hash.update(piece);
      yield piece;
    }
  }, fs.createWriteStream(file));
  const found = hash.digest('hex');
  if (found !== checksum.toLowerCase()) {
    throw new Error(`the download is damaged: its SHA-256 is ${found}, and should be ${checksum}`);
  }

  const { extract } = await import('tar');
  fs.mkdirSync(home);
  await extract({
    file,
    cwd: home,
    strip: 1,
    strict: true,
    preserveOwner: false,
    // Windows lets few users make links, and these only repeat java.base's licence.
    filter: (path, entry) =>
      'type' in entry && entry.type === 'File' && isData(path.replace(/^[^/]*\//, '')),
  });
}

/**
 * Puts the data files of a Linux JDK where `findJdk` finds them. They come from conda-forge if there is a
 * conda that can get them, and else from Adoptium. Nothing is left of an attempt that fails.
 *
 * @param log Is told what is being done.
 * @throws JdkNotFoundError with the reason, if it cannot.
 */
export async function fetchJdk(
  release: number = JDK_RELEASES.at(-1)!,
  environment: Environment = process.env,
  log: (line: string) => void = () => {},
): Promise<Jdk> {
  const folder = setupFolder(environment);
  const jdkAt = (home: string): Jdk => {
    const jdk = findJdk({ JAVA_HOME: home }, { installFolders: [] });
    if (releaseOf(jdk.version) !== release) throw new Error(`what came is JDK ${jdk.version}`);
    return jdk;
  };
  let scratch: string | undefined;
  try {
    if (!JDK_RELEASES.includes(release))
      throw new Error(`zerospot boots only ${JDK_RELEASES.join(', ')}`);
    if (!folder) throw new Error('there is no home folder: set XDG_DATA_HOME');
    fs.mkdirSync(folder, { recursive: true });
    scratch = fs.mkdtempSync(join(folder, 'fetching-'));
    const job = { release, home: join(scratch, 'home'), scratch, environment, log };
    const conda = findConda(environment);
    try {
      if (conda) fromConda(conda, job);
    } catch (error) {
      log(`${conda} has failed: ${(error as Error).message}`);
      fs.rmSync(job.home, { recursive: true, force: true });
    }
    if (!fs.existsSync(job.home)) await fromAdoptium(job);
    jdkAt(job.home);
    const home = join(folder, `linux-jdk-${release}`);
    if (fs.existsSync(home)) fs.renameSync(home, join(scratch, 'earlier'));
    fs.renameSync(job.home, home);
    return jdkAt(home);
  } catch (error) {
    const [reason] = (error as Error).message
      .replace(/^JAVA_HOME is .*?, which/, 'what came')
      .split('\n');
    throw new JdkNotFoundError(`Cannot fetch JDK ${release}: ${reason}`);
  } finally {
    if (scratch) fs.rmSync(scratch, { recursive: true, force: true });
  }
}
