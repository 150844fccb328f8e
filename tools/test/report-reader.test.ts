import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchChromium } from './support/chromium.js';
import { scratchFolder } from './support/install.js';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { backends, runZerospot } from './support/launch.js';

describe.runIf(backends.length === 2 && chromiumPath)('a reader of the report', () => {
  const path = join(scratchFolder(), 'report.html');
  const url = pathToFileURL(path).href;
  const errors: Error[] = [];
  let browser: Browser;
  let page: Page;
  const text = (selector) => page.locator(selector).first().textContent();
  const position = () => text('.position b');
  const open = async (hash) => {
    await page.goto('about:blank');
    await page.goto(url + hash);
  };

  beforeAll(async () => {
    const sources = `${repositoryRoot}tools/test/compare`;
    const classes = compileJava([`${sources}/Dying.java`], ['-g']);
    const options = [`--compare-report=${path}`, `--compare-sources=${sources}`];
    await runZerospot([...options, '--compare-filter=Dying.bottom', '-cp', classes, 'Dying']);
    browser = await launchChromium();
    page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    page.on('pageerror', (error) => errors.push(error));
  });
  afterAll(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });

  test('the address and the stepper stay together', async () => {
    await open('#step=40');
    for (let step = 0; step < 5; step++) await page.keyboard.press('ArrowRight');
    await page.reload();
    expect(await position()).toBe('45 / 2,000');
    await page.goto(`${url}#step=100`);
    await expect.poll(position).toBe('100 / 2,000');
    await page.goBack();
    await expect.poll(position).toBe('45 / 2,000');
    expect(page.url()).toBe(`${url}#step=45`);
    await page.goto(`${url}#step=9999`);
    await expect.poll(() => page.url()).toBe(`${url}#step=2000`);
  });

  test.each([360, 1280])('no word of a deep stack is cut off at %i px', async (width) => {
    await page.setViewportSize({ width, height: 720 });
    await open('#step=2');
    expect(await text('.word.operand .word-value')).toBe('1071');
    expect(Number(await text('.word-number'))).toBeGreaterThan(80_000);
    const cut = await page.evaluate(() =>
      [...document.querySelectorAll('html, .zero-stack .scroller, .word > *')]
        .filter((each) => each.scrollWidth > each.clientWidth)
        .map((each) => each.className),
    );
    expect(cut).toEqual([]);
    const value = await page.locator('.word.operand .word-value').boundingBox();
    expect(value!.height).toBeLessThan(25);
  });

  test('keys act on the slider but not off screen, and the stack keeps its place', async () => {
    await open('#step=10');
    const stack = page.locator('.zero-stack .scroller');
    await stack.evaluate((scroller) => (scroller.scrollTop = 300));
    await page.locator('.controls input').press('o');
    await page.locator('.controls input').press('ArrowRight');
    expect(await position()).toBe('12 / 2,000');
    expect(await stack.evaluate((scroller) => scroller.scrollTop)).toBeGreaterThan(200);
    await page.locator('#bytecodes').evaluate((section) => section.scrollIntoView());
    await page.keyboard.press('ArrowRight');
    expect(await position()).toBe('12 / 2,000');
  });

  test('it has the source and the fused forms, and says where the recording ends', async () => {
    await open('#step=1');
    await page.getByRole('button', { name: 'line', exact: true }).click();
    await page.keyboard.press('ArrowRight');
    expect(await text('.source .current')).toMatch(/^13 +for \(int i.*<img src=x>$/);
    await page.keyboard.press('ArrowRight');
    expect(await text('.switch-case .fused-note button')).toBe('load_const_if_icmpge');
    await page.locator('.template .fused-note button').click();
    expect(await text('.template h3 code')).toMatch(
      /^iinc goto iload iconst if_icmpge|iload iconst if_icmpge/,
    );
    expect(await text('.template .code')).toContain('cmp ');
    expect(await text('.notice')).toBe('');
    await page.keyboard.press('u');
    expect(await text('.notice')).toMatch(/^The recording ends here: the program goes on/);
  });

  test('it tells of the exception, and tells overloads apart', async () => {
    expect(await text('.headline')).toContain(
      'died of an exception, and the program ended with status 1',
    );
    expect(await text('.uncaught')).toContain(
      'IllegalStateException: <b>no more</b>\n\tat Dying.main',
    );
    expect(await page.locator('.bar-name').allTextContents()).toEqual(
      expect.arrayContaining(['Dying.bottom', 'Dying.work(int)', 'Dying.work(long)']),
    );
    expect(await text('#time')).not.toMatch(/\de\+/);
  });

  test('the search takes the names of class files, and Enter chooses', async () => {
    const search = page.getByRole('searchbox');
    const chosen: string[] = [];
    for (const name of ['aload_0', 'bipush', 'ldc', 'invokespecial', 'IADD', 'ushr']) {
      await search.fill(name);
      await search.press('Enter');
      chosen.push((await text('.picker [aria-pressed=true]'))!);
    }
    expect(chosen).toEqual(['aload', 'iconst', 'iconst', 'fast_invokedirect', 'iadd', 'iushr']);
    await search.fill('iaddd');
    expect(await text('.outcome')).toBe('No bytecode is called iaddd.');
  });

  test('a filter that matches nothing is named', async () => {
    const data = /(?<=type="application\/json">).*?(?=<\/script>)/s;
    const without = readFileSync(path, 'utf8').replace(data, (json) => {
      const report = JSON.parse(json);
      delete report.agreement.profile.window;
      return JSON.stringify(report).replaceAll('<', '\\u003c');
    });
    writeFileSync(path, without);
    await open('');
    expect(await text('#stepper')).toContain('no method that ran matches Dying.bottom');
  });
});
