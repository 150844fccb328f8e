import { describe, expect, test } from 'vitest';
import { VerificationError, Verifier } from '../src/index.js';
import { miniatureLibrary } from './support/assemble.js';
import { codeCases } from './support/code-cases.js';
import { formatCases } from './support/format-cases.js';

const library = miniatureLibrary();

function outcomeOf(bytes) {
  try {
    new Verifier((name) => library.get(name)).verify(bytes);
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
  test.each(cases)('$label', ({ bytes, outcome }) => {
    const [verdict, ...reason] = outcome.split(': ');
    const found = outcomeOf(bytes);
    expect(found).toMatch(new RegExp(`^${verdict}`));
    expect(found).toContain(reason.join(': '));
  });
});
