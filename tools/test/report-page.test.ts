import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumOptions, chromiumPath } from './support/chromium.js';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { backends, run, runZerospot } from './support/launch.js';

const MARKUP = '</script><img src=x>';
const scratch = mkdtempSync(join(tmpdir(), 'report-page-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** Loads a page in Chromium, and gives what `visit` returns there. */
async function inBrowser(page: string, visit: () => unknown) {
  const path = join(scratch, 'visited.html');
  const result = `encodeURIComponent(JSON.stringify((${visit})()))`;
  writeFileSync(path, `${page}<script>document.body.textContent = 'RESULT=' + ${result}</script>`);
  const { stdout, stderr } = await run(chromiumPath!, [
    ...chromiumOptions(join(scratch, 'profile')),
    '--enable-logging=stderr',
    '--dump-dom',
    pathToFileURL(path).href,
  ]);
  expect(stderr).not.toContain('CONSOLE');
  return JSON.parse(decodeURIComponent(/RESULT=([^<\s]+)/.exec(stdout)![1]));
}

/** Runs in the page. It looks at every step and every bytecode, as a reader could. */
function explore() {
  const texts = (selector) =>
    [...document.querySelectorAll(selector)].map((each) => each.textContent);
  const press = (label) =>
    [...document.querySelectorAll('button')].find((each) => each.textContent === label)!.click();
  const position = () => texts('.position b')[0];
  const steps: object[] = [];
  for (let last = ''; position() !== last; press('Step →')) {
    last = position();
    steps.push({
      instruction: texts('.method .current')[0],
      frames: texts('.frame-label small'),
      cached: texts('.register'),
      operands: texts('.word.operand .word-value'),
      monitors: texts('.word.monitor .word-value'),
      images: document.images.length,
    });
  }
  document.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft' }));
  const afterKey = position();
  const bytecodes = texts('.picker button');
  bytecodes.forEach(press);
  press('idiv');
  return {
    title: texts('h1')[0],
    sections: texts('h2'),
    charts: texts('.histogram h3 span'),
    curves: document.querySelectorAll('polyline').length,
    steps,
    afterKey,
    designs: texts('.designs .card'),
  };
}

describe.runIf(backends.length === 2 && chromiumPath)('the report in Chromium', () => {
  let page: string;
  beforeAll(async () => {
    const classes = compileJava([`${repositoryRoot}tools/test/compare/Lecture.java`], ['-g']);
    const path = join(scratch, 'report.html');
    await runZerospot([`--compare-report=${path}`, '-cp', classes, 'Lecture', '3', MARKUP]);
    page = readFileSync(path, 'utf8');
  });

  test('an agreement has its charts, its stepper and both designs, and text stays text', async () => {
    const { steps, designs, ...seen } = await inBrowser(page, explore);
    expect(seen).toEqual({
      title: `Lecture 3 ${MARKUP}`,
      sections: ['Step by step', 'Time', 'What ran', 'One bytecode, two designs'],
      charts: ['Bytecodes', 'Pairs', 'Hot methods', 'Traps', 'Native methods'],
      curves: 2,
      afterKey: `${steps.length - 1} / ${steps.length}`,
    });
    expect(steps.find(({ instruction }) => instruction === '6ladd')).toEqual({
      instruction: '6ladd',
      frames: ['InterpreterFrame', 'InterpreterFrame', 'EntryFrame'],
      cached: ['in rax', 'in rax'],
      operands: ['250', 'spare', '0', 'spare', expect.stringMatching(/^Lecture @/)],
      monitors: [expect.stringMatching(/^Lecture @/)],
      images: 0,
    });
    expect(steps.some(({ operands }) => operands[0]?.includes(MARKUP))).toBe(true);
    expect(steps.every(({ images }) => images === 0)).toBe(true);
    expect(designs[0]).toContain('case Bytecode.idiv:');
    expect(designs.find((card) => card.startsWith('itos → itos'))).toMatch(/idiv e\w\w/);
  });

  test('a divergence marks the words that differ', async () => {
    const stack = (value) => ({
      olderFrames: 0,
      frames: [
        {
          type: 'stub',
          firstWord: 2,
          words: [value, '1'].map((each) => ({ area: 'operand', name: 'operand', value: each })),
        },
      ],
    });
    const report = {
      title: 'Main',
      interpreters: ['Left', 'Right'],
      traps: 1,
      implementations: [],
      divergence: {
        precision: 'bytecode',
        thread: 'main',
        location: { method: 'Main.<init>()V', bci: 2, bytecode: 'isub', instruction: 'isub' },
        operandsBefore: ['7', '3'],
        differences: [{ what: 'operand 1', values: ['4', '5'] }],
        stacks: [stack('4'), stack('5')],
      },
    };
    const data = /(?<=type="application\/json">).*?(?=<\/script>)/s;
    const seen = await inBrowser(page.replace(data, JSON.stringify(report)), () =>
      [...document.querySelectorAll('.lead, .changed .word-value, .frame-label small')].map(
        (each) => each.textContent,
      ),
    );
    expect(seen).toEqual([
      'They differ first at isub.',
      'FakeStubFrame',
      '4',
      'FakeStubFrame',
      '5',
    ]);
  });
});
