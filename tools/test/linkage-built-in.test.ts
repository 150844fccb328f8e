// Classes that the boot and application loaders define are checked as any others are.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Access, Op } from '@zerospot/classfile';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { m, OBJECT, PUBLIC_STATIC, TEXT, type } from './linkage/parts.js';
import { compileJava, jdkTool, quickToolOptions } from './support/jdk.js';
import { runJava, runZerospot } from './support/launch.js';

const runs = (name: string, body, options = {}) =>
  type(name, options, (builder) =>
    builder.method(PUBLIC_STATIC, 'run', `()L${OBJECT};`, (code) => body(code).return('A')),
  );
const says = (text: string) => (code) => code.push(text);
const calls = (name: string) => (code) => code.invoke(Op.invokestatic, name, 'm', TEXT);
const secretive = (name: string) => type(name, {}, m(Access.private | Access.static));

const folders = {
  boot: [
    runs('Versioned', says('base')),
    runs('BootPrivate', calls('BootSecret')),
    secretive('BootSecret'),
    runs('BootUnexported', (code) => code.push({ class: 'jdk/internal/misc/VM' })),
    runs('BootFinal', says('loaded'), { superName: 'java/lang/String' }),
    runs('BootSealed', says('loaded'), { interfaces: ['java/lang/constant/ConstantDesc'] }),
    runs('BootLater', says('loaded'), { version: 62 }),
  ],
  'boot/META-INF/versions/9': [runs('Versioned', says('nine'), { version: 53 })],
  application: [runs('OddName', says('loaded'))],
};
folders.application[0].pool.addClass('two//slashes');
const names = folders.boot.flatMap(({ file }) => (file.method('run') ? [file.name] : []));

const directory = mkdtempSync(join(tmpdir(), 'linkage-'));
const jar = join(directory, 'boot.jar');
let classPath: string;

beforeAll(() => {
  for (const [folder, builders] of Object.entries(folders)) {
    for (const builder of builders) {
      const file = join(directory, folder, `${builder.file.name}.class`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, builder.toBytes());
    }
  }
  writeFileSync(join(directory, 'boot/META-INF/MANIFEST.MF'), 'Multi-Release: true\n');
  execFileSync(jdkTool('jar'), [...quickToolOptions, '-cMf', jar, '.'], {
    cwd: join(directory, 'boot'),
  });
  const driver = compileJava([
    fileURLToPath(new URL('linkage/BuiltInDriver.java', import.meta.url)),
  ]);
  classPath = [driver, join(directory, 'application')].join(delimiter);
});
afterAll(() => rmSync(directory, { recursive: true }));

test('-Xbootclasspath/a', async () => {
  const args = [`-Xbootclasspath/a:${jar}`, '-cp', classPath, 'BuiltInDriver', ...names];
  const { stdout } = await runJava(['-Xint', ...args]);
  expect(stdout).toContain('Versioned: base');
  const actual = await runZerospot(args);
  expect(actual.stdout, actual.stderr).toBe(stdout);
});

// Early updates of JDK 17 let this pass, so `java` is not asked.
test('an illegal name on the class path', async () => {
  const { stdout } = await runZerospot(['-cp', classPath, 'BuiltInDriver', 'OddName']);
  expect(stdout).toContain('ClassFormatError: Illegal class name "two//slashes"');
});
