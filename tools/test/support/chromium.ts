import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser } from 'playwright-core';

const onPath = (name: string): string[] =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));

/** The browser that `CHROMIUM` names, or else one on `PATH`. Without one, its tests are skipped. */
export const chromiumPath =
  process.env.CHROMIUM ?? ['chromium', 'google-chrome'].flatMap(onPath).find(existsSync);

/** Runs it with no window and no traffic of its own, on a new profile in the folder `profile`. */
export function chromiumOptions(profile: string): string[] {
  return [
    '--headless',
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    `--user-data-dir=${profile}`,
    // As root it does not start with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}

/** Starts it for a test that presses keys, reloads or goes back. */
export async function launchChromium(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath: chromiumPath,
    args: ['--disable-gpu', '--disable-quic'],
  });
}
