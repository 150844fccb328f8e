// Measures how many machine instructions the simulator runs in a second, and prints the table of
// docs/platforms.md. The start of each benchmark runs twice: once to be counted, and once to be timed.
//
//   npm run build && node tools/scripts/simulator-speed.js
import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileAll, sourcesIn, zerospot } from './support/programs.js';

const BENCHMARKS = ['Dispatch', 'Fib', 'LongHash', 'NBody', 'Sieve', 'Streams'];
const backend = fileURLToPath(new URL('simulator-speed/backend.js', import.meta.url));

function measure(quantity, args) {
  const [node, launcher] = zerospot;
  const env = { ...process.env, QUANTITY: quantity };
  return Number(
    execFileSync(node, [launcher, '-Xint', `--backend=${backend}`, ...args, '1000'], { env }),
  );
}

const sources = sourcesIn('bench').filter((file) => BENCHMARKS.includes(basename(file, '.java')));
const rates = compileAll(sources).map(({ args }) =>
  Math.round(measure('instructions', args) / measure('seconds', args) / 1e6),
);
for (const cells of [BENCHMARKS, BENCHMARKS.map(() => '--:'), rates]) {
  console.log(`| ${cells.join(' | ')} |`);
}
