import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import {
  Access,
  ClassBuilder,
  ConstantTag,
  InstructionList,
  Op,
  parseClassFile,
  Remapper,
  writeClassFile,
} from '@zerospot/classfile';
import { Jar, JImage, memorySource, rewriteJar } from '@zerospot/classpath';
import { afterAll, describe, expect, test } from 'vitest';
import { readClasses } from '../scripts/mutants/corpus.js';
import {
  recompute,
  refusalsHere,
  strippedBase,
  verifyOnJava,
  writeClasses,
} from '../scripts/stack-maps/recompute.js';
import { scratchFolder } from './support/install.js';
import {
  compileJava,
  javaPath,
  jdkHome,
  jdkModules,
  jdkTool,
  quickToolOptions,
  repositoryRoot,
} from './support/jdk.js';
import { run, runJava } from './support/launch.js';

const scratch = scratchFolder();
const image = JImage.open(jdkModules);
afterAll(() => image.close());
const fromImage = (name) => image.findClass(name);
const sources = [
  'test/editing/Main.java',
  'test/editing/Counted.java',
  'scripts/stack-maps/LinkAll.java',
];
const compiled = compileJava(
  sources.map((path) => join(repositoryRoot, 'tools', path)),
  ['-g'],
);
const classesLike = (pattern) =>
  new Map([...readClasses(compiled)].filter(([name]) => pattern.test(name)));
const java = (...args) => runJava(['-XX:TieredStopAtLevel=1', ...args]);

describe('a sample of java.base', () => {
  const sample = /^java\/(util\/regex|time\/format)\//;

  test('verifies with new frames, here and on java, and not without them', () => {
    const stripped = strippedBase(jdkHome, (path) => sample.test(path));
    const classes = recompute(stripped, image);
    expect(refusalsHere(classes, fromImage)).toEqual([]);
    classes.set('java/time/format/Parsed', stripped.get('java/time/format/Parsed'));
    const { linked, refusals } = verifyOnJava(
      javaPath,
      compiled,
      writeClasses(join(scratch, 'base'), classes),
    );
    expect(refusals[0]).toMatch(/^java.time.format.Parsed: java.lang.VerifyError/);
    expect(linked).toBe(classes.size - 1);
    expect(linked).toBeGreaterThan(100);
  });

  test('comes back from an InstructionList as it was, with no class looked up', () => {
    for (const name of ['java/util/regex/Pattern', 'java/util/concurrent/ConcurrentHashMap']) {
      const file = parseClassFile(image.findClass(name));
      const parts = (code) => [
        code.code.join(),
        code.exceptionTable,
        ...['LineNumberTable', 'LocalVariableTable', 'LocalVariableTypeTable'].map((table) =>
          code.attribute(table),
        ),
      ];
      for (const method of file.methods.filter((each) => each.attribute('Code'))) {
        const before = parts(method.attribute('Code'));
        new InstructionList(file, method).save();
        expect(parts(method.attribute('Code'))).toEqual(before);
      }
      expect(refusalsHere(new Map([[name, writeClassFile(file)]]), fromImage)).toEqual([]);
    }
  });
});

test('a remapped program has no old name left, and runs as before', async () => {
  const classes = classesLike(/^old\//);
  const rename = (text) => text.replaceAll('old', 'renamed').replaceAll('Old', 'Renamed');
  const member = (owner, name) =>
    owner.startsWith('old/') && name.startsWith('old') ? rename(name) : undefined;
  const renaming = {
    classes: (name) => (name.startsWith('old/') ? rename(name) : undefined),
    fields: member,
    // Overriding methods and a record's accessors must follow by themselves.
    methods: (owner, name) => (owner.endsWith('Point') ? undefined : member(owner, name)),
  };
  const remapper = new Remapper(renaming, (name) => classes.get(name), image);
  const files = [...classes.values()].map((bytes) => remapper.remap(parseClassFile(bytes)));

  const leftovers = files.flatMap(({ pool }) => {
    const entries = [...pool.entries()].map(([, constant]) => constant);
    const strings = entries
      .filter(({ tag }) => tag === ConstantTag.string)
      .map(({ stringIndex }) => pool.utf8(stringIndex));
    return entries
      .map(({ value }) => value)
      .filter((text) => /\bL?old|Old/.test(text) && !strings.includes(text));
  });
  // The names of the record constructor's parameters.
  expect(leftovers.sort()).toEqual(['oldColors', 'oldX']);

  const directory = writeClasses(
    join(scratch, 'remapped'),
    files.map((file) => [file.name, writeClassFile(file)]),
  );
  const before = await java('-cp', compiled, 'old.Main');
  expect(before.stdout).toContain('81\n9\nOldPoint[oldX=3, oldColors=[RED]] 1\n');
  expect(await java('-cp', directory, 'renamed.Main')).toEqual({
    ...before,
    stdout: rename(before.stdout),
  });
});

describe('instrument-jar.js', () => {
  const instrument = (...args) =>
    run(process.execPath, [join(repositoryRoot, 'tools/examples/instrument-jar.js'), ...args]);
  const contents = (path) =>
    new Map(
      [...new Jar(memorySource(fs.readFileSync(path))).entries()].map(({ name, read }) => [
        name,
        read(),
      ]),
    );

  const directory = writeClasses(join(scratch, 'jar'), classesLike(/^Counted(\$Other)?$/));
  fs.writeFileSync(join(directory, 'stored.txt'), 'a resource\n');
  const input = join(scratch, 'in put.jar');
  execFileSync(jdkTool('jar'), [
    ...quickToolOptions,
    'cf0e',
    input,
    'Counted',
    '-C',
    directory,
    '.',
  ]);

  test('counts on every thread, and changes nothing else, however often it is run', async () => {
    const output = join(scratch, 'new folder/öut.jar');
    expect(await instrument(input, output)).toEqual({ stdout: '', stderr: '', status: 0 });
    const once = fs.readFileSync(output);
    await instrument(output, output);
    expect(fs.readFileSync(output).equals(once)).toBe(true);

    const before = await java('-jar', input);
    expect(before.stdout).toMatch(
      /^class Counted\$Other Counted.main\(Counted.java:26\)\n-?\d+\na resource\n$/,
    );
    expect(await java('-jar', output)).toEqual(before);
    // main, choose, two constructors, and on each thread a lambda that calls `odd` 50,000 times.
    const { stderr } = await java('-Dzerospot.counts=true', '-jar', output);
    expect(stderr).toMatch(/Counter: 100006 entries, 350003 branches\n$/);
    expect(once.includes('a resource\n')).toBe(true);
  });

  test('unsigns, lists its package in a module, and says what it leaves', async () => {
    const big = new ClassBuilder('Big');
    for (const [name, size] of [
      ['full', 65534],
      ['nearly', 65530],
    ]) {
      big.method(Access.static, name, '()V', (code) =>
        code.raw(...new Uint8Array(size - 2)).jump(Op.goto, code.here()),
      );
    }
    const module = parseClassFile(image.find('java.logging', 'module-info.class'));
    module.setAttribute('ModulePackages', []);
    const additions = {
      'META-INF/versions/11/Big.class': big.toBytes(),
      'META-INF/versions/9/module-info.class': writeClassFile(module),
      'templates/Big.class': big.toBytes(),
      'Junk.class': new Uint8Array(3),
      'META-INF/KEY.SF': new Uint8Array(1),
      'META-INF/key.rsa': new Uint8Array(1),
    };
    const path = join(scratch, 'odd.jar');
    fs.writeFileSync(path, rewriteJar(fs.readFileSync(input), new Map(Object.entries(additions))));
    const { stderr, status } = await instrument(path, path);
    expect(status).toBe(0);
    expect(stderr.trimEnd().split('\n')).toEqual(
      [
        'no branch counters: Cannot write Big.full',
        'no entry counter: Cannot write Big.full',
        'no branch counters: Cannot write Big.nearly',
        'templates/Big.class is copied',
        'Junk.class is copied',
        'signature',
      ].map((text) => expect.stringContaining(text)),
    );

    const after = contents(path);
    const file = (name) => parseClassFile(after.get(`META-INF/versions/${name}.class`));
    expect(file('11/Big').methods.map((each) => each.attribute('Code').code.length)).toEqual([
      65535, 65534,
    ]);
    const declared = file('9/module-info');
    expect(
      after.has(
        `${declared.pool.packageName(declared.attribute('ModulePackages')[0])}/Counter.class`,
      ),
    ).toBe(true);
    expect([...after.keys()].filter((name) => /key/i.test(name))).toEqual([]);
    for (const name of ['templates/Big.class', 'Junk.class'])
      expect(after.get(name).join()).toBe(additions[name].join());
  });

  test.each([
    ['not a zip file', join(directory, 'stored.txt')],
    ['no such file', join(scratch, 'absent.jar')],
  ])('refuses bad input in one line, and leaves OUT be: %s', async (reason, path) => {
    const before = fs.readFileSync(input);
    const { stderr, status } = await instrument(path, input);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(new RegExp(`^instrument-jar: .*${reason}.*\n$`)),
    ]);
    expect(fs.readFileSync(input).equals(before)).toBe(true);
  });
});
