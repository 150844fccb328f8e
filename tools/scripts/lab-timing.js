// Times the built lab in Chromium, on a new profile and a host that sends no special headers.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { root } from './setup/commands.js';
import { serveFolder } from './support/static-server.js';

const site = join(root, 'packages/lab/dist/site');
const server = await serveFolder(site, 0);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
});
const page = await browser.newPage();

async function time(what, action) {
  const start = performance.now();
  await action();
  console.log(`${what}: ${((performance.now() - start) / 1000).toFixed(1)} s`);
}

const bytes = readdirSync(site).reduce((sum, name) => sum + statSync(join(site, name)).size, 0);
console.log(`The folder: ${(bytes / 1e6).toFixed(1)} MB`);
await time('The first lesson at its breakpoint', async () => {
  await page.goto(`http://localhost:${server.address().port}/`);
  await page.locator('[data-shows=step]').waitFor();
});
await page.locator('.breakpoint').click();
for (const edit of [1, 2, 3]) {
  await page.getByRole('textbox', { name: 'Program' }).press('ControlOrMeta+a');
  await page.keyboard.insertText(
    `class Main { public static void main(String[] a) { int n = ${edit}; System.out.println("edit " + n); } }`,
  );
  await time(`Edit ${edit}, compiled and run`, async () => {
    await page.keyboard.press('ControlOrMeta+Enter');
    await page.locator('.console', { hasText: `edit ${edit}` }).waitFor();
  });
}
await browser.close();
server.close();
