import { mkdtempSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UserCache } from '../src/cache.js';

test.each([
  ['files', { files: 3, bytes: 1e6 }],
  ['bytes', { files: 100, bytes: 3500 }],
])('the oldest go when there are too many %s', (_, limits) => {
  const folder = mkdtempSync(join(tmpdir(), 'cache-'));
  vi.stubGlobal('BUILD_ID', '0123456789abcdef');
  onTestFinished(() => (vi.unstubAllGlobals(), rmSync(folder, { recursive: true })));
  const cache = new UserCache(folder, { separator: '-', ...limits });
  for (const key of [1, 2, 3, 4, 5]) {
    cache.set(`${key}`, new Uint8Array(1000));
    utimesSync(join(folder, `0123456789abcdef-${key}`), key, key);
  }
  expect(readdirSync(folder).map((name) => name.at(-1))).toEqual(['3', '4', '5']);
  expect([cache.get('2'), cache.get('3')?.length]).toEqual([undefined, 1000]);
});
