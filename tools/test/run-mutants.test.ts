// Code that passes the verifier must be safe to run, however little sense it makes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseClassFile } from '@zerospot/classfile';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileJava } from './support/jdk.js';
import { backends, type Outcome, runJava, runZerospot } from './support/launch.js';

const MUTANTS = Number(process.env.ZEROSPOT_TEST_MUTANTS ?? 1000);
const SLICES = 30;

function linesOf({ stdout, stderr, status }: Outcome): string[] {
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
  return stdout.split('\n').slice(0, -1);
}

test('one-bit mutants do the same on each backend and on java', async () => {
  const classes = compileJava(
    ['Subject', 'RunMutants'].map((name) =>
      fileURLToPath(new URL(`mutants/${name}.java`, import.meta.url)),
    ),
  );
  const subject = join(classes, 'Subject.class');
  const everyBit = parseClassFile(readFileSync(subject)).methods.flatMap((method) => {
    // The sizes of the stack and the locals come first, then the length, then the code.
    const start = method.rawAttribute('Code')!.offset;
    const length = 8 + method.attribute('Code')!.code.length;
    return Array.from({ length: 8 * length }, (_, bit) => 8 * start + bit);
  });
  const size = Math.min(MUTANTS, everyBit.length);
  const [bits] = fc.sample(fc.shuffledSubarray(everyBit, { minLength: size, maxLength: size }), 1);
  const args = (yields: number, flips: number[]) => [
    '-Xmx32m',
    '-cp',
    classes,
    'RunMutants',
    subject,
    String(yields),
    flips.join(),
  ];

  const results: string[][] = [];
  for (const backend of backends) {
    const lines: string[] = [];
    do {
      const rest = args(SLICES, bits.slice(lines.length));
      lines.push(...linesOf(await runZerospot([backend, '--deterministic', ...rest])));
    } while (lines.length < size && lines.at(-1) === 'out of budget');
    results.push(lines);
  }
  const [outcomes] = results;
  expect(outcomes).toHaveLength(size);
  for (const other of results) expect(other).toEqual(outcomes);
  for (const kind of ['returned', 'threw', 'refused', 'out of budget']) {
    expect(
      outcomes.some((outcome) => outcome.startsWith(kind)),
      kind,
    ).toBe(true);
  }

  const ended = bits
    .map((bit, index) => ({ bit, outcome: outcomes[index] }))
    .filter(({ outcome }) => !/budget|OutOfMemory/.test(outcome));
  const flips = ended.map(({ bit }) => bit);
  const expected = linesOf(await runJava(['-Xint', ...args(Number.MAX_SAFE_INTEGER, flips)]));
  expect(ended).toEqual(flips.map((bit, index) => ({ bit, outcome: expected[index] })));
});
