import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { JImage } from '@zerospot/classpath';
import { afterAll, expect, test } from 'vitest';
import { classWith } from '../../packages/verifier/test/support/assemble.js';
import { codeCases } from '../../packages/verifier/test/support/code-cases.js';
import { formatCases } from '../../packages/verifier/test/support/format-cases.js';
import { compare } from '../scripts/mutants/compare.js';
import { mutate, originalsFrom, readClasses } from '../scripts/mutants/corpus.js';
import { askJvm, askVerifier } from '../scripts/mutants/verdicts.js';
import { headerOf } from '../scripts/support/headers.js';
import { compileJava, javaPath, jdkModules, jdkRelease, repositoryRoot } from './support/jdk.js';

const image = JImage.open(jdkModules);
afterAll(() => image.close());

function askHotSpot(candidates, library = new Map()) {
  const driver = compileJava([join(repositoryRoot, 'tools/scripts/mutants/LinkClasses.java')]);
  const files = candidates.map(({ bytes }) => bytes);
  return askJvm([javaPath, '-XX:TieredStopAtLevel=1'], driver, library, files);
}

test("HotSpot gives each of the verifier's unit cases the expected verdict", () => {
  // The cases have the verdicts of release 17. HotSpot 25 overlooks what JVMS §4.7.4 forbids.
  const isOutdated = ({ label }) =>
    (jdkRelease > 17 && label === 'version 62') ||
    (jdkRelease >= 25 && label.startsWith('a long StackMapTable'));
  const cases = [...formatCases, ...codeCases].filter((each) => !isOutdated(each));
  const surprises = askHotSpot(cases).flatMap(({ verdict, message }, index) => {
    const { label, outcome } = cases[index];
    return verdict === outcome.split(':')[0] ? [] : [`${label}: ${verdict} ${message}`];
  });
  expect(surprises).toEqual([]);
});

test('the classes that a method needs are loaded in the order of HotSpot', () => {
  const text = `a:, aload_0, aload_1, invokestatic T g (LNumber;Ljava/util/List;)V,
    aload_2, putstatic T x Ljava/io/InputStream;, b:, return,
    c:, frame / Throwable, athrow, catch a b c Error`;
  const header = 'static f(LLong;LMissing;Ljava/io/FilterInputStream;)V';
  const bytes = classWith(header, text, { version: 61 }).toBytes();
  const [{ loads }] = askHotSpot([{ bytes }]);
  expect(loads).toHaveLength(7);
  expect(askVerifier(image, new Map(), bytes).loads).toEqual(loads);
});

test('the verifier agrees with HotSpot on one-bit mutants', () => {
  const directory = join(repositoryRoot, 'tools/programs');
  const sources = readdirSync(directory).filter((name) => /^[A-E].*\.java$/.test(name));
  const paths = sources
    .map((name) => join(directory, name))
    .filter((path) => headerOf(path, 17).applies);
  const library = readClasses(compileJava(paths, ['-g', '-XDstringConcat=inline']));
  const mutants = mutate(originalsFrom(library), 1000, Number(process.env.SEED ?? 17));
  const { counts, disagreements } = compare(image, library, mutants, askHotSpot(mutants, library));
  expect(disagreements).toEqual([]);
  for (const verdict of ['ok', 'VerifyError', 'ClassFormatError']) {
    expect(counts[verdict]).toBeGreaterThan(100);
  }
});
