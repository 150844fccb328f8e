import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dependenciesOf } from '../../packages/natives/src/boot/environment.js';
import { compileJava, jdkRelease } from './support/jdk.js';
import {
  backends,
  launcherPath,
  type LaunchOptions,
  run,
  runJava,
  runZerospot,
} from './support/launch.js';

const SURROUNDINGS = `
import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.ThreadLocalRandom;

public class Surroundings {
  public static void main(String[] args) {
    if (args.length > 1) {
      Integer[] evens = new Integer[500];
      for (int i = 0; i < evens.length; i++) evens[i] = 2 * i;
      System.out.println(Set.of(evens));
      return;
    }
    if (args.length > 0) {
      System.out.println(ThreadLocalRandom.current().nextLong() + " " + Math.random() + " " + UUID.randomUUID());
      return;
    }
    for (String name : new TreeSet<>(System.getProperties().stringPropertyNames())) {
      if (name.matches("(user|file|native|os|mine|jdk.module|java.(class|io)|sun.j).*")) {
        System.out.println(name + "=" + System.getProperty(name));
      }
    }
    System.out.println(System.getProperty("java.vm.specification.version") + " " + System.getProperty("java.vm.name").equals("other"));
    System.out.println(System.getProperty("sun.boot.library.path") + " " + java.nio.ByteBuffer.allocateDirect(9000).capacity());
    System.out.println(Locale.getDefault() + " " + String.format("%,.1f", 1234.5) + " " + "I".toLowerCase());
    System.out.println(Charset.defaultCharset() + " \\u00e9");
    System.out.println(new File("x").getAbsolutePath() + " " + Path.of("x").toAbsolutePath());
    System.out.println(Surroundings.class.getResource("Surroundings.class"));
    System.out.println(Runtime.getRuntime().availableProcessors() + " " + Thread.activeCount());
    System.out.println((Integer.valueOf(500) == Integer.valueOf(500)) + " " + ("java.home".intern() == "java.home"));
    System.out.println(String.class.getModule().isOpen("java.lang", Surroundings.class.getModule()));
    System.out.println(ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent());
  }
}`;

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'snapshot-')));
const firstDirectory = join(scratch, 'first-run-secret');
const cache = join(scratch, 'zerospot');
let program: string[];

const launch = (args: string[], options: LaunchOptions = {}) =>
  runZerospot(args, { ...options, env: { XDG_CACHE_HOME: scratch, ...options.env } });
const cached = (kind) =>
  fs.readdirSync(cache).flatMap((name) => (name.includes(kind) ? join(cache, name) : []));

let expected: string;
let snapshot: string;
beforeAll(async () => {
  program = ['-cp', compileJava({ 'Surroundings.java': SURROUNDINGS }), 'Surroundings'];
  fs.mkdirSync(firstDirectory);
  const options = { cwd: firstDirectory, env: { TOKEN: 'first-run-secret' } };
  await launch(['-Dmine=first-run-secret', ...program], options);
  [snapshot] = cached('snapshot');
  expected = (await runJava(program)).stdout;
});
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

describe('a run from the snapshot', () => {
  const cases: [string, string[], LaunchOptions?][] = [
    ['another directory', [], { cwd: scratch }],
    ['the C locale', [], { env: { LC_ALL: 'C' } }],
    ['its own properties', ['-Dmine=1', '-Duser.language=tr', '-Duser.country=TR']],
    ['another encoding', ['-Dfile.encoding=ISO-8859-1', '-Djava.io.tmpdir=/elsewhere']],
    ['fewer processors', ['-XX:ActiveProcessorCount=1', '-Xmx32m']],
    ['a property that the boot reads', ['-Djava.lang.Integer.IntegerCache.high=1000']],
    ['another line separator', ['-Dline.separator=|']],
    [
      "the VM's own properties",
      [
        '-Djava.vm.name=other',
        '-Djava.vm.specification.version=5',
        '-Dsun.nio.MaxDirectMemorySize=2K',
        '-Dsun.boot.library.path=/more',
      ],
    ],
  ];
  test.each(cases)('sees %s as java does', async (_, options, launchOptions) => {
    const args = [...options, ...program];
    const { stdout, stderr } = await runJava(args, launchOptions);
    for (const backend of backends) {
      expect(await launch([backend, ...args], launchOptions)).toEqual({
        stdout,
        stderr,
        status: 0,
      });
    }
    expect(cached('snapshot')).toEqual([snapshot]);
  });

  test('has its own random numbers', async () => {
    const draw = async () => (await launch([...program, 'random'])).stdout.trim().split(' ');
    const numbers = [...(await draw()), ...(await draw())];
    expect(new Set(numbers).size).toBe(6);
  });

  test('has its own order of Set.of, unless it is deterministic', async () => {
    const order = async (...options: string[]) =>
      (await launch([...options, ...program, 'order', 'only'])).stdout;
    const first = await order();
    let other = first;
    for (let tries = 0; tries < 8 && other === first; tries++) other = await order();
    expect(other).not.toBe(first);
    const seeded = await order('--deterministic=1');
    expect(await order('--deterministic=1')).toBe(seeded);
    expect(await order('--deterministic=2')).not.toBe(seeded);
  });

  test('has the modules that its options ask for', async () => {
    const args = [
      '--add-opens=java.base/java.lang=ALL-UNNAMED',
      '--add-modules=jdk.incubator.vector',
      ...program,
    ];
    const want = await runJava(args);
    expect(await launch(args)).toEqual(want);
    expect(await launch(args)).toEqual(want);
  });
});

describe('a snapshot', () => {
  test('names the properties that the boot has kept, and no others', () => {
    const text = fs.readFileSync(snapshot, 'latin1');
    const names = JSON.parse(/"consultedProperties":(\[.*?\])/.exec(text)[1]);
    const kept = [
      'java.lang.Integer.IntegerCache.high',
      'path.separator',
      jdkRelease < 21 ? 'sun.reflect.noInflation' : 'jdk.reflect.useNativeAccessorOnly',
      'java.locale.useOldISOCodes',
    ];
    expect(names).toEqual(expect.arrayContaining(kept));
    for (const name of ['user.dir', 'line.separator', 'http.proxyHost', 'java.base']) {
      expect(names).not.toContain(name);
    }
  });

  test.each([
    ['host', 'monotonicNanos', 'java/util/Random', true],
    ['host', 'monotonicNanos', 'java/util/ImmutableCollections', false],
    ['property', 'user.dir', 'sun/nio/fs/DefaultFileSystemProvider', true],
    ['property', 'user.dir', 'java/io/File', false],
    ['property', '*', 'java/io/File', true],
  ] as const)('after a read of %s %s by %s is refused: %s', (kind, name, reader, isRefused) => {
    const read = { kind, name, reader };
    expect(dependenciesOf([read]).stale).toBe(isRefused ? read : undefined);
  });
});

describe('the cache', () => {
  test('holds nothing of the run that filled it, and is private', () => {
    for (const name of fs.readdirSync(cache)) {
      expect(fs.readFileSync(join(cache, name)).includes('first-run-secret')).toBe(false);
      expect(fs.statSync(join(cache, name)).mode & 0o077).toBe(0);
    }
  });

  test.each(backends)(
    "keeps V8's bytecode for %s, whatever flags a long run set",
    async (backend) => {
      const source =
        'class Nap { public static void main(String[] a) throws Exception { Thread.sleep(200); } }';
      const nap = [backend, '-cp', compileJava({ 'Nap.java': source }), 'Nap'];
      for (const path of cached('launcher')) fs.rmSync(path);
      expect(await launch(nap)).toEqual({ stdout: '', stderr: '', status: 0 });
      const [path] = cached('~launcher');
      const { ino } = fs.statSync(path);
      await launch(nap);
      expect(fs.statSync(path).ino).toBe(ino);
    },
  );

  test('gains the bytecode that a later program needs, and then stays as it is', async () => {
    const status = () => fs.statSync(cached('~launcher-v')[0]);
    for (const path of cached('launcher')) fs.rmSync(path);
    await launch(['-Xint', '-version']);
    const { size } = status();
    await launch(['-Xint', ...program]);
    expect(status().size).toBeGreaterThan(size);
    await launch(['-Xint', ...program]);
    const { ino } = status();
    await launch(['-Xint', '-version']);
    await launch(['-Xint', ...program]);
    expect(status().ino).toBe(ino);
  });

  test("keeps V8's bytecode for createVm, whose errors are still the package's", async () => {
    const script = `const { createVm, JavaException } = require(process.argv[1]);
      createVm().then((vm) => vm.class('java.lang.Integer').parseInt('x'))
        .catch((error) => console.log(error instanceof JavaException));`;
    const args = ['--eval', script, join(launcherPath, '../../dist/index.js')];
    const embed = () => run(process.execPath, args, { env: { XDG_CACHE_HOME: scratch } });
    await embed();
    const [path] = cached('~embedding');
    const { ino } = fs.statSync(path);
    expect(await embed()).toEqual({ stdout: 'true\n', stderr: '', status: 0 });
    expect(fs.statSync(path).ino).toBe(ino);
  });

  test('is made again when its files are damaged or cut short', async () => {
    const whole = fs.readFileSync(snapshot);
    for (const name of fs.readdirSync(cache)) fs.truncateSync(join(cache, name), 2);
    const damaged = Buffer.from(whole);
    damaged[damaged.length >> 1] ^= 1;
    fs.writeFileSync(snapshot, damaged);
    expect((await launch(program)).stdout).toBe(expected);
    expect(fs.readFileSync(snapshot).equals(whole)).toBe(true);
  });

  test.runIf(process.platform === 'linux')('says at a terminal that it is being made', async () => {
    fs.rmSync(snapshot);
    const command = `'${process.execPath}' '${launcherPath}' --version`;
    const { stdout } = await run('script', ['-qec', command, '/dev/null'], {
      env: { XDG_CACHE_HOME: scratch },
    });
    const [notice, rest] = stdout.split('\r\x1b[K');
    expect([notice, rest]).toEqual([
      expect.stringMatching(/^Saving a snapshot.*$/),
      expect.stringMatching(/^openjdk /),
    ]);
  });

  test('does not trust a file that others can write', async () => {
    fs.chmodSync(snapshot, 0o666);
    expect((await launch(program)).stdout).toBe(expected);
    expect(fs.statSync(snapshot).mode & 0o077).toBe(0);
  });

  test('is left with no part of a file that has no room', async () => {
    const env = { XDG_CACHE_HOME: join(scratch, 'small') };
    const args = ['-c', 'ulimit -f 100; exec "$0" "$@"', launcherPath, ...program];
    expect(await run('sh', args, { env })).toEqual({ stdout: expected, stderr: '', status: 0 });
    expect(fs.readdirSync(join(scratch, 'small/zerospot'))).toEqual([]);
  });

  test('is done without where it cannot be written', async () => {
    const outcome = await launch(program, { env: { XDG_CACHE_HOME: snapshot } });
    expect(outcome).toEqual({ stdout: expected, stderr: '', status: 0 });
  });
});
