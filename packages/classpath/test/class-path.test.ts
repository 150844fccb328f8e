import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ClassPath, expandWildcards, nodeFileSystem } from '../src/index.js';
import { text, zip } from './support/archives.js';

const root = mkdtempSync(join(tmpdir(), 'zerospot é '));
const at = (path) => join(root, path);
afterAll(() => rmSync(root, { recursive: true }));

mkdirSync(at('classes/app'), { recursive: true });
mkdirSync(at('lib'));
writeFileSync(at('classes/app/Main.class'), 'from the directory');
writeFileSync(at('lib/a.jar'), zip({ 'app/Main.class': 'from a', 'A.class': 'a' }));
writeFileSync(at('lib/b.JAR'), zip({ 'B.class': 'b' }));
writeFileSync(at('lib/c.zip'), zip({ 'C.class': 'c' }));
writeFileSync(at('broken.jar'), 'not a jar');

test('searches in order, and passes over what does not exist', () => {
  const path = new ClassPath(['missing', 'classes', 'lib/*'].map(at).join(delimiter));
  expect(text(path.find('app/Main.class').bytes)).toBe('from the directory');
  expect(path.find('B.class').source).toBe(at('lib/b.JAR'));
  for (const name of ['C.class', 'app', '../broken.jar', 'app/Main.class/x', 'a\0b']) {
    expect(path.find(name)).toBeUndefined();
  }
  path.close();
});

test('a wildcard stands for the jars of one directory, and stays if there are none', () => {
  const elements = ['lib/*', 'lib/*.jar', 'classes/*', 'missing/*'].map(at);
  const jars = ['lib/a.jar', 'lib/b.JAR'].map(at);
  expect(expandWildcards(elements)).toEqual([...jars, ...elements.slice(1)]);
});

test('opens a jar only when a search reaches it, and closes all that it opened', () => {
  let openFiles = 0;
  const open = (path) => {
    const source = nodeFileSystem.open(path);
    const close = source.close.bind(source);
    openFiles++;
    return Object.assign(source, { close: () => (openFiles--, close()) });
  };
  const files = { ...nodeFileSystem, open };
  const path = new ClassPath(['lib/a.jar', 'broken.jar'].map(at), { files });
  expect(text(path.find('A.class').bytes)).toBe('a');
  expect(() => path.find('B.class')).toThrow(`${at('broken.jar')}: not a zip file`);
  expect(openFiles).toBe(1);
  path.close();
  expect(openFiles).toBe(0);
});
