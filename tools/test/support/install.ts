import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { type LaunchOptions, run } from './launch.js';

/** A folder outside the checkout, where nothing is installed. It goes when the tests have run. */
export function scratchFolder(): string {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'zerospot-')));
  afterAll(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a program that must succeed, and gives its standard output. */
export async function output(
  command: string,
  args: readonly string[],
  options: LaunchOptions,
): Promise<string> {
  const { stdout, stderr, status } = await run(command, args, { timeout: 400_000, ...options });
  if (status === 0) return stdout;
  throw new Error(`${[command, ...args].join(' ')} exited with ${status}:\n${stdout}${stderr}`);
}

/** Makes a new project in `folder`, and has npm install these tarballs or URLs in it. */
export async function install(folder: string, ...args: string[]): Promise<void> {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const quiet = ['--prefer-offline', '--no-audit', '--no-fund', '--no-update-notifier'];
  await output('npm', ['install', ...quiet, ...args], { cwd: folder });
}
