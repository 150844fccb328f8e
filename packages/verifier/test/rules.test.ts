import { parseClassFile } from '@zerospot/classfile';
import { describe, expect, test } from 'vitest';
import { checkFormat, VerificationError, Verifier } from '../src/index.js';
import { miniatureLibrary } from './support/assemble.js';
import { codeCases } from './support/code-cases.js';
import { formatCases } from './support/format-cases.js';

const library = miniatureLibrary();

function outcomeOf(bytes, label) {
  try {
    // The cases have the verdicts of Java 17, which does not take a module for a class.
    if (label === 'a module') checkFormat(parseClassFile(bytes));
    new Verifier((name) => library.get(name), { maxMajorVersion: 61 }).verify(bytes);
    return 'ok';
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    return `${error.javaClass.replace('java/lang/', '')}: ${error.message}`;
  }
}

describe.each([
  ['format', formatCases],
  ['code', codeCases],
])('%s', (_, cases) => {
  test.each(cases)('$label', ({ bytes, label, outcome }) => {
    const [verdict, ...reason] = outcome.split(': ');
    const found = outcomeOf(bytes, label);
    expect(found).toMatch(new RegExp(`^${verdict}`));
    expect(found).toContain(reason.join(': '));
  });
});
