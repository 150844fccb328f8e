import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { backends, run, runZerospot } from './support/launch.js';
import { faults, withFaultyLauncher } from './support/planted-faults.js';

const classes = compileJava(
  ['Effects', 'Faults', 'Lecture'].map(
    (name) => `${repositoryRoot}tools/test/compare/${name}.java`,
  ),
  ['-g'],
);
const scratch = mkdtempSync(join(tmpdir(), 'compare é '));
afterAll(() => rmSync(scratch, { recursive: true }));

describe.runIf(backends.length === 2)('--compare', () => {
  test('a program with threads, input and files has its effects once', async () => {
    const file = join(scratch, 'appended');
    await runZerospot(['-version']); // It makes the snapshot, which a comparison only uses.
    const args = ['--compare', '-cp', classes, 'Effects', file, `${file}.count`];
    const { stdout, stderr, status } = await runZerospot(args, { input: 'once' });
    expect(stderr).toMatch(
      /^TemplateInterpreter and CppInterpreter agree\.\n {2}bytecodes +[\d,]+\n/,
    );
    expect(stderr).toMatch(/CppInterpreter +[\d,]+ ms/);
    expect(stdout).toMatch(/^(-?\d+\n){4}$/);
    expect(readFileSync(file, 'utf8')).toBe('once');
    expect(readFileSync(`${file}.count`, 'utf8')).toBe('1');
    expect(status).toBe(3);
  });

  test('the JSON report adds up, and a filter chooses its window', async () => {
    const path = join(scratch, 'report.json');
    const options = [`--compare-report=${path}`, '--compare-filter=Lecture::sum'];
    await runZerospot([...options, '-cp', classes, 'Lecture']);
    const { agreement, traps, implementations } = JSON.parse(readFileSync(path, 'utf8'));
    const { profile } = agreement;
    const total = (counts) => counts.reduce((sum, { count }) => sum + count, 0);
    expect(total(profile.bytecodes)).toBe(agreement.bytecodes);
    expect(total(profile.traps)).toBe(traps);

    const { steps, frames } = profile.window;
    const loop = [4, 5, 6, 9, 10, 11, 12, 13, 16];
    expect(steps.map((step) => frames[step.frames[0]].location.bci)).toEqual(
      [[0, 1, 2, 3], loop, loop, loop, [4, 5, 6, 19, 20]].flat(),
    );

    for (const { name, cases, templates } of implementations) {
      expect(cases.length + templates.length, name).toBeGreaterThan(0);
    }
    const isub = implementations.find(({ name }) => name === 'isub');
    expect(isub.cases[0].text).toMatch(/^case Bytecode\.isub:/);
    const cached = isub.templates.find(({ entryState }) => entryState === 'itos');
    expect(cached.exitState).toBe('itos');
    expect(cached.lines.some(({ text }) => text.startsWith('sub '))).toBe(true);
  });

  test.each([
    [['--compare-filter=main'], '--compare-filter needs --compare-report'],
    [['--compare', '-XX:+CountBytecodes'], 'CountBytecodes needs a run of its own'],
    [[`--compare-report=${join(scratch, 'missing/report.html')}`], 'cannot write the report'],
  ])('%j is refused before the program runs', async (options, message) => {
    const outcome = await runZerospot([...options, '-cp', classes, 'Lecture']);
    expect(outcome).toEqual({ stdout: '', stderr: expect.stringContaining(message), status: 1 });
  });

  test.each([
    [
      { backend: 'zero', bytecode: 'iinc_goto' },
      /"iinc_goto" of CppInterpreter\.\n.*\n.*\n +bytecode +iinc /,
    ],
    [
      { backend: 'template', bytecode: 'isub', isOnlyFused: true },
      /"\w[\w ]* isub[\w ]*" of TemplateInterpreter\./,
    ],
  ])(
    'a fault in a fused form, which single steps do not run, names it: %j',
    async (fault, name) => {
      const { stderr } = await withFaultyLauncher(fault, (main, env) =>
        run(process.execPath, [main, '--compare', '-cp', classes, 'Faults'], { env }),
      );
      expect(stderr).toContain('differ only at full speed, in the fused form');
      expect(stderr).toMatch(name);
      if (fault.backend === 'zero')
        expect(stderr).toMatch(/^ +! +\d+ +local \d+ \w+ +int \d+ +int \d+$/m);
    },
  );

  test('a simulated time is marked', async () => {
    const args = ['--compare', '-XX:+UseSimulator', '-cp', classes, 'Lecture'];
    const { stderr, status } = await runZerospot(args);
    expect(stderr).toMatch(/^ +TemplateInterpreter \(simulated\) +[\d,]+ ms/m);
    expect(status).toBe(0);
  });

  test.each([['-XX:+UseSimulator'], ['-XX:-UseSimulator']])(
    'a template that faults gets a verdict: %s',
    async (flag) => {
      const faulty = `${repositoryRoot}tools/test/compare/faulting-template.js`;
      const { stderr, status } = await runZerospot([
        `--compare=zero,${faulty}`,
        flag,
        '-cp',
        classes,
        'Faults',
      ]);
      expect(stderr).toContain('differ first at dup2_x1.');
      expect(stderr).toMatch(
        /SIGSEGV in the codelet "dup2_x1 \(replaced\)" \+0x\w+ at `mov ecx, \[0x18\]`/,
      );
      expect(stderr.includes('(simulated)')).toBe(flag === '-XX:+UseSimulator');
      expect(status).toBe(70);
    },
  );

  describe.each(['zero', 'template'] as const)('with a fault in the %s backend', (backend) => {
    test.each(faults)('it names %s', async (bytecode) => {
      const args = ['--compare', '-cp', classes, 'Faults'];
      const { stdout, stderr, status } = await withFaultyLauncher(
        { backend, bytecode },
        (main, env) => run(process.execPath, [main, ...args], { env }),
      );
      expect(stderr).toContain(`differ first at ${bytecode}.`);
      expect(stderr).toMatch(/method +\S+ @ \d+ \(\w+\.java:\d+\)/);
      expect({ stdout, status }).toEqual({ stdout: '', status: 70 });
      expect(stderr).toMatch(
        bytecode === 'putfield' ? /^ +the field \w+ of /m : /^ +! +\d+ +operand /m,
      );
    });
  });
});
