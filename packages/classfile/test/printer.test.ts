import { expect, test } from 'vitest';
import {
  Access,
  ClassBuilder,
  ClassFormatError,
  Op,
  parseClassFile,
  printClass,
  printMethod,
} from '../src/index.js';
import { everything } from './sample.js';

test('every constant, attribute and operand is printed', async () => {
  await expect(`${printClass(parseClassFile(everything().bytes))}\n`).toMatchFileSnapshot(
    'sample.txt',
  );
});

test('control characters, bidirectional marks and lone surrogates are escaped', () => {
  const method = new ClassBuilder('A').method(Access.static, 'a\nb', '()V', (code) =>
    code.push('\x1b[2J\u202e\ud800"😀'),
  );
  expect(printMethod(method)).toContain('static void a\\nb();');
  expect(printMethod(method)).toContain('String "\\u001b[2J\\u202e\\ud800\\"😀"');
});

test('an instruction with a dangling index is still shown', () => {
  const method = new ClassBuilder('A').method(0, 'm', '()V', (code) => code.indexed(Op.new, 999));
  expect(printMethod(method)).toMatch(/new +#999 +\/\/ invalid/);
});

test('a small class cannot make a huge listing', () => {
  const { file, pool } = new ClassBuilder('A');
  file.interfaces = Array(65535).fill(pool.addClass('x'.repeat(65535)));
  expect(() => printClass(file)).toThrow(ClassFormatError);
});
