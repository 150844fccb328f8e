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
const caseOf = (sequence) => /case mine ;\)([^]*?)\(br \$next\)/.exec(fuse(sequence))[1];

test('what one part pushes and the next pops does not touch the stack', () => {
  expect(caseOf('iload iload imul istore')).not.toContain('sp');
});

test.each([
  ['i2d dneg', '(f64.neg (f64.convert_i32_s'],
  ['i2f f2d', '(f64.promote_f32 (f32.demote_f64 (f64.convert_i32_s'],
  ['fadd f2d', '(f64.promote_f32 (f32.demote_f64 (local.get'],
])('and is narrowed as the stack would narrow it: %s', (sequence, narrowing) => {
  expect(caseOf(sequence)).toContain(narrowing);
});

test('the dispatch is one jump table, with a place for every opcode', () => {
  expect(buildLoop(text, facts)).toMatch(/\(br_table (\d+ ){257}\(local.get \$opcode\)\)/);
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
