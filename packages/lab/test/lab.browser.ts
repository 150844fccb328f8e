import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { serveFolder } from '../../../tools/scripts/support/static-server.js';
import { launchChromium } from '../../../tools/test/support/chromium.js';
import { javaPath } from '../../../tools/test/support/jdk.js';

const site = join(import.meta.dirname, '../dist/site');
const errors: string[] = [];
let server, url: string, browser: Browser, page: Page;

beforeAll(async () => {
  // It sends no special headers, as a plain static host does not.
  server = await serveFolder(site, 0);
  url = `http://localhost:${server.address().port}/`;
  browser = await launchChromium();
  page = await (await browser.newContext({ viewport: { width: 1280, height: 720 } })).newPage();
  page.setDefaultTimeout(60_000);
  page.on('pageerror', ({ stack }) => errors.push(stack!));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(url);
  await page.locator('[data-shows=step]').waitFor();
});
afterEach(() => expect(errors.splice(0)).toEqual([]));
afterAll(async () => {
  await browser.close();
  server.close();
});

const text = (selector) => page.locator(selector).first().textContent();
const texts = (selector) => page.locator(selector).allTextContents();
const status = () => text('.status');
const output = () => text('.console pre');
const frames = () => texts('.frame-label small');
const operands = () => texts('.frame:first-child .operand .word-value');
const bytecode = () => text('.method .current span:last-child');
const register = (name) => text(`.cells div:has(b:text-is("${name}")) span`);
const settle = () => page.locator('[data-busy=false]').waitFor();
const button = (name) => page.getByRole('button', { name: new RegExp(`^${name}`) });

async function press(...keys: string[]) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settle();
  }
}

async function click(name) {
  await button(name).click();
  await settle();
}

async function open(id) {
  await page.evaluate(
    (id) =>
      new Promise((resolve) => {
        if (location.hash === `#${id}`) return resolve(0);
        addEventListener('hashchange', () => setTimeout(resolve));
        location.hash = id;
      }),
    id,
  );
  // Other tests have changed this one.
  if (id === 'own') await click('Reset');
  await settle();
}

async function write(source, editor = 'Program') {
  await page.getByRole('textbox', { name: editor }).focus();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(source);
}

const program = (body) =>
  `public class Main {\n  public static void main(String[] args) throws Exception {\n${body}\n  }\n}\n`;

test('the folder is under 30 MB, and has the licences', () => {
  const bytes = readdirSync(site).reduce((sum, name) => sum + statSync(join(site, name)).size, 0);
  expect(bytes).toBeLessThan(30e6);
  expect(readFileSync(join(site, 'JDK-LICENSE.txt'), 'utf8')).toMatch(
    /GNU GENERAL PUBLIC LICENSE/i,
  );
  expect(readFileSync(join(site, 'LICENSE.txt'), 'utf8')).toContain('@codemirror/view');
});

test('steps go forward and back, by bytecode and by line, and the console goes back too', async () => {
  expect(await bytecode()).toBe('iload_1');
  await press('ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowRight');
  expect([await bytecode(), await operands()]).toEqual(['imul', ['12', '12']]);
  expect(await frames()).toEqual(['InterpreterFrame', 'InterpreterFrame', 'EntryFrame']);
  expect(await text('.switch-case .code')).toContain('case Bytecode.imul:');
  expect(await text('.template .code')).toContain('imul eax');
  await press('u');
  expect([await bytecode(), await operands()]).toEqual(['istore_2', ['144']]);
  await click('line');
  await press('o', 'o');
  expect([await text('.cm-line.current'), await output()]).toEqual(['    }', '144\n']);
  await press('ArrowLeft', 'ArrowLeft');
  expect([await text('.cm-line.current'), await output()]).toEqual(['        return n * n;', '']);
  await click('Continue');
  expect(await status()).toMatch(/^Finished with status 0/);
  await press('ArrowLeft');
  expect([await bytecode(), await output()]).toEqual(['return', '144\n']);
});

test('the lessons on EntryFrames and on a stack overflow show what they tell of', async () => {
  await open('entry');
  expect((await frames()).filter((name) => name === 'EntryFrame')).toHaveLength(2);
  await press('u');
  expect(await bytecode()).toBe('arraylength');

  await open('overflow');
  await press(...Array(5).fill('ArrowLeft'));
  expect(await frames()).toEqual(expect.arrayContaining(['EntryFrame', 'FakeStubFrame']));
  expect(await texts('.frame-label b')).toContain('StackOverflowError.<init>');
  expect(await text('.stack .more')).toMatch(/^\d{5} older frames$/);
  await press('ArrowLeft', 'ArrowLeft');
  expect(await text('.method .events')).toMatch(/Trap stackOverflow/);
});

test('machine instructions show the cached top, and interpreters swap in mid-method', async () => {
  await open('caching');
  const run: string[] = [];
  while ((await bytecode()) !== 'iconst_2') {
    run.push(
      `${await bytecode()} ${await register('rax')} ${(await text('.instruction.current'))!.slice(6).trim()}`,
    );
    await press('ArrowRight');
  }
  expect(run.find((line) => line.startsWith('iload_1'))).toBe('iload_1 16 mov [rbx+rbp*4-8], eax');
  expect(run).toContain('iadd 9 add eax, edx');
  expect(await register('rax')).toBe('25');
  await press('ArrowLeft');
  expect(await text('.instruction.current')).toContain('jmp');

  await click('Switch');
  expect([await bytecode(), await operands()]).toEqual(['iadd', ['9', '16']]);
  expect(await status()).toContain('on the switch');
  await press('ArrowLeft');
  expect(await status()).toContain('on the simulated templates');
  await click('Continue');
  expect(await output()).toBe('50\n');
});

test('an instruction is rewritten at its first run, and fused from then on', async () => {
  await open('fusing');
  await press('ArrowRight');
  expect(await text('.method .events')).toBe('Trap resolve');
  expect(await text('.template h3 code')).toBe('fast_igetfield');
  await click('Continue');
  expect(await texts('.fused-note button')).toEqual([
    'iload fast_igetfield iload',
    'load_getfield_load',
  ]);
});

test('compiled code leaves SharkFrames, and is deoptimised', async () => {
  await open('shark');
  expect(await frames()).toEqual([
    'InterpreterFrame',
    'InterpreterFrame',
    'SharkFrame',
    'EntryFrame',
  ]);
  expect(await output()).toMatch(/Hot::main.*WebAssembly/);
  const here = await text('.stack');
  await press(...Array(4).fill('ArrowLeft'));
  expect(await status()).toContain('in compiled code');
  await press(...Array(4).fill('ArrowRight'));
  expect(await text('.stack')).toBe(here);
});

test('Shark leaves a method that has a breakpoint to the interpreter', async () => {
  await open('own');
  await page.getByRole('checkbox', { name: 'Shark' }).check();
  await write(
    program('for (int i = 0; i < 90_000; i++)\nif (i % 30_000 == 0)\nSystem.out.println(i);'),
  );
  await press('ControlOrMeta+End', 'ArrowUp', 'ArrowUp', 'ArrowUp', 'F9');
  await press('ControlOrMeta+Enter', 'ControlOrMeta+Enter', 'ControlOrMeta+Enter');
  expect(await output()).toBe('0\n30000\n');
});

test('the comparison finds the bug in a handler, and agrees once it is mended', async () => {
  await open('handler');
  expect(await output()).toBe('4\n6\n');
  await click('Compare');
  expect(await text('.comparison')).toMatch(/differ first at irem.*Digits\.lastDigit.*-1234, 10/);
  expect(await text('.cm-line.current')).toContain('number % 10');
  await write(
    'const handlers = { irem(s) { const b = s.popInt(); s.pushInt(s.popInt() % b); } };',
    'Your handlers',
  );
  await click('Compare');
  expect([await status(), await output()]).toEqual(['The interpreters agree.', '4\n-4\n']);

  await write('const handlers = {', 'Your handlers');
  await click('Run');
  expect(await status()).toMatch(/^The handlers do not load: SyntaxError/);
  await write('const handlers = { irem() { for (;;); } };', 'Your handlers');
  await button('Run').click();
  await click('Stop');
  expect(await status()).toBe('Stopped.');
});

test('a program reads its input once, however it is stepped, and text stays text', async () => {
  await open('own');
  await page.getByRole('textbox', { name: 'Program' }).press('ControlOrMeta+End');
  await press('ArrowUp', 'ArrowUp', 'F9', 'Escape');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect.poll(status).toBe('The program is waiting for input.');
  await page.keyboard.insertText('<img src=x> é');
  await press('Enter');
  expect(await output()).toBe('What is your name?\n<img src=x> é\nHello, <img src=x> é!\n');
  await press('ArrowLeft');
  expect(await text('.stack')).toContain('"<img src=x> é"');
  await press('ArrowLeft');
  expect(await output()).toBe('What is your name?\n');
  expect(await page.locator('img[src]').count()).toBe(0);
});

test('the templates and the switch are compared, and their times are marked', async () => {
  await open('fusing');
  await click('Compare');
  expect(await text('.comparison')).toMatch(
    /The interpreters agree.*TemplateInterpreter.*simulated/,
  );
  expect(await output()).toBe('15\n');
});

test('going back repeats a race, the clock and what was random', async () => {
  await open('own');
  await write(`public class Main {
    static int count;
    public static void main(String[] args) throws Exception {
      long luck = new java.security.SecureRandom().nextLong() + System.nanoTime();
      Runnable race = () -> { for (int i = 0; i < 2000; i++) count = count + one(); };
      Thread other = new Thread(race);
      other.start(); race.run(); other.join(); Thread.sleep(5);
      int total = count;
      return; }
    static int one() { return 1; } }`);
  await press('ArrowUp', 'F9', 'Escape', 'ControlOrMeta+Enter');
  const [stack, place] = [await texts('.word-value'), await status()];
  expect(await text('.stack')).toMatch(/total\d+int.*luck-?\d+long/);
  await press('ArrowLeft');
  await click('Templates');
  await press('ArrowRight');
  expect(await texts('.word-value')).toEqual(stack);
  expect(await status()).toBe(place!.replace('switch', 'simulated templates'));
});

test('an error shows at its line', async () => {
  await open('own');
  await write(program('int a = 1;\n\tint b = a + missing;'));
  await press('ControlOrMeta+Enter');
  expect(await status()).toBe('Line 4: cannot find symbol');
  expect(await texts('.cm-lintRange-error')).toEqual(['missing']);
  expect(await output()).toContain('Main.java:4: error');
  await write('class Empty {}');
  await press('ControlOrMeta+Enter');
  expect(await output()).toContain('No class has a method public static void main');
});

test('everyday Java prints what java prints, on the switch, the templates and Shark', async () => {
  const path = join(import.meta.dirname, 'Everyday.java');
  const env = { ...process.env, LC_ALL: 'C.UTF-8' };
  const expected = execFileSync(javaPath, [path], { encoding: 'utf8', env });
  await open('own');
  await write(readFileSync(path, 'utf8'));
  for (const [name, usesShark] of [
    ['Switch', false],
    ['Templates', false],
    ['Switch', true],
  ] as const) {
    await click(name);
    await page.getByRole('checkbox', { name: 'Shark' }).setChecked(usesShark);
    await click('Run');
    expect([await output(), await status()]).toEqual([
      expected,
      expect.stringMatching(/^Finished with status 0/),
    ]);
  }
});

test('Stop ends a program that floods the console, and the next one runs', async () => {
  await open('own');
  await write(program('for (int i = 0; ; i++) System.out.println("line " + i);'));
  await button('Run').click();
  await expect.poll(() => text('.console h3')).toContain('only the end is kept');
  await click('Stop');
  expect((await output())!.length).toBeLessThan(100_001);
  await write(program('throw new IllegalStateException("<b>");'));
  await click('Run');
  expect(await output()).toBe(
    'Exception in thread "main" java.lang.IllegalStateException: <b>\n\tat Main.main(Main.java:3)\n',
  );
  expect(await status()).toMatch(/^Finished with status 1/);
});

test('work survives a reload, and a link takes the place of none', async () => {
  await open('own');
  await write(program('System.out.println("shared ü");'));
  await click('Share');
  const link = await page.getByRole('textbox', { name: 'Link' }).inputValue();
  await write(program('System.out.println("mine");'));
  await page.reload();
  await settle();
  expect(await text('.cm-content')).toContain('"mine"');

  await page.goto(link);
  await expect.poll(() => text('.cm-content')).toContain('"shared ü"');
  await click('Run');
  expect(await output()).toBe('shared ü\n');
  await page.goto(link.slice(0, -9));
  await expect.poll(() => text('.lesson')).toContain('This link is damaged');
  await page.goto(`${url}#own`);
  await expect.poll(() => text('.cm-content')).toContain('"mine"');
});

test('a download that is cut short says so', async () => {
  const other = await page.context().newPage();
  const name = readdirSync(site).find((each) => each.startsWith('library'))!;
  const body = readFileSync(join(site, name)).subarray(0, 100_000);
  await other.route(`**/${name}`, (route) => route.fulfill({ body }));
  await other.goto(url);
  await other.getByText('The class library did not download (it was cut short)').waitFor();
  await other.close();
});

test.each([
  [1280, 'Height'],
  [1280, 'Width'],
  [360, 'Width'],
])('at %i px the page has no scroll%s', async (width, axis) => {
  await page.setViewportSize({ width, height: 720 });
  await open('caching');
  await click('Reset');
  const overflow = (axis) =>
    document.documentElement[`scroll${axis}`] - document.documentElement[`client${axis}`];
  expect(await page.evaluate(overflow, axis)).toBe(0);
});
