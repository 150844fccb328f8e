import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jdkLabel, nativesOf, nativesPage, pagePath } from '../scripts/natives-list.js';
import { jdkHome } from './support/jdk.js';

// Private natives come and go between updates, so the page holds only for the JDK that it names.
// `npm run vitest -- natives-list -u` rewrites it, as the script does.
test.runIf(readFileSync(pagePath, 'utf8').includes(jdkLabel(jdkHome)))(
  'docs/natives.md is current',
  async () => {
    await expect(nativesPage(jdkHome)).toMatchFileSnapshot(pagePath);
  },
);

test('every native of reflection, files and compression is bound', () => {
  const core = nativesOf(jdkHome).filter(({ name }) =>
    /^java\/(lang\/reflect|io|util\/zip)\/|^java\/lang\/Class$/.test(name),
  );
  expect(core.length).toBeGreaterThan(10);
  expect(core.filter(({ unbound }) => unbound.length > 0)).toEqual([]);
});
