// Measures what docs/system.md states of mapped files and children, against `java -Xint` in the same
// run. Then it kills H2 in mid-write, again and again, and checks that no synced commit is lost.
//
//   node tools/scripts/system.js [timings] [kills]
import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers';
import { compile, jdkTool, root, scratch, zerospot } from './support/programs.js';

const KILLS = 20;
const limits = { timeout: 600_000, killSignal: 'SIGKILL' };
const program = (name) => compile(join(root, `tools/scripts/system/${name}.java`)).args;

function timings() {
  const args = [...program('Timings'), scratch];
  const [ours, theirs] = [
    [...zerospot, '-template'],
    [jdkTool('java'), '-Xint'],
  ].map(([command, ...words]) =>
    execFileSync(command, [...words, ...args], { ...limits, encoding: 'utf8' })
      .trim()
      .split('\n')
      .map((line) => line.split('\t')),
  );
  ours.forEach(([name, nanos, result], index) => {
    if (result !== theirs[index][2]) throw new Error(`${name}: the results differ`);
    console.log(`${name}: ${(nanos / theirs[index][1]).toFixed(2)} times java -Xint`);
  });
}

async function kills() {
  const args = [...zerospot.slice(1), ...program('Ledger'), join(scratch, 'ledger')];
  let synced = 0;
  for (let round = 0; round <= KILLS; round++) {
    const child = spawn(zerospot[0], args, { ...limits, stdio: ['ignore', 'pipe', 'inherit'] });
    let found;
    for await (const line of createInterface(child.stdout)) {
      if (found === undefined) setTimeout(() => child.kill('SIGKILL'), 200 + 37 * round);
      found ??= Number(line);
      if (found < synced && found === Number(line)) throw new Error(`${synced - found} rows lost`);
      synced = Number(line);
    }
    if (found === undefined) throw new Error('the database did not open');
  }
  console.log(`H2 reopened whole after each of ${KILLS} kills, with ${synced} synced commits`);
}

const chosen = process.argv.slice(2);
for (const part of [timings, kills])
  if (chosen.length === 0 || chosen.includes(part.name)) await part();
