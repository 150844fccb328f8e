import { fileURLToPath } from 'node:url';
import { Bytecode } from '@zerospot/interpreter/constants';
import { expect, test } from 'vitest';
import { buildLoop, readLoop } from '../build/index.js';

// That the built cases do what their source says is tested by the contract suite.

const [text, facts] = await readLoop(fileURLToPath(new URL('../src', import.meta.url)));
const fuse = (sequence) => {
  const parts = sequence.split(' ').map((part) => part.split('|').map((name) => Bytecode[name]));
  return buildLoop(text, { ...facts, fusions: [{ name: 'mine', bytecode: 255, parts }] });
};
const caseOf = (sequence) => /case mine \*\/ \{([^]*?)break next/.exec(fuse(sequence))[1];

test('what one part pushes and the next pops does not touch the stack', () => {
  expect(caseOf('iload iload imul istore')).not.toContain('sp');
});

test.each([
  ['iadd ifeq', /\(\$\d \| 0\) === 0/],
  ['fadd f2d', /Math\.fround\(\$\d\)/],
  ['ladd lcmp', /BigInt\.asIntN\(64, \$\d\)/],
])('and is narrowed as the stack would narrow it: %s', (sequence, narrowing) => {
  expect(caseOf(sequence)).toMatch(narrowing);
});

test.each([
  ['ifeq iload', 'can only come last'],
  ['ireturn iload', 'can only come last'],
  ['istore arraylength', 'giving up after a change'],
  ['ladd l2i', 'computed as i64 cannot be read as i32'],
  ['iload|lload pop', 'must name one case'],
  ['iload frem', 'must name one case'],
])('the build refuses to fuse %s', (sequence, reason) => {
  expect(() => fuse(sequence)).toThrow(reason);
});
