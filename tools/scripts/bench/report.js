import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { jdkTool, root } from '../support/programs.js';
import { chart } from './chart.js';

const PAIRS = [
  ['template', 'xint'],
  ['switch', 'zero'],
];

const ratiosOf = (row) => PAIRS.map(([ours, peer]) => row[ours].seconds / row[peer].seconds);
const times = (ratio) => `${ratio.toFixed(2)}×`;
const timeAndMemory = ({ seconds, mebibytes }) =>
  `${seconds.toFixed(2)} s, ${mebibytes.toFixed(0)} MiB`;
const line = (cells) => `| ${cells.join(' | ')} |`;

function geometricMeans(rows, ratios = ratiosOf) {
  const logs = rows.map((row) => ratios(row).map(Math.log));
  return logs[0].map((_, at) =>
    Math.exp(logs.reduce((sum, each) => sum + each[at], 0) / rows.length),
  );
}

function table(title, rows) {
  const cells = (row) =>
    PAIRS.flatMap(([name, peer], at) => [
      timeAndMemory(row[name]),
      `${row[peer].seconds.toFixed(2)} s`,
      times(ratiosOf(row)[at]),
    ]);
  return [
    line([title, '`-template`', '`java -Xint`', 'ratio', '`-zero`', '`java -zero`', 'ratio']),
    line(['---', ...Array(6).fill('--:')]),
    ...rows.map((row) => line([row.name, ...cells(row)])),
    line([
      'geometric mean',
      ...geometricMeans(rows).flatMap((mean) => ['', '', `**${times(mean)}**`]),
    ]),
  ].join('\n');
}

/** Each of `ours` beside `java` with its compilers. */
function sharkTable(title, rows, ours, more = {}) {
  const ratios = (row) => [
    ...Object.keys(ours).map((name) => row[name].seconds / row.java.seconds),
    ...Object.keys(more).map((name) => row.mixed.seconds / row[name].seconds),
  ];
  const cells = (row) => Object.keys(ours).map((name) => timeAndMemory(row[name]));
  const titles = [
    '`java`',
    ...Object.values(ours),
    ...Object.values(ours).map((label) => `${label} ÷ \`java\``),
    ...Object.values(more),
  ];
  const means = geometricMeans(rows, ratios).map((mean) => `**${times(mean)}**`);
  return [
    line([title, ...titles]),
    line(['---', ...titles.map(() => '--:')]),
    ...rows.map((row) =>
      line([row.name, timeAndMemory(row.java), ...cells(row), ...ratios(row).map(times)]),
    ),
    line(['geometric mean', ...Array(titles.length - means.length).fill(''), ...means]),
  ].join('\n');
}

function headline({ hello, benchmarks, applications, longRuns }) {
  const shark = (rows) =>
    times(geometricMeans(rows, (row) => [row.mixed.seconds / row.java.seconds])[0]);
  const all = ['mixed', ...PAIRS.map(([name]) => name)];
  const start = ({ seconds }) =>
    `${(1000 * seconds).toFixed(0)} ms, ${(seconds / hello.node.seconds).toFixed(1)}× \`node -e 0\``;
  return [
    line([
      '',
      'With Shark, against `java`',
      '`-template`, against `java -Xint`',
      '`-zero`, against `java -zero`',
    ]),
    line(['---', '--:', '--:', '--:']),
    line([
      'Benchmarks, time net of start-up',
      shark(benchmarks),
      ...geometricMeans(benchmarks).map(times),
    ]),
    line(['Long runs of javac, Rhino and H2', shark(longRuns), '', '']),
    line([
      'Short applications, whole process',
      shark(applications),
      ...geometricMeans(applications).map(times),
    ]),
    line(['Hello World', ...all.map((name) => start(hello[name]))]),
    line([
      'Hello World, peak memory',
      ...all.map((name) => `${hello[name].mebibytes.toFixed(0)} MiB`),
    ]),
  ].join('\n');
}

/** The applications in the cases that the headline leaves out. */
function shortRunsTable({ applications }) {
  const pairs = [['mixed', 'java'], ...PAIRS];
  const means = (oursOf, peerOf) =>
    geometricMeans(applications, (row) =>
      pairs.map(([ours, peer]) => oursOf(row)[ours].seconds / peerOf(row)[peer].seconds),
    ).map(times);
  const oneCore = ({ variants }) => variants.oneCore;
  return [
    line([
      'Applications',
      'no flag ÷ `java`',
      '`-template` ÷ `java -Xint`',
      '`-zero` ÷ `java -zero`',
    ]),
    line(['---', '--:', '--:', '--:']),
    line(['Both sides on one core', ...means(oneCore, oneCore)]),
    line([
      "A program's first run",
      ...means(
        ({ variants }) => variants.firstRun,
        (row) => row,
      ),
    ]),
  ].join('\n');
}

/** The template interpreter on the later releases, against itself on the first and against `java`. */
function releasesTable({ hello, benchmarks, applications, releases }) {
  const ratios = (row) =>
    releases.flatMap((release) =>
      ['template', `xint${release}`].map(
        (other) => row[`template${release}`].seconds / row[other].seconds,
      ),
    );
  const titles = releases.flatMap((release) => [
    `JDK ${release}, against 17`,
    `against its \`java -Xint\``,
  ]);
  return [
    line(['`-template` on', ...titles]),
    line(['---', ...titles.map(() => '--:')]),
    line(['Benchmarks', ...geometricMeans(benchmarks, ratios).map(times)]),
    line(['Applications', ...geometricMeans(applications, ratios).map(times)]),
    line(['Hello World', ...ratios(hello).map(times)]),
  ].join('\n');
}

function machine({ runs }) {
  const [jdk] = spawnSync(jdkTool('java'), ['--version'], { encoding: 'utf8' }).stdout.split('\n');
  const cores = `${availableParallelism()} cores of an ${cpus()[0].model.replace(/\((R|TM)\)/g, '')}`;
  return `Medians of ${runs} runs, on ${cores}, with Node ${process.versions.node} and ${jdk}.`;
}

async function replaceFigures(name, figures) {
  const path = join(root, name);
  const text = readFileSync(path, 'utf8').replace(
    /(<!-- npm run bench -->\n).*?(<!-- end -->)/s,
    (_, start, end) => `${start}\n${figures}\n\n${end}`,
  );
  writeFileSync(path, await format(text, { ...(await resolveConfig(path)), filepath: path }));
}

export async function writeReport(results) {
  const { benchmarks, applications, longRuns, options } = results;
  const rows = [...benchmarks, ...applications].map((row) => ({ ...row, ratios: ratiosOf(row) }));
  writeFileSync(join(root, 'docs/performance.svg'), chart(rows));
  const parts = [
    headline(results),
    machine(options),
    '## With Shark',
    sharkTable('Benchmark', benchmarks, { mixed: 'no flag', portable: '`-zero -shark`' }),
    sharkTable('Long run', longRuns, { mixed: 'no flag' }),
    sharkTable(
      'Application',
      applications,
      { mixed: 'no flag' },
      { template: 'no flag ÷ `-template`' },
    ),
    '## The interpreters alone',
    '![The ratios of the tables below, as bars](performance.svg)',
    table('Benchmark', benchmarks),
    table('Application', applications),
    '## First runs, one core and later JDKs',
    shortRunsTable(results),
    releasesTable(results),
  ];
  await replaceFigures('docs/performance.md', parts.join('\n\n'));
  await replaceFigures('README.md', headline(results));
  console.log(`\n${headline(results)}\n\n${shortRunsTable(results)}\n\n${releasesTable(results)}`);
}
