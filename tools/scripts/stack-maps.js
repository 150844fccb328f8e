// node tools/scripts/stack-maps.js [--jdk=HOME] [--asm=JAR] [--runs=N]
//
// Drops and recomputes the stack maps of every class of a JDK's java.base, and has both our verifier
// and that JDK's `java -Xverify:all` check them. Then times the computation beside ASM's on that `java`.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { readClasses } from './mutants/corpus.js';
import {
  recompute,
  refusalsHere,
  strippedBase,
  verifyOnJava,
  writeClasses,
} from './stack-maps/recompute.js';
import { root, scratch } from './support/programs.js';

const ROUNDS = 6;

const { jdk, asm, runs, timed } = parseArgs({
  options: {
    jdk: { type: 'string', default: process.env.JAVA_HOME ?? '' },
    asm: { type: 'string', default: '/usr/share/java/asm.jar' },
    runs: { type: 'string', default: '3' },
    timed: { type: 'string' },
  },
}).values;
const java = join(jdk, 'bin/java');
const output = (command, ...args) => execFileSync(command, args, { encoding: 'utf8' });
const compile = (name) =>
  output(
    join(jdk, 'bin/javac'),
    '-cp',
    asm,
    '-d',
    scratch,
    join(root, `tools/scripts/stack-maps/${name}.java`),
  );

function prove(stripped) {
  const classes = recompute(stripped);
  const here = refusalsHere(classes);
  compile('LinkAll');
  const { linked, refusals } = verifyOnJava(
    java,
    scratch,
    writeClasses(join(scratch, 'computed'), classes),
  );
  for (const line of [...here, ...refusals]) console.log(line);
  console.log(
    `Of ${classes.size} classes, ${classes.size - here.length} verify here and ${linked} on java -Xverify:all.`,
  );
  if (here.length > 0 || linked < classes.size) process.exitCode = 1;
}

/** Each run is a new process that has the class files in memory. The two take turns. */
function benchmark(stripped) {
  const directory = writeClasses(join(scratch, 'stripped'), stripped);
  compile('AsmFrames');
  const commands = {
    zerospot: [process.execPath, fileURLToPath(import.meta.url), `--timed=${directory}`],
    ASM: [java, '-cp', [scratch, asm].join(delimiter), 'AsmFrames', directory, String(ROUNDS)],
  };
  const times = { zerospot: [], ASM: [] };
  for (let run = 0; run < Number(runs); run++) {
    for (const [name, command] of Object.entries(commands))
      times[name].push(
        output(...command)
          .trim()
          .split('\n')
          .map(Number),
      );
  }
  const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  for (const [label, pick] of [
    ['First round', (rounds) => rounds[0]],
    [`Best of ${ROUNDS} rounds`, (rounds) => Math.min(...rounds)],
  ]) {
    const [ours, theirs] = Object.values(times).map((all) => median(all.map(pick)));
    console.log(
      `${label}: ${ours.toFixed(0)} ms, ASM ${theirs.toFixed(0)} ms, ratio ${(ours / theirs).toFixed(2)}`,
    );
  }
}

function timeRounds(directory) {
  const classes = readClasses(directory);
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    recompute(classes);
    console.log(performance.now() - start);
  }
}

if (timed !== undefined) {
  timeRounds(timed);
} else if (!existsSync(join(jdk, 'bin/javac')) || (Number(runs) > 0 && !existsSync(asm))) {
  console.error(
    'Name a JDK with --jdk or JAVA_HOME, and ASM with --asm (Debian: libasm-java). --runs=0 needs no ASM.',
  );
  process.exitCode = 2;
} else {
  const stripped = strippedBase(jdk);
  prove(stripped);
  if (Number(runs) > 0) benchmark(stripped);
}
