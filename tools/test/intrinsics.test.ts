// An update of the JDK can rename a method, move a field or change a result, and no program fails.
import { fileURLToPath } from 'node:url';
import { MethodField, StringField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { jdkLibraries } from '@zerospot/natives';
import { findJdk, newJdkVm } from '@zerospot/node-host';
import { linkMethod } from '@zerospot/runtime';
import { afterAll, expect, test } from 'vitest';
import { compileJava, jdkHome, jdkRelease } from './support/jdk.js';
import { backends, runJava, runZerospot } from './support/launch.js';

/** The intrinsics that a release has done away with. */
const GONE = { 'java/lang/StringLatin1.indexOf([BII)I': 21 };

const intrinsics = jdkLibraries
  .get(jdkRelease)
  .natives.flatMap(({ className, methods }) =>
    Object.entries(methods).map(([key, binding]) => ({ name: `${className}.${key}`, binding })),
  )
  .filter(({ name, binding }) => typeof binding === 'object' && !(GONE[name] <= jdkRelease));

const vm = await newJdkVm({
  jdk: findJdk({ JAVA_HOME: jdkHome }),
  interpreter: 'zero',
  useSnapshot: false,
});
afterAll(() => vm.dispose());
const classNamed = (name) => vm.dictionary.bootClass(name);
// No other class can be loaded before these two.
['java/lang/Object', 'java/lang/Class'].forEach(classNamed);

const classPath = () => [
  '-cp',
  compileJava(
    ['LongText', 'Meanings'].map((name) =>
      fileURLToPath(new URL(`intrinsics/${name}.java`, import.meta.url)),
    ),
  ),
];

test('each intrinsic finds its method, and becomes its kind', () => {
  expect(intrinsics.length).toBeGreaterThan(80);
  const off = intrinsics.filter(({ name, binding }) => {
    const method = classNamed(name.split('.')[0]).findMethod(...name.split('.')[1].split(/(?=\()/));
    // A native that does nothing may be one of another release.
    if (!method) return binding.kind !== MethodKind.empty;
    linkMethod(vm, method.address);
    return vm.arena.i32[method.address + MethodField.kind] !== binding.kind;
  });
  expect(off.map(({ name }) => name)).toEqual([]);
});

test.each([
  ['java/lang/String', { value: '[B', coder: 'B', hash: 'I' }],
  ['java/lang/AbstractStringBuilder', { value: '[B', coder: 'B', count: 'I' }],
])('the fields of %s lie where the entries look', (className, fields) => {
  for (const [name, descriptor] of Object.entries(fields)) {
    const { offset, descriptor: actual } = classNamed(className).findField(name);
    expect([name, offset, actual]).toEqual([name, StringField[name], descriptor]);
  }
});

test("the intrinsics on text do what the library's bytecodes do on java", async () => {
  const names = intrinsics
    .map(({ name }) => name)
    .filter((name) => /^java\/lang\/\w*String/.test(name));
  const args = [
    '--add-opens=java.base/java.lang=ALL-UNNAMED',
    ...classPath(),
    'Meanings',
    ...names,
  ];
  const expected = await runJava(['-Xint', ...args]);
  expect(expected.stdout.match(/ true /g)).toHaveLength(names.length);
  // The contract suite holds the other backend to the same.
  expect(await runZerospot([backends.at(-1), ...args])).toEqual(expected);
});

test('the library still calls them for its loops over text', async () => {
  const length = 1_000_000;
  const args = [backends.at(-1), '-XX:+CountBytecodes', ...classPath(), 'LongText', `${length}`];
  const { stdout, stderr } = await runZerospot(args);
  expect(stdout).toBe('true\n');
  // The boot takes about a million, and one loop over the text would take ten.
  expect(Number(/(\d+) bytecodes executed/.exec(stderr)[1])).toBeLessThan(2 * length);
});
