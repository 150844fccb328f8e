// Runs the benchmarks and applications on both interpreters beside `java -Xint` and `java -zero`,
// in turn in one run, checks their output, and writes the table and chart of docs/performance.md.
//
//   npm run bench -- [--runs 3] [--work 2] [--only Fib,JavacApp]
//
// With --only it prints the figures and leaves the docs alone. It needs GNU time, a JDK 17 with the
// Zero port (Debian: time, openjdk-17-jre-zero), and the later JDKs, which it offers to install.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { writeReport } from './bench/report.js';
import { provideEachJdk } from './setup/jdk.js';
import { compile, jdkTool, scratch, sourcesIn, zerospot } from './support/programs.js';

const { values: options } = parseArgs({
  options: {
    runs: { type: 'string', default: '3' },
    work: { type: 'string', default: '2' },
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

// Node reads these certificates before it runs anything, which would flatter the ratios to it.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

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
function measure(commands, runs) {
  const names = Object.keys(commands);
  const rounds = Array.from({ length: runs }, () => names.map((name) => run(commands[name])));
  // What a program prints may depend on the release, as with javac.
  const expected = (name) => rounds[0][names.indexOf(`xint${name.replace(/\D/g, '')}`)].stdout;
  const entries = names.map((name, index) => {
    const results = rounds.map((round) => round[index]);
    if (name !== 'node' && results.some(({ stdout }) => stdout !== expected(name))) {
      fail(`${commands[name].join(' ')}\nprinted other than java -Xint did`);
    }
    const of = (key) => median(results.map((result) => result[key]));
    return [name, { seconds: of('seconds'), mebibytes: of('mebibytes') }];
  });
  return Object.fromEntries(entries);
}

const commandsFor = (args) =>
  Object.fromEntries(Object.entries(launchers).map(([name, start]) => [name, [...start, ...args]]));

function whole({ args }) {
  return measure(commandsFor(args), Number(options.runs));
}

function netOfStartUp({ args }) {
  const [full, idle] = [options.work, '0'].map((work) => whole({ args: [...args, work] }));
  for (const name of Object.keys(full)) full[name].seconds -= idle[name].seconds;
  return full;
}

function measureFolder(folder, method) {
  const isWanted = (name) => options.only?.split(',').includes(name) ?? name !== 'Parallel';
  const files = sourcesIn(folder).filter((file) => isWanted(basename(file, '.java')));
  return files.map(compile).map((program) => {
    const figures = method(program);
    const times = Object.entries(figures).map(
      ([name, { seconds }]) => `${name} ${seconds.toFixed(2)} s`,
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
  ...commandsFor(compile(helloFile).args),
  node: [process.execPath, '-e', '0'],
};
// The first runs fill the start-up cache.
measure(helloCommands, 2);

const hello = measure(helloCommands, 21);
console.log(
  Object.entries(hello)
    .map(([name, { seconds }]) => `Hello ${name} ${seconds.toFixed(3)} s`)
    .join(', '),
);
const benchmarks = measureFolder('bench', netOfStartUp);
const applications = measureFolder('apps', whole);
const releases = later.map(([release]) => release);
if (!options.only) await writeReport({ hello, benchmarks, applications, releases, options });
