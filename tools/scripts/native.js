// Measures what docs/c-code.md states: the cost of JNI, beside `java -Xint` in the same run. It needs
// gcc, and Debian's libxerial-sqlite-jdbc-java.
//
//   node tools/scripts/native.js [OPTION...]      Each option, such as -zero, is one more column.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { compile, jdkTool, root, scratch, zerospot } from './support/programs.js';

const RUNS = 3;
const folder = join(root, 'tools/native/bench');
const settings = spawnSync(jdkTool('java'), ['-XshowSettings:properties', '-version']).stderr;
const include = join(/java\.home = (.*)/.exec(settings)[1], 'include');
const library = ['-shared', '-fPIC', '-o', join(scratch, 'libcosts.so')];
execFileSync('gcc', ['-O2', `-I${include}`, `-I${include}/linux`, ...library, `${folder}/costs.c`]);

const programs = [
  [`-Djava.library.path=${scratch}`, ...compile(join(folder, 'CallCosts.java')).args],
  compile(join(folder, 'SqliteInserts.java')).args,
];
const commands = {
  'java -Xint': [jdkTool('java'), '-Xint'],
  zerospot,
  ...Object.fromEntries(process.argv.slice(2).map((option) => [option, [...zerospot, option]])),
};

/** The least figure of all runs, by its label and then by the command. */
const best = {};
for (let run = 0; run < RUNS; run++) {
  for (const [name, [command, ...words]] of Object.entries(commands)) {
    for (const args of programs) {
      const limits = { encoding: 'utf8', timeout: 600_000, killSignal: 'SIGKILL' };
      const output = execFileSync(command, [...words, ...args], limits);
      for (const [, label, figure] of output.matchAll(/^(.+): (\d+)$/gm))
        (best[label] ??= {})[name] = Math.min(best[label][name] ?? Infinity, figure);
    }
  }
}
console.table(best);
