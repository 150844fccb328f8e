import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findJdk } from '../src/jdk.js';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'zerospot é ')));
afterAll(() => rmSync(root, { recursive: true }));

function makeJdk(name, version) {
  const home = join(root, name);
  for (const folder of ['bin', 'conf', 'lib']) mkdirSync(join(home, folder), { recursive: true });
  for (const file of ['bin/java', 'lib/modules', 'lib/tzdb.dat'])
    writeFileSync(join(home, file), '');
  writeFileSync(join(home, 'release'), `IMPLEMENTOR="x"\r\nJAVA_VERSION="${version}"\r\n`);
  return home;
}
const [seventeen, newer, older] = [
  ['a', '17.0.2'],
  ['b', '21.0.1'],
  ['c', '1.8.0_402'],
].map(([name, version]) => makeJdk(name, version));
const nowhereElse = { installFolders: [] };

test('JAVA_HOME decides, even when it is wrong', () => {
  expect(findJdk({ JAVA_HOME: seventeen })).toEqual({ home: seventeen, version: '17.0.2' });
  expect(() => findJdk({ JAVA_HOME: newer })).toThrow('which is JDK 21 (21.0.1)');
  expect(() => findJdk({ JAVA_HOME: older })).toThrow('which is JDK 8');
  expect(() => findJdk({ JAVA_HOME: root })).toThrow('is not a JDK');
  expect(() => findJdk({ JAVA_HOME: join(root, 'none') })).toThrow('does not exist');
  const forTests = { alsoNeeds: ['bin/javac'] };
  expect(() => findJdk({ JAVA_HOME: seventeen }, forTests)).toThrow('lacks bin/javac');
});

test('a link on PATH is followed, and another release there is passed over', () => {
  symlinkSync(join(seventeen, 'bin/java'), join(root, 'java'));
  expect(findJdk({ PATH: `${newer}/bin:${root}` }, nowhereElse).home).toBe(seventeen);
});

test('the install folders come last', () => {
  expect(findJdk({}, { installFolders: [root] }).home).toBe(seventeen);
});

test('with none, the error says what was found and how to install one', () => {
  const search = () => findJdk({ PATH: `${newer}/bin` }, nowhereElse);
  expect(search).toThrow(`${newer} is JDK 21`);
  expect(search).toThrow('apt-get install openjdk-17-jdk-headless');
});
