import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { npm, root } from './commands.js';

const packagesIn = (lockFile) => JSON.parse(readFileSync(lockFile, 'utf8')).packages;

/** Runs `npm ci`, unless node_modules already holds what the lock file asks for. */
export function installDependencies() {
  const record = join(root, 'node_modules/.package-lock.json');
  const installed = existsSync(record) ? packagesIn(record) : {};
  const isCurrent = Object.entries(packagesIn(join(root, 'package-lock.json'))).every(
    ([path, { version, optional }]) =>
      !path.includes('node_modules/') ||
      (installed[path] ? installed[path].version === version : optional),
  );
  if (!isCurrent) npm('ci', '--include=dev');
}
