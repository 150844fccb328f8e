import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jdkLabel, nativesOf, nativesPage, pagePath } from '../scripts/natives-list.js';
import { jdkHome } from './support/jdk.js';

// `npm run vitest -- natives-list -u` rewrites the page, as the script does.
test('docs/natives.md is current', async () => {
  const [page, current] = [readFileSync(pagePath, 'utf8'), nativesPage(jdkHome)];
  if (page.includes(jdkLabel(jdkHome))) return expect(current).toMatchFileSnapshot(pagePath);
  // Private natives come and go between updates. On another, compare the classes that have as many.
  const rows = (text) => [...text.matchAll(/^\| (\S+) \| (\d+) of (\d+) /gm)];
  const bound = new Map(rows(page).map(([, name, count, all]) => [name + all, count]));
  const comparable = rows(current).filter(([, name, , all]) => bound.has(name + all));
  expect(comparable.length).toBeGreaterThan(50);
  expect(comparable.filter(([, name, count, all]) => bound.get(name + all) !== count)).toEqual([]);
});

test('every native of reflection, files and compression is bound', () => {
  const core = nativesOf(jdkHome).filter(({ name }) =>
    /^java\/(lang\/reflect|io|util\/zip)\/|^java\/lang\/Class$/.test(name),
  );
  expect(core.length).toBeGreaterThan(10);
  expect(core.filter(({ unbound }) => unbound.length > 0)).toEqual([]);
});
