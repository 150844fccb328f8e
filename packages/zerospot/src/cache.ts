import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

/** A digest of the source, put in by the bundler. */
declare const BUILD_ID: string;

/** Older files go when there are more than this. */
const MAXIMUM_FILES = 24;

/**
 * Files that make the next start quicker, private to the user and to this build. They hold code,
 * so one that another user could have written is not read. Losing them costs only time, and so
 * every failure here is a miss.
 */
export class UserCache {
  constructor(private readonly directory: string) {}

  get(key: string): Uint8Array | undefined {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.pathOf(key), 'r');
      const { uid, mode } = fstatSync(descriptor);
      const isPrivate = !process.getuid || (uid === process.getuid() && (mode & 0o022) === 0);
      return isPrivate ? readFileSync(descriptor) : undefined;
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /** False if the file could not be written. */
  set(key: string, bytes: Uint8Array): boolean {
    const temporary = `${this.pathOf(key)}.${process.pid}-${Math.random().toString(36).slice(2)}`;
    try {
      mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      writeFileSync(temporary, bytes, { mode: 0o600, flag: 'wx' });
      renameSync(temporary, this.pathOf(key));
      this.prune();
      return true;
    } catch {
      return false;
    }
  }

  private pathOf(key: string): string {
    return join(this.directory, `${BUILD_ID}-${key}`);
  }

  private prune(): void {
    const files = readdirSync(this.directory)
      .filter((name) => /^[\da-f]{16}-/.test(name))
      .map((name) => join(this.directory, name))
      .map((path) => ({ path, time: statSync(path).mtimeMs }))
      .sort((one, other) => other.time - one.time);
    for (const { path } of files.slice(MAXIMUM_FILES)) rmSync(path, { force: true });
  }
}

/** The cache under `XDG_CACHE_HOME` or the home directory, if the environment names either. */
export function userCache(environment: NodeJS.ProcessEnv): UserCache | undefined {
  const home = environment.HOME || environment.USERPROFILE;
  const base = environment.XDG_CACHE_HOME || (home && join(home, '.cache'));
  return base ? new UserCache(join(base, 'zerospot')) : undefined;
}
