import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { jdkLibraries } from '@zerospot/natives';
import { findJdk, installedJdks, JDK_RELEASES } from '../src/jdk.js';
import { adviceOnVersions } from '../src/version-advice.js';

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
const [seventeen, newer, older, latestUpdate, earlyUpdate] = [
  ['a', '17.0.2'],
  ['b', '22.0.1'],
  ['c', '1.8.0_402'],
  ['d', '21.0.10'],
  ['e/lib/jvm', '21.0.9'],
].map(([name, version]) => makeJdk(name, version));
const nowhereElse = { installFolders: [] };

test('JAVA_HOME decides, even when it is wrong', () => {
  expect(findJdk({ JAVA_HOME: seventeen })).toEqual({ home: seventeen, version: '17.0.2' });
  expect(() => findJdk({ JAVA_HOME: newer })).toThrow('which is JDK 22 (22.0.1)');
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

const here = { installFolders: [root] };

test('the install folders come last, and there the newest wins', () => {
  expect(findJdk({ PATH: `${seventeen}/bin` }, here).home).toBe(seventeen);
  expect(findJdk({}, here).home).toBe(latestUpdate);
  const homes = installedJdks({ PATH: `${seventeen}/bin` }, here).map(({ home }) => home);
  expect(homes).toEqual([latestUpdate, earlyUpdate, seventeen]);
});

test('a JAVA_HOME of another release is refused with those that would do', () => {
  expect(() => findJdk({ JAVA_HOME: newer }, here)).toThrow(`  ${latestUpdate} (JDK 21.0.10)`);
});

test('each release that is accepted has a library', () => {
  expect([...jdkLibraries.keys()]).toEqual(JDK_RELEASES);
});

test.each([
  [65, 0, /^App needs JDK 21 or later.* JDK 17 .*Set JAVA_HOME to:\n.*21.0.10\)\n.*21.0.9\)$/],
  [66, 0, /needs JDK 22 or later[^]*openjdk=25/],
  [65, 0xffff, /preview features of JDK 21[^]*21.0.10/],
  [64, 0xffff, /preview features of JDK 20.*runs only on JDK 17, 21, 25/],
  [70, 0, /needs JDK 26 or later.*runs only on JDK 17, 21, 25/],
  [61, 0xffff, /^$/],
])('a class of version %i.%i that JDK 17 refuses gets advice', (major, minor, advice) => {
  const header = Uint8Array.of(0, 0, 0, 0, minor >> 8, minor, 0, major);
  const vm = {
    library: jdkLibraries.get(17),
    options: { javaHome: seventeen },
    unsupportedClass: { name: 'App', header },
  };
  expect(adviceOnVersions(vm as never, {}, here) ?? '').toMatch(advice);
});

test('with none, the error says what was found and how to install one', () => {
  const search = () => findJdk({ PATH: `${newer}/bin` }, nowhereElse);
  expect(search).toThrow(`${newer} is JDK 22`);
  expect(search).toThrow('apt-get install openjdk-17-jdk-headless');
});
