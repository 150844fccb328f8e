// Rewrites the list of classes that the start-up snapshot preloads: those of java.base that
// several of our programs and applications need. Run it with `JAVA_HOME` set to each JDK, the oldest
// first: a release lists only what the earlier ones do not.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileAll, jdkTool, release, root, sourcesIn } from './support/programs.js';

/** Every class costs every run some microseconds, so it has to be of use to many. */
const WEIGHTS = { programs: 1, apps: 2, 'scripts/class-list': 4 };
const THRESHOLD = 4;

const scores = new Map();
for (const [folder, weight] of Object.entries(WEIGHTS)) {
  const sources = sourcesIn(folder);
  for (const { args } of sources.length > 0 ? compileAll(sources) : []) {
    const options = {
      encoding: 'utf8',
      maxBuffer: Infinity,
      timeout: 120_000,
      killSignal: 'SIGKILL',
    };
    // Without its archive `java` loads what zerospot does, and is done sooner.
    const flags = ['-Xshare:off', '-XX:TieredStopAtLevel=1', '-verbose:class'];
    const { stdout } = spawnSync(jdkTool('java'), [...flags, ...args], options);
    for (const [, name] of stdout.matchAll(/\[class,load\] (\S+) source: jrt:\/java\.base$/gm)) {
      scores.set(name, (scores.get(name) ?? 0) + weight);
    }
  }
}

const path = join(root, 'packages/natives/src/boot/preloaded-classes.json');
const byRelease = JSON.parse(readFileSync(path, 'utf8'));
for (const [, lists] of Object.entries(byRelease).filter(([since]) => since < release)) {
  for (const [packageName, names] of Object.entries(lists)) {
    for (const name of names.split(' '))
      scores.delete(`${packageName.replaceAll('/', '.')}.${name}`);
  }
}

const packages = new Map();
for (const name of [...scores.keys()].filter((each) => scores.get(each) >= THRESHOLD).sort()) {
  const split = name.lastIndexOf('.');
  const packageName = name.slice(0, split).replaceAll('.', '/');
  packages.set(packageName, [...(packages.get(packageName) ?? []), name.slice(split + 1)]);
}
byRelease[release] = Object.fromEntries(
  [...packages].map(([name, classes]) => [name, classes.join(' ')]),
);
writeFileSync(path, `${JSON.stringify(byRelease, undefined, 2)}\n`);
console.log(`${[...packages.values()].flat().length} classes in ${path}`);
