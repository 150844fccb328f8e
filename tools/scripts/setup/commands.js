import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

/** Runs a program in the repository's root, on this terminal. Returns whether it succeeded. */
export function succeeds(command, ...args) {
  return spawnSync(command, args, { cwd: root, stdio: 'inherit' }).status === 0;
}

/** The same, but ends this process if it fails. The program has said why. */
export function run(command, ...args) {
  if (!succeeds(command, ...args)) fail(`Failed: ${[command, ...args].join(' ')}`);
}

export function npm(...args) {
  // Under `npm run` this names npm's own script, which needs no shell on any system.
  const script = process.env.npm_execpath;
  if (script?.endsWith('npm-cli.js')) run(process.execPath, script, ...args);
  else run('npm', ...args);
}

export function isOnPath(command) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.some((folder) => existsSync(join(folder, command)));
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
