import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cellOf, jdkLabel, nativesOf, pagePath } from '../scripts/natives-list.js';
import { jdkHome, jdkRelease } from './support/jdk.js';

const classes = nativesOf(jdkHome, jdkRelease);

test('docs/natives.md is current', () => {
  const lines = readFileSync(pagePath, 'utf8').match(/^\|.*/gm);
  const [labels, , , ...rows] = lines.map((line) => line.split('|').map((cell) => cell.trim()));
  const column = labels.findIndex((label) => label.startsWith(`JDK ${jdkRelease}`));
  const page = Object.fromEntries(
    rows.filter((row) => row[column]).map((row) => [row[1], row[column]]),
  );
  const current = classes.map((each) => [`\`${each.name.replaceAll('/', '.')}\``, cellOf(each)]);
  if (labels[column] === jdkLabel(jdkHome))
    return expect(Object.fromEntries(current)).toEqual(page);
  // Private natives come and go between updates. On another, compare the classes that have as many.
  const total = (cell) => cell?.match(/ of \d+/)[0];
  const comparable = current.filter(([name, cell]) => total(page[name]) === total(cell));
  expect(comparable.length).toBeGreaterThan(50);
  expect(comparable.filter(([name, cell]) => parseInt(page[name]) !== parseInt(cell))).toEqual([]);
});

test('every native of reflection, files and compression is bound', () => {
  const core = classes.filter(({ name }) =>
    /^java\/(lang\/reflect|io|util\/zip)\/|^java\/lang\/Class$/.test(name),
  );
  expect(core.length).toBeGreaterThan(10);
  expect(core.filter(({ unbound }) => unbound.length > 0)).toEqual([]);
});
