// Holds the verifier against a JVM, on one-bit mutants of class files. Run `npm run build` first.
//
//   node tools/scripts/mutants.js [--count 10000] [--seed 17] [--jdk HOME] [--classes DIRECTORY]
//                                 [-- LAUNCHER OPTIONS…]
//
// The originals are the classes of tools/programs or of --classes, and assembled ones with
// subroutines. The JVM is the JDK's own unless a launcher is given: `-- node_modules/.bin/zerospot`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { JImage } from '@zerospot/classpath';
import { compare } from './mutants/compare.js';
import { mutate, originalsFrom, readClasses } from './mutants/corpus.js';
import { askJvm } from './mutants/verdicts.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '10000' },
    seed: { type: 'string', default: '17' },
    jdk: { type: 'string', default: process.env.JAVA_HOME ?? '' },
    classes: { type: 'string' },
  },
});
if (!values.jdk) {
  console.error('Name a JDK with --jdk or JAVA_HOME.');
  process.exit(2);
}

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'zerospot-mutants-'));

function compile(name, sources) {
  const directory = join(scratch, name);
  const options = ['-g', '-encoding', 'UTF-8', '-XDstringConcat=inline', '-d', directory];
  execFileSync(join(values.jdk, 'bin/javac'), [...options, ...sources], { stdio: 'pipe' });
  return directory;
}

try {
  const programs = readdirSync(here('../programs'))
    .filter((name) => name.endsWith('.java'))
    .map((name) => here(`../programs/${name}`));
  const library = readClasses(values.classes ?? compile('programs', programs));
  const driver = compile('driver', [here('mutants/LinkClasses.java')]);
  const mutants = mutate(originalsFrom(library), Number(values.count), Number(values.seed));

  const [launcher = join(values.jdk, 'bin/java'), ...options] = positionals;
  const command = [launcher.includes('/') ? resolve(launcher) : launcher, ...options];
  const files = mutants.map(({ bytes }) => bytes);
  const answers = askJvm(command, driver, library, files);
  const image = JImage.open(join(values.jdk, 'lib/modules'));
  const { counts, disagreements } = compare(image, library, mutants, answers);

  for (const disagreement of disagreements) console.log(disagreement);
  console.log(`${mutants.length} mutants, ${disagreements.length} disagreements. The JVM said:`);
  console.log(counts);
  process.exitCode = disagreements.length === 0 ? 0 : 1;
} finally {
  rmSync(scratch, { recursive: true });
}
