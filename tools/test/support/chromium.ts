import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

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
