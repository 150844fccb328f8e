import { expect, test } from 'vitest';
import { appendOutput, CONSOLE_CHARACTERS, type Output } from '../common/protocol.js';
import { fileNameOf, problemsIn } from '../worker/javac-text.js';

test.each([
  ['class A { public enum B {} } public final class Größe {}', 'Größe.java'],
  [
    '// public class No\n/* public class No */ class A { char c = \'}\'; String s = "} public class No"; }',
    'A.java',
  ],
  ['package a.b;\r\nimport x.Y;\r\npublic record Point(int x) {}', 'Point.java'],
  ['class A { String s = """\n } public class No """; }', 'A.java'],
  ['public class', 'Main.java'],
  ['', 'Main.java'],
])('%j belongs in %s', (source, name) => {
  expect(fileNameOf(source)).toBe(name);
});

test('a problem has its place and its details', () => {
  const text =
    'A.java:3: error: cannot find symbol\n  f(x);\n    ^\n  symbol:   variable x\n1 error\n';
  expect(problemsIn(text)).toEqual([
    {
      severity: 'error',
      line: 3,
      column: 5,
      message: 'cannot find symbol\n  symbol:   variable x',
    },
  ]);
});

test('a console joins what belongs together, and keeps only its end', () => {
  const outputs: Output[] = [];
  const out = (text, step) => ({ stream: 'out' as const, text, step });
  expect(appendOutput(outputs, [out('a', 1), out('b', 1), out('cd', 2)])).toBe(false);
  expect(outputs).toEqual([out('ab', 1), out('cd', 2)]);
  const long = 'x'.repeat(CONSOLE_CHARACTERS - 1);
  expect(appendOutput(outputs, [out(long, 3)])).toBe(true);
  expect(outputs).toEqual([out('d', 2), out(long, 3)]);
});
