import { crc32 } from 'node:zlib';
import type { CheckedClasses, ClassChecks } from '@zerospot/runtime';
import { userCache } from './cache.js';

/** A program with less code than this is checked sooner than `node:crypto` loads. */
const SMALL_PROGRAM_BYTES = 16 << 10;

/** These bound what a VM holds, whatever it loads and unloads. */
const MAXIMUM_SOURCES = 512;
const MAXIMUM_CLASSES = 1 << 16;

/** A file keeps this many classes. Those that were not used in the latest run go first. */
const CLASSES_IN_A_FILE = 1 << 13;

type Row = readonly [digest: string, isWellFormed: boolean, transcript: string];

/** The classes of one jar, folder or module, by the SHA-256 of their bytes. */
interface Shelf {
  readonly stored: ReadonlyMap<string, Row>;
  readonly used: Map<string, ClassChecks>;
}

/** Keeps the checks of classes in the user's cache, in a file for each jar, folder or module. */
export class CachedClassChecks implements CheckedClasses {
  private readonly cache = userCache('classes');
  private readonly shelves = new Map<string, Shelf>();
  private bytesSeen = 0;
  private classCount = 0;

  find(source: string, bytes: Uint8Array): ClassChecks | undefined {
    if ((this.bytesSeen += bytes.length) < SMALL_PROGRAM_BYTES) return undefined;
    const shelf = this.shelves.get(source) ?? this.open(source);
    if (!shelf) return undefined;
    const digest = digestOf(bytes);
    let checks = shelf.used.get(digest);
    if (!checks && this.classCount++ < MAXIMUM_CLASSES) {
      const row = shelf.stored.get(digest);
      shelf.used.set(
        digest,
        (checks = { isWellFormed: row?.[1] ?? false, transcript: row?.[2] ?? '' }),
      );
    }
    return checks;
  }

  /** Writes the files for which this run has found out more. */
  save(): void {
    const files = [];
    for (const [source, { stored, used }] of this.shelves) {
      const rows = new Map(stored);
      let hasNews = false;
      for (const [digest, { isWellFormed, transcript }] of used) {
        const old = stored.get(digest) ?? [digest, false, ''];
        hasNews ||= old[1] !== isWellFormed || old[2] !== transcript;
        rows.delete(digest);
        rows.set(digest, [digest, isWellFormed, transcript]);
      }
      if (!hasNews) continue;
      const text = JSON.stringify([...rows.values()].slice(-CLASSES_IN_A_FILE));
      files.push({ key: keyOf(source), contents: Buffer.from(text), identity: source });
    }
    this.cache.setAll(files);
    this.shelves.clear();
  }

  private open(source: string): Shelf | undefined {
    if (this.shelves.size === MAXIMUM_SOURCES) return undefined;
    const file = this.cache.get(keyOf(source), source);
    const rows = file ? (JSON.parse(new TextDecoder().decode(file)) as Row[]) : [];
    const shelf = { stored: new Map(rows.map((row) => [row[0], row])), used: new Map() };
    this.shelves.set(source, shelf);
    return shelf;
  }
}

export function digestOf(bytes: Uint8Array): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', bytes, 'base64');
}

function keyOf(source: string): string {
  return crc32(source).toString(16);
}
