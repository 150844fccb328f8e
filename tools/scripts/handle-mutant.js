// Shows that -XX:+ScavengeALot finds missing Handles. Run `npm run bundle` first.
//
//   node tools/scripts/handle-mutant.js [--all | NAME…]
//
// The mutant is a copy of the command in which the collector visits no Handle. Each named program of
// tools/programs runs with and without the flag, on the command and on the mutant. The script fails
// if the flag changes what the command prints, which is a real missing Handle, or if the mutant
// survives the flag.
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compile, root, scratch, sourcesIn, zerospot } from './support/programs.js';

const A_LOT = '-XX:+ScavengeALot';
const KEEPING = /this\.handles\.push\(\s*handle\s*\)/;

/** The mutant may hang, so it gets only so many times as long as the command took. */
const PATIENCE = 5;

/** A program that overflows its stack has all of that walked at every collection, and may take hours. */
const LIMIT_MILLIS = 120_000;

function makeMutant() {
  for (const part of ['bin', 'dist', 'package.json']) {
    cpSync(join(root, 'packages/zerospot', part), join(scratch, part), { recursive: true });
  }
  symlinkSync(join(root, 'node_modules'), join(scratch, 'node_modules'));
  const bundle = join(scratch, 'dist/main.cjs');
  const source = readFileSync(bundle, 'utf8');
  if (!KEEPING.test(source)) throw new Error(`JavaThread.handle no longer has ${KEEPING}`);
  writeFileSync(bundle, source.replace(KEEPING, '0'));
  return [process.execPath, join(scratch, 'bin/zerospot.js')];
}

function run([command, ...words], args, timeout) {
  const env = { ...process.env, XDG_CACHE_HOME: join(scratch, 'cache') };
  const start = performance.now();
  const options = { env, timeout, killSignal: 'SIGKILL', encoding: 'utf8' };
  const { status, stdout } = spawnSync(command, [...words, ...args], options);
  return { outcome: `${status}\n${stdout}`, millis: performance.now() - start };
}

const names = process.argv.length > 2 ? process.argv.slice(2) : ['Reflection', 'Threads'];
const mutant = makeMutant();
// The command goes first, so the snapshot in the cache is a sound one.
for (const file of sourcesIn('programs')) {
  if (!names.includes('--all') && !names.includes(basename(file, '.java'))) continue;
  const { name, args } = compile(file);
  const { outcome } = run(zerospot, args);
  const stressed = run(zerospot, [A_LOT, ...args], LIMIT_MILLIS);
  if (stressed.millis >= LIMIT_MILLIS) {
    console.log(`${name} was not judged: it takes too long with the flag, or hangs.`);
    continue;
  }
  const timeout = Math.ceil(PATIENCE * stressed.millis);
  const fate = (...flags) =>
    run(mutant, [...flags, ...args], timeout).outcome === outcome ? 'survives' : 'dies';
  const [isSound, without, withFlag] = [stressed.outcome === outcome, fate(), fate(A_LOT)];
  const verdict = isSound ? 'passes' : 'FAILS';
  console.log(`${name} ${verdict}. The mutant ${withFlag}; without the flag it ${without}.`);
  if (!isSound || withFlag === 'survives') process.exitCode = 1;
}
