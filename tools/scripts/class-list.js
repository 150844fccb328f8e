// Rewrites the list of classes that the start-up snapshot preloads: those of java.base that
// several of our programs and applications need. Build first.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile, root, sourcesIn, zerospot } from './support/programs.js';

/** Every class costs every run some microseconds, so it has to be of use to many. */
const WEIGHTS = { programs: 1, apps: 2 };
const THRESHOLD = 4;

const scores = new Map();
for (const [folder, weight] of Object.entries(WEIGHTS)) {
  for (const { args } of sourcesIn(folder).map(compile)) {
    const [node, ...launcher] = zerospot;
    const options = {
      encoding: 'utf8',
      maxBuffer: Infinity,
      timeout: 120_000,
      killSignal: 'SIGKILL',
    };
    const { stdout } = spawnSync(node, [...launcher, '-verbose:class', ...args], options);
    for (const [, name] of stdout.matchAll(/\[class,load\] (\S+) source: jrt:\/java\.base$/gm)) {
      scores.set(name, (scores.get(name) ?? 0) + weight);
    }
  }
}

const packages = new Map();
for (const name of [...scores.keys()].filter((each) => scores.get(each) >= THRESHOLD).sort()) {
  const split = name.lastIndexOf('.');
  const packageName = name.slice(0, split).replaceAll('.', '/');
  packages.set(packageName, [...(packages.get(packageName) ?? []), name.slice(split + 1)]);
}
const lists = Object.fromEntries([...packages].map(([name, classes]) => [name, classes.join(' ')]));
const path = join(root, 'packages/natives/src/boot/preloaded-classes.json');
writeFileSync(path, `${JSON.stringify(lists, undefined, 2)}\n`);
console.log(`${[...packages.values()].flat().length} classes in ${path}`);
