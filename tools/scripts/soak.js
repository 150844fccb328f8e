// The long forms of the tests of OS threads. Run `npm run build` first; `javac` must be on PATH.
//
//   node tools/scripts/soak.js [--rounds 5000000] [--seconds 300] [-- LAUNCHER OPTIONS…]
//
// It runs each litmus test for so many rounds, and then the soak, during which it reads the resident
// memory from /proc. A count of 0 leaves that part out.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '5000000' },
    seconds: { type: 'string', default: '300' },
  },
});

const CONTROL = 'PlainFields';
const TESTS = `VolatileFields Fences MessagePassing LostUpdates RacyPublication RacyArraycopy ${CONTROL}`;
/** Memory is flat if the second half of the soak adds less than this share. */
const TOLERATED_GROWTH = 0.1;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const classes = mkdtempSync(join(tmpdir(), 'zerospot-soak-'));

function fail(message) {
  console.error(`FAILED: ${message}`);
  process.exitCode = 1;
}

async function launch(args, onLine) {
  const launcher = here('../../packages/zerospot/bin/zerospot.js');
  const child = spawn(process.execPath, [launcher, '-cp', classes, ...positionals, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  createInterface(child.stdout).on('line', (line) => onLine(line, child.pid));
  const [status, signal] = await once(child, 'close');
  if (status !== 0) fail(`${args.join(' ')} ended with ${signal ?? status}`);
}

function litmus() {
  const args = ['-XX:+UseOSThreadsALot', 'Litmus', values.rounds, ...TESTS.split(' ')];
  return launch(args, (line) => {
    console.log(line);
    if (line.endsWith(' forbidden=0') === line.startsWith(CONTROL)) fail(line);
  });
}

function residentMebibytes(pid) {
  try {
    return /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] >> 10;
  } catch {
    return 0; // The process has ended since it wrote the line.
  }
}

async function soak() {
  const resident = [];
  await launch(['Soak', values.seconds], (line, pid) => {
    if (line.endsWith(' is right')) resident.push(residentMebibytes(pid));
    else console.log(line);
  });
  const peakBy = (share) => Math.max(...resident.slice(0, Math.ceil(resident.length * share)));
  const peaks = [0.25, 0.5, 0.75, 1].map(peakBy);
  console.log(`Soak rounds=${resident.length}, peak MiB by quarter: ${peaks.join(' ')}`);
  if (peaks[3] > peaks[1] * (1 + TOLERATED_GROWTH)) fail('memory is still growing');
}

try {
  const sources = ['Litmus', 'Soak'].map((name) => here(`../threads/${name}.java`));
  execFileSync('javac', ['-encoding', 'UTF-8', '-d', classes, ...sources], { stdio: 'inherit' });
  if (values.rounds !== '0') await litmus();
  if (values.seconds !== '0') await soak();
} finally {
  rmSync(classes, { recursive: true });
}
