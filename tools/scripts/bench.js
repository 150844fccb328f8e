// Runs the benchmarks and applications on both interpreters beside `java -Xint` and `java -zero`,
// and with Shark beside `java`, in turn in one run. It checks their output, and writes the tables and
// chart of docs/performance.md.
//
//   npm run bench -- [--runs 3] [--work 1] [--only Fib,JavacApp]
//
// With --only it prints the figures and leaves the docs alone. It needs GNU time, taskset, a JDK 17 with the
// Zero port (Debian: time, openjdk-17-jre-zero), and the later JDKs, which it offers to install.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { writeReport } from './bench/report.js';
import { provideEachJdk } from './setup/jdk.js';
import { compile, jdkTool, scratch, sourcesIn, zerospot } from './support/programs.js';

const { values: options } = parseArgs({
  options: {
    runs: { type: 'string', default: '3' },
    work: { type: 'string', default: '1' },
    only: { type: 'string' },
  },
});

/** The template interpreter and `java -Xint` also run on each later release. */
const later = [...(await provideEachJdk())].slice(1);

const launchers = {
  template: [...zerospot, '-template'],
  xint: [jdkTool('java'), '-Xint'],
  switch: [...zerospot, '-zero'],
  zero: [jdkTool('java'), '-zero'],
  ...Object.fromEntries(
    later.flatMap(([release, home]) => [
      [`template${release}`, ['env', `JAVA_HOME=${home}`, ...zerospot, '-template']],
      [`xint${release}`, [join(home, 'bin/java'), '-Xint']],
    ]),
  ),
};

/** Compiled code needs more work than an interpreter, to be timed. */
const compiling = {
  mixed: zerospot,
  portable: [...zerospot, '-zero', '-shark'],
  java: [jdkTool('java')],
};
const COMPILED_WORK = 20;
const LONG_WORK = 10;

// Node reads these certificates before it runs anything, which would flatter the ratios to it.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, XDG_CACHE_HOME: scratch };

function fail(message) {
  console.error(message);
  process.exit(1);
}

function run(command) {
  const usage = join(scratch, 'usage');
  const start = performance.now();
  const { error, status, stdout, stderr } = spawnSync(
    'time',
    ['-q', '-f', '%M', '-o', usage, 'timeout', '-s', 'KILL', '600', ...command],
    { env, encoding: 'utf8', input: '', maxBuffer: Infinity },
  );
  const seconds = (performance.now() - start) / 1000;
  if (error) fail(`Cannot run GNU time: ${error.message}`);
  if (status !== 0) fail(`${command.join(' ')}\nended with status ${status}:\n${stderr}`);
  return { stdout, seconds, mebibytes: Number(readFileSync(usage, 'utf8')) / 1024 };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median time and memory of each command. All but `node` must print the same. */
function measure(commands, runs, beforeEach = () => {}) {
  const names = Object.keys(commands);
  const releaseIn = (name) => name.replace(/\D/g, '');
  // Of the later releases only means are shown, so a long program runs on them once.
  const isRun = (name, round) => round === 0 || !releaseIn(name) || runs > Number(options.runs);
  const rounds = Array.from({ length: runs }, (_, round) =>
    names.map((name) => isRun(name, round) && (beforeEach(), run(commands[name]))),
  );
  // What a program prints may depend on the release, as with javac.
  const expected = (name) =>
    rounds[0][
      names.findIndex(
        (each) => each === `xint${releaseIn(name)}` || (each === 'java' && !releaseIn(name)),
      )
    ].stdout;
  const entries = names.map((name, index) => {
    const results = rounds.map((round) => round[index]).filter(Boolean);
    if (name !== 'node' && results.some(({ stdout }) => stdout !== expected(name))) {
      fail(`${commands[name].join(' ')}\nprinted other than java did`);
    }
    const of = (key) => median(results.map((result) => result[key]));
    return [name, { seconds: of('seconds'), mebibytes: of('mebibytes') }];
  });
  return Object.fromEntries(entries);
}

const commandsFor = (starts, args) =>
  Object.fromEntries(Object.entries(starts).map(([name, start]) => [name, [...start, ...args]]));

function netOfStartUp(starts, args, work) {
  const [full, idle] = [work, 0].map((amount) =>
    measure(commandsFor(starts, [...args, String(amount)]), Number(options.runs)),
  );
  for (const name of Object.keys(full)) full[name].seconds -= idle[name].seconds;
  return full;
}

const benchmark = ({ args }) => ({
  ...netOfStartUp(launchers, args, options.work),
  ...netOfStartUp(compiling, args, COMPILED_WORK),
});

const { mixed, java } = compiling;

/** Removes the archives and the remembered checks. The snapshot and V8's bytecode stay. */
function forgetPrograms() {
  const cache = join(scratch, 'zerospot');
  for (const name of readdirSync(cache).filter((each) => /[=+]/.test(each)))
    rmSync(join(cache, name));
}

function application({ args }) {
  const runs = Number(options.runs);
  const all = commandsFor({ ...launchers, mixed, java }, args);
  const only = (isWanted, prefix = []) =>
    Object.fromEntries(
      Object.entries(all).flatMap(([name, words]) =>
        isWanted(name) ? [[name, [...prefix, ...words]]] : [],
      ),
    );
  const firstRun = measure(
    only((name) => /^(template|switch|mixed|java)$/.test(name)),
    runs,
    forgetPrograms,
  );
  // The first of these makes the archive, and each may add to V8's bytecode.
  for (const words of Object.values(only((name) => !/xint|zero|java/.test(name))))
    [words, words].forEach(run);
  const oneCore = measure(
    only((name) => !/\d/.test(name), ['taskset', '1']),
    runs,
  );
  return { ...measure(all, runs), variants: { firstRun, oneCore } };
}

const longRun = ({ args }) =>
  measure(commandsFor({ mixed, java }, [...args, String(LONG_WORK)]), 1);

function measureFolder(folder, method) {
  const isWanted = (name) => options.only?.split(',').includes(name) ?? name !== 'Parallel';
  const files = sourcesIn(folder).filter((file) => isWanted(basename(file, '.java')));
  return files.map(compile).map((program) => {
    const figures = method(program);
    const times = Object.entries(figures).flatMap(([name, { seconds }]) =>
      seconds === undefined ? [] : `${name} ${seconds.toFixed(2)} s`,
    );
    console.log(`${program.name}: ${times.join(', ')}`);
    return { name: program.name, ...figures };
  });
}

const helloFile = join(scratch, 'Hello.java');
writeFileSync(
  helloFile,
  'class Hello { public static void main(String[] args) { System.out.println("Hello"); } }',
);
const helloCommands = {
  ...commandsFor({ ...launchers, mixed }, compile(helloFile).args),
  node: [process.execPath, '-e', '0'],
};
// The first runs fill the start-up cache.
measure(helloCommands, 3);

const hello = measure(helloCommands, 21);
console.log(
  Object.entries(hello)
    .map(([name, { seconds }]) => `Hello ${name} ${seconds.toFixed(3)} s`)
    .join(', '),
);
const benchmarks = measureFolder('bench', benchmark);
const applications = measureFolder('apps', application);
const longRuns = measureFolder('long-runs', longRun);
const releases = later.map(([release]) => release);
if (!options.only)
  await writeReport({ hello, benchmarks, applications, longRuns, releases, options });
