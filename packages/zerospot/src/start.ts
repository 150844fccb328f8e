import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { userCache } from '@zerospot/node-host';
import type * as Launcher from './main.js';

// The command's first module. It loads the launcher with V8's bytecode from an earlier run, which
// saves parsing and compiling it again. Both are CommonJS, which Node is quicker to load.

const filename = join(__dirname, 'main.cjs');
const source = readFileSync(filename);
const backend = process.argv.some((word) => /^-(-backend=)?zero$/.test(word)) ? 'zero' : 'default';
const key = `launcher-${process.version}-${process.arch}-${backend}`;
const identity = `${key} ${crc32(source)}`;
const cache = userCache();
const cachedData = cache.get(key, identity);
const script = new Script(source.toString('latin1'), { filename, cachedData });

/** V8 has compiled only what has run, so this waits for the end of a program. */
function keepBytecode(): void {
  const isKept = cachedData && !script.cachedDataRejected;
  if (!isKept && cache.hasRoomFor(source.length))
    cache.set(key, script.createCachedData(), identity);
}

const launcher = { exports: {} as typeof Launcher };
const define = script.runInThisContext() as (...values: unknown[]) => void;
// A script cannot import, so it borrows this module's ability to.
define(launcher, require, filename, (specifier: string) => import(specifier));
// Node ends early if a backend's module awaits what never comes, and that is no success.
process.exitCode = 1;
void launcher.exports.main(keepBytecode).then((status) => (process.exitCode = status & 0xff));
