import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Bytecode } from '@zerospot/interpreter/constants';
import { expressionPatterns } from '../../../packages/template-interpreter/src/sequences/expressions.js';
import { expand } from '../../../packages/template-interpreter/src/sequences/pattern.js';
import { createTemplateTable } from '../../../packages/template-interpreter/src/template-table.js';
import { chooseSequences, instructionsPerDispatch } from './choose.js';
import { sampleRuns } from './sample.js';

const OUTPUT = 'packages/template-interpreter/src/sequences/frequent.ts';

const names = new Map(
  createTemplateTable()
    .forms.filter(({ templates }) => templates.length === 1)
    .flatMap(({ bytecodes }) => bytecodes.map((each) => [each, Bytecode[bytecodes[0]]])),
);
const namesOf = (bytecodes) => bytecodes.map((each) => names.get(each).replace('fast_', ''));

async function sample(source) {
  const classes = mkdtempSync(join(tmpdir(), 'zerospot-'));
  const jars = /^\/\/ classpath: (.+)$/m.exec(readFileSync(source, 'utf8'))?.[1];
  const classPath = ['-cp', jars ? `${classes}:${jars}` : classes];
  try {
    execFileSync('javac', ['-encoding', 'UTF-8', ...classPath, '-d', classes, source]);
    const runs = await sampleRuns(['-Xshare:off', ...classPath, basename(source, '.java')]);
    const shares = new Map();
    for (const { run, share } of runs) {
      const key = namesOf(run).join(' ');
      shares.set(key, (shares.get(key) ?? 0) + share);
    }
    return [...shares].map(([key, share]) => ({ run: key.split(' '), share }));
  } finally {
    rmSync(classes, { recursive: true });
  }
}

/** Sequences that differ only in their last Bytecode make one pattern. */
function sourceOf(sequences) {
  const endings = new Map();
  for (const sequence of sequences) {
    const [, start, last] = /(.+) (.+)/.exec(sequence);
    endings.set(start, [...(endings.get(start) ?? []), last]);
  }
  const lines = [...endings].map(([start, lasts]) => `  ['${start}', '${lasts.join(' | ')}'],\n`);
  return `// Written by tools/scripts/sequences.js.
import type { Pattern } from './pattern.js';

/** What real applications run most, the most frequent first. */
// prettier-ignore
export const frequentPatterns = (): Pattern[] => [
${lines.join('')}];
`;
}

const sources = readdirSync('tools/apps').map((name) => join('tools/apps', name));
sources.push('tools/scripts/sequences/LibraryTour.java');
const workloads = [];
for (const source of sources) workloads.push(await sample(source));

const given = expressionPatterns().flatMap(expand);
const givenNames = [...new Set(given.map((sequence) => namesOf(sequence).join(' ')))];
const chosen = chooseSequences(workloads, givenNames, Number(process.argv[2] ?? 800));
writeFileSync(OUTPUT, sourceOf(chosen));
workloads.forEach((runs, index) => {
  const ratio = instructionsPerDispatch(runs, [...givenNames, ...chosen]);
  console.log(`${basename(sources[index])}: ${ratio.toFixed(2)} instructions for each dispatch`);
});
