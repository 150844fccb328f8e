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

/** How many programs are remembered to need no more bytecode. */
const MOST_PROGRAMS = 256;

export interface LoadedBundle {
  readonly bundle: typeof Bundle;
  /**
   * Adds what V8 has compiled in this run to the cache, which so grows to what the user's programs
   * need. To find out whether there is more takes milliseconds, so a program asks only until there is not.
   *
   * @param classCount How many classes the program has loaded, which tells most programs apart.
   */
  keepBytecode(classCount: number): void;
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
  if (keptBytes === 0 && cache.hasRoomFor(sourceBytes)) keepIfGrown();

  function keepIfGrown(): boolean {
    const bytecode = script.createCachedData();
    if (bytecode.length < keptBytes + LEAST_GROWTH_BYTES) return false;
    cache.set(key, bytecode, identity);
    keptBytes = bytecode.length;
    return true;
  }

  function keepBytecode(classCount: number): void {
    // What makes a snapshot or the templates is large, and later runs would read it in vain.
    if (keptBytes === 0 || scope.exports.userCache().hasBeenWritten) return;
    const [listKey, listIdentity] = [`served-${key}`, `${identity} ${keptBytes}`];
    const served = cache.get(listKey, listIdentity)?.toString().split(' ') ?? [];
    if (served.includes(`${classCount}`) || !cache.hasRoomFor(1) || keepIfGrown()) return;
    const list = [classCount, ...served].slice(0, MOST_PROGRAMS).join(' ');
    cache.set(listKey, Buffer.from(list), listIdentity);
  }

  return { bundle: scope.exports, keepBytecode };
}
