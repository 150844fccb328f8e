// Classes that do not fit together must fail as they do on `java`, with its messages, and fail again.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { constantCases } from './linkage/constants.js';
import { loadingCases } from './linkage/loading.js';
import { memberCases } from './linkage/members.js';
import { reflectionCases } from './linkage/reflection.js';
import { compileJava } from './support/jdk.js';
import { backends, type Outcome, runJava, runZerospot } from './support/launch.js';

const cases = Object.entries({
  ...loadingCases,
  ...memberCases,
  ...constantCases,
  ...reflectionCases,
});
const directory = mkdtempSync(join(tmpdir(), 'linkage-'));
let args: string[];
let expected: string[];

function linesOf({ stdout, stderr, status }: Outcome): string[] {
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
  const lines = stdout.split('\n').slice(0, -1);
  expect(lines).toHaveLength(2 * cases.length);
  return lines;
}

beforeAll(async () => {
  for (const [index, [, parts]] of cases.entries()) {
    for (const part of parts) {
      const { path, bytes } =
        'path' in part ? part : { path: part.file.name, bytes: part.toBytes() };
      const file = join(directory, String(index), `${path}.class`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, bytes);
    }
  }
  const driver = compileJava([
    fileURLToPath(new URL('linkage/LinkageDriver.java', import.meta.url)),
  ]);
  args = ['-cp', driver, 'LinkageDriver', directory, String(cases.length)];
  expected = linesOf(await runJava(['-Xint', ...args]));
});
afterAll(() => rmSync(directory, { recursive: true }));

describe.each(backends)('%s', (backend) => {
  let actual: string[];
  beforeAll(async () => {
    actual = linesOf(await runZerospot([backend, ...args]));
  });

  test.each(cases.map(([name], index) => [name, 2 * index] as const))('%s', (_, line) => {
    expect(actual.slice(line, line + 2)).toEqual(expected.slice(line, line + 2));
  });
});
