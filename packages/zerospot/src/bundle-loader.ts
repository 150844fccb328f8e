import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { bytecodeCache } from '@zerospot/node-host';
import type * as Bundle from './bundle.js';

/** Room for the script, and for the bytecode of all its functions. */
const BUFFER_BYTES = 8 << 20;

/** Less new bytecode than this is not worth writing all of it again. */
const LEAST_GROWTH_BYTES = 8 << 10;

/**
 * To find out whether V8 has compiled more takes tens of milliseconds, so only so many runs of each kind
 * ask. One that saves an archive is slow anyway, and needs most of what the program's later runs do.
 */
const ASKING_RUNS = { savesArchive: 12, usesArchive: 1, small: 2 };

export interface LoadedBundle {
  readonly bundle: typeof Bundle;
  /** Adds what V8 has compiled in this run to the cache, which so grows to what the user's programs need. */
  keepBytecode(usesArchive: boolean): void;
}

/**
 * Evaluates the product's script with V8's bytecode from earlier runs, which saves parsing and
 * compiling it again.
 *
 * @param use Each use has its own bytecode, since V8 reads all of that before it runs any.
 * @param shared Modules that the script is to share with the caller, by name.
 */
export function loadBundle(use: string, shared: Record<string, unknown> = {}): LoadedBundle {
  const filename = join(__dirname, 'main.cjs');
  // Fresh pages are dear, so the source and then its bytecode pass through the same ones.
  const buffer = Buffer.allocUnsafeSlow(BUFFER_BYTES);
  const descriptor = openSync(filename, 'r');
  const sourceBytes = readSync(descriptor, buffer);
  closeSync(descriptor);
  const source = buffer.toString('latin1', 0, sourceBytes);
  const key = `${use}-${process.version}-${process.arch}`;
  const identity = `${key} ${crc32(buffer.subarray(0, sourceBytes))}`;
  const cache = bytecodeCache();
  const cachedData = cache.get(key, identity, buffer);
  const script = new Script(source, { filename, cachedData });
  let keptBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;

  const scope = { exports: {} as typeof Bundle };
  const define = script.runInThisContext() as (...values: unknown[]) => void;
  const requireModule = (name: string): unknown => shared[name] ?? module.require(name);
  // A script cannot import, so it borrows this module's ability to.
  define(scope, requireModule, filename, (specifier: string) => import(specifier));
  const listKey = `asked-${key}`;
  if (keptBytes === 0 && cache.hasRoomFor(sourceBytes)) keepIfGrown([]);

  /** @param asked The kinds of the runs that have done this. */
  function keepIfGrown(asked: readonly string[]): void {
    cache.set(listKey, Buffer.from(asked.join(' ')), identity);
    const bytecode = script.createCachedData();
    if (bytecode.length < keptBytes + LEAST_GROWTH_BYTES) return;
    cache.set(key, bytecode, identity);
    keptBytes = bytecode.length;
  }

  function keepBytecode(usesArchive: boolean): void {
    const { userCache } = scope.exports;
    // What makes a snapshot or the templates is large, and later runs would read it in vain.
    if (keptBytes === 0 || userCache().hasBeenWritten) return;
    const usual = usesArchive ? 'usesArchive' : 'small';
    const kind = userCache('archives').hasBeenWritten ? 'savesArchive' : usual;
    const asked = cache.get(listKey, identity)?.toString().split(' ') ?? [];
    if (asked.filter((each) => each === kind).length >= ASKING_RUNS[kind]) return;
    if (cache.hasRoomFor(1)) keepIfGrown([...asked, kind]);
  }

  return { bundle: scope.exports, keepBytecode };
}
