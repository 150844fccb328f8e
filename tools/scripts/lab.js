// `npm run lab:build` makes the lab's static folder. `npm run lab` also serves it, and opens it.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { fail, npm, root } from './setup/commands.js';
import { installDependencies } from './setup/dependencies.js';
import { provideJdk } from './setup/jdk.js';
import { serveFolder } from './support/static-server.js';

/** A browser keeps the reader's work by address, so the port is always the same. */
const PORT = Number(process.env.PORT ?? 8417);
const SITE = join(root, 'packages/lab/dist/site');
const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};
const OPENERS = { darwin: 'open', win32: 'explorer' };

installDependencies();
await provideJdk();
console.log('Building the lab…');
npm('run', '--silent', 'site', '--workspace=packages/lab');
console.log(`Any static host can serve this folder: ${SITE}`);

if (process.argv[2] === 'serve') {
  const server = await serveFolder(SITE, PORT, ISOLATION).catch(({ message }) =>
    fail(`The lab cannot be served (${message}). Set PORT to another number.`),
  );
  const url = `http://localhost:${server.address().port}/`;
  console.log(`The lab is at ${url}\nCtrl+C ends this.`);
  if (process.stdout.isTTY) {
    const opener = spawn(OPENERS[process.platform] ?? 'xdg-open', [url], {
      stdio: 'ignore',
      detached: true,
    });
    // The address has been printed, for a machine that has no browser.
    opener.on('error', () => {}).unref();
  }
}
