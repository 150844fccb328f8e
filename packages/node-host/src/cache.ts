import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readvSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { prefault } from './linux/pages.js';

/** A digest of the source, put in by the bundler. */
declare const BUILD_ID: string;

/** A kind of file. The oldest of a kind go when it has too many files, or too many bytes. */
interface Kind {
  /** Stands between the build and the key in a file's name. */
  readonly separator: string;
  readonly files: number;
  readonly bytes: number;
  hasBeenWritten?: true;
}

const KINDS = {
  startUp: { separator: '-', files: 32, bytes: 1 << 30 },
  archives: { separator: '=', files: 128, bytes: 256 << 20 },
  bytecode: { separator: '~', files: 32, bytes: 64 << 20 },
  classes: { separator: '+', files: 1024, bytes: 64 << 20 },
};

/** A file ends in a CRC-32 of its identity and its contents. */
const CHECKSUM_BYTES = 4;

/**
 * Files that make the next start quicker, private to the user and to this build. They hold code,
 * so one that another user could have written is not read. Losing them costs only time, and so
 * every failure here is a miss.
 */
export class UserCache {
  /** @param prepare Called before so many bytes are read to a place. */
  constructor(
    private readonly directory: string,
    private readonly kind: Kind,
    private readonly prepare?: (place: Uint8Array, bytes: number) => void,
  ) {}

  /**
   * @param identity All that the contents depend on, where the key is only a digest of it.
   * @param place Where to read the contents to, if not to a new buffer. A miss leaves it zero.
   */
  get(key: string, identity: string = key, place?: Uint8Array): Uint8Array | undefined {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.pathOf(key), 'r');
      const { uid, mode, size } = fstatSync(descriptor);
      if (process.getuid && (uid !== process.getuid() || (mode & 0o022) !== 0)) return undefined;
      const contents = (place ?? Buffer.allocUnsafeSlow(size)).subarray(0, size - CHECKSUM_BYTES);
      if (place) this.prepare?.(place, size);
      const stored = new Uint32Array(1);
      readvSync(descriptor, [contents, stored]);
      if (stored[0] === checksum(contents, identity)) return contents;
      contents.fill(0);
      return undefined;
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /**
   * Whether it is worth making something of this size to put here. Only a write can tell: the disk
   * may be full or read-only, and the user may have a quota or a limit on a file's size.
   */
  hasRoomFor(bytes: number): boolean {
    return this.write(new Uint8Array(bytes), () => {});
  }

  /** Whether this JavaScript thread has put a file of this kind here. */
  get hasBeenWritten(): boolean {
    return this.kind.hasBeenWritten ?? false;
  }

  set(key: string, contents: Uint8Array, identity: string = key): void {
    this.setAll([{ key, contents, identity }]);
  }

  setAll(files: readonly { key: string; contents: Uint8Array; identity: string }[]): void {
    for (const [index, { key, contents, identity }] of files.entries()) {
      const trailer = new Uint8Array(Uint32Array.of(checksum(contents, identity)).buffer);
      this.write(Buffer.concat([contents, trailer]), (temporary) => {
        renameSync(temporary, this.pathOf(key));
        this.kind.hasBeenWritten = true;
        if (index === files.length - 1) this.prune();
      });
    }
  }

  /** Writes a temporary file, which is removed unless `keep` renames it. False on any failure. */
  private write(bytes: Uint8Array, keep: (temporary: string) => void): boolean {
    const temporary = this.pathOf(`temporary-${Math.random().toString(36).slice(2)}`);
    try {
      mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      try {
        writeFileSync(temporary, bytes, { mode: 0o600, flag: 'wx' });
        keep(temporary);
      } finally {
        rmSync(temporary, { force: true });
      }
      return true;
    } catch {
      return false;
    }
  }

  private pathOf(key: string): string {
    return join(this.directory, `${BUILD_ID}${this.kind.separator}${key}`);
  }

  private prune(): void {
    const files = readdirSync(this.directory)
      .filter((name) => /^[\da-f]{16}(.)/.exec(name)?.[1] === this.kind.separator)
      .map((name) => join(this.directory, name))
      .map((path) => ({ path, status: statSync(path) }))
      .sort((one, other) => other.status.mtimeMs - one.status.mtimeMs);
    let bytes = 0;
    for (const [index, { path, status }] of files.entries()) {
      bytes += status.size;
      if (index >= this.kind.files || bytes > this.kind.bytes) rmSync(path, { force: true });
    }
  }
}

function checksum(contents: Uint8Array, identity: string): number {
  return crc32(contents, crc32(BUILD_ID + identity));
}

function cacheDirectory(): string {
  const { XDG_CACHE_HOME, HOME, USERPROFILE, TMPDIR } = process.env;
  const home = HOME || USERPROFILE;
  const base = XDG_CACHE_HOME || (home && join(home, '.cache'));
  return base ? join(base, 'zerospot') : join(TMPDIR || '/tmp', `zerospot-${process.getuid?.()}`);
}

/** The cache under `XDG_CACHE_HOME`, the home directory or, for a user with neither, `TMPDIR`. */
export function userCache(kind: keyof typeof KINDS = 'startUp'): UserCache {
  return new UserCache(cacheDirectory(), KINDS[kind], prefault);
}

/** The part of it for V8's bytecode, which is read before libc can be called. */
export function bytecodeCache(): UserCache {
  return new UserCache(cacheDirectory(), KINDS.bytecode);
}
