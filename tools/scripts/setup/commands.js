import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

const succeedsIn = (cwd, command, ...args) =>
  spawnSync(command, args, { cwd, stdio: 'inherit' }).status === 0;

function runIn(cwd, ...words) {
  if (!succeedsIn(cwd, ...words)) fail(`Failed: ${words.join(' ')}`);
}

/** Runs a program in the repository's root, on this terminal. Returns whether it succeeded. */
export const succeeds = (...words) => succeedsIn(root, ...words);

/** The same, but ends this process if it fails. The program has said why. */
export const run = (...words) => runIn(root, ...words);

export function npmIn(cwd, ...args) {
  // Under `npm run` this names npm's own script, which needs no shell on any system.
  const script = process.env.npm_execpath;
  runIn(cwd, ...(script?.endsWith('npm-cli.js') ? [process.execPath, script] : ['npm']), ...args);
}

export const npm = (...args) => npmIn(root, ...args);

export function isOnPath(command) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.some((folder) => existsSync(join(folder, command)));
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
