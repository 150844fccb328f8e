// Measures what each of the interpreters' techniques is worth, by turning it off, and prints the
// table of docs/comparing.md. It needs GNU time.
//
//   node tools/scripts/techniques.js [RUNS]
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { compile, sourcesIn, zerospot } from './support/programs.js';

const runs = Number(process.argv[2] ?? 3);
const EXPERIMENTS = [
  ['-template', '-XX:-UseTosCaching'],
  ['-template', '-XX:-RewriteFrequentPairs'],
  ['-template', '-XX:-RewriteFrequentPairs', '-XX:-UseTosCaching'],
  ['-template', '-XX:-RewriteBytecodes'],
  ['-zero', '-XX:-RewriteFrequentPairs'],
  ['-zero', '-XX:-RewriteBytecodes'],
];
const BENCHMARKS = ['Dispatch', 'Fib', 'NBody', 'Sieve', 'Streams'];

/** The least processor time of some runs, in seconds. */
function seconds(args) {
  const times = Array.from({ length: runs }, () => {
    const command = ['-f', '%U %S', ...zerospot, ...args];
    const { status, stderr, error } = spawnSync('time', command, { encoding: 'utf8' });
    if (status !== 0) throw error ?? new Error(`${args.join(' ')} failed:\n${stderr}`);
    const [user, system] = stderr.trim().split(/\s+/).slice(-2);
    return Number(user) + Number(system);
  });
  return Math.min(...times);
}

const programs = sourcesIn('bench')
  .filter((file) => BENCHMARKS.includes(basename(file, '.java')))
  .map(compile);

/** Each benchmark's time, less that of a run with no work. */
const measure = (options) =>
  programs.map(
    ({ args }) => seconds([...options, ...args, '2']) - seconds([...options, ...args, '0']),
  );

const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
row(['Options', ...BENCHMARKS, 'Geometric mean']);
row(Array(BENCHMARKS.length + 2).fill('---'));
const plain = {};
for (const options of EXPERIMENTS) {
  const usual = (plain[options[0]] ??= measure([options[0]]));
  const ratios = measure(options).map((time, index) => time / usual[index]);
  const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
  row([`\`${options.join(' ')}\``, ...[...ratios, mean].map((ratio) => `${ratio.toFixed(1)}x`)]);
}
