// What depends on how the process is started: its streams, its signals, its locale and its zone.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { compileJava, javaPath } from './support/jdk.js';
import { launcherPath, type LaunchOptions, run, runJava, runZerospot } from './support/launch.js';

const classes = compileJava({
  'Outside.java': `
import java.io.*;
import java.net.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;

public class Outside {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "count" -> System.out.println(System.in.readAllBytes().length);
            case "first" -> System.out.println(new FileInputStream(FileDescriptor.in).read());
            case "flood" -> {
                while (!System.out.checkError()) System.out.println("y".repeat(999));
                System.exit(7);
            }
            case "wait" -> {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
                Thread main = Thread.currentThread();
                new Thread(() -> {
                    while (!main.getStackTrace()[0].getMethodName().equals("readBytes")) Thread.yield();
                    System.out.println("reading");
                }).start();
                System.out.println(new BufferedReader(new InputStreamReader(System.in)).readLine());
            }
            case "locale" -> {
                System.out.println(Locale.getDefault() + " " + System.getProperty("native.encoding"));
                System.out.println(TimeZone.getDefault().getID() + " é");
                for (String text : List.of(args[1], System.getenv("WORD"), new File(".").list()[0])) {
                    System.out.println(text.chars().boxed().toList() + " " + new File(text).exists());
                }
            }
        }
    }
}`,
});
const cwd = mkdtempSync(join(tmpdir(), 'outside-'));
writeFileSync(join(cwd, 'café'), 'ABC');
afterAll(() => rmSync(cwd, { recursive: true }));

const words = (...args: string[]) => ['-cp', classes, 'Outside', ...args];

async function expectLikeJava(args: string[], options: LaunchOptions) {
  const expected = await runJava(words(...args), { cwd, ...options });
  expect(await runZerospot(words(...args), { cwd, ...options })).toEqual(expected);
  return expected;
}

describe('standard streams', () => {
  test('a long input is read to its end', async () => {
    const { stdout } = await expectLikeJava(['count'], { input: new Uint8Array(3_000_000) });
    expect(stdout).toBe('3000000\n');
  });

  test.each([
    ['a pipe keeps what was not read', 'printf ABC | { "$@" first; cat; }'],
    ['so does a file', '{ "$@" first; cat; } < café'],
    ['an empty device', '"$@" count < /dev/null'],
    ['a closed pipe is an error, not a signal', '{ "$@" flood; echo $? >&2; } | head -c 5'],
  ])('%s', async (_, script) => {
    const shell = (...command: string[]) =>
      run('sh', ['-c', script, 'sh', ...command, ...words()], { cwd });
    expect(await shell(process.execPath, launcherPath)).toEqual(await shell(javaPath));
  });

  test('other threads run while one waits for input', async () => {
    const { stdout } = await expectLikeJava(['wait'], {
      interact: (child) => child.stdout.once('data', () => child.stdin.write('late\n')),
    });
    expect(stdout).toBe('reading\nlate\nhook\n');
  });
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)('%s runs the shutdown hooks', async (signal, status) => {
  const outcome = await runZerospot(words('wait'), {
    interact: (child) => child.stdout.once('data', () => child.kill(signal)),
  });
  expect(outcome).toEqual({ stdout: 'reading\nhook\n', stderr: '', status });
});

test.each([
  { LC_ALL: 'C.UTF-8', TZ: ':Asia/Tokyo' },
  { LC_ALL: 'C', TZ: 'ABC-5:30' },
  { LC_ALL: 'xx_YY.UTF-8', TZ: 'no such zone' },
])('names and text with LC_ALL=$LC_ALL, TZ=$TZ', async (env) => {
  await expectLikeJava(['locale', 'café'], { env: { ...env, WORD: 'café' } });
});
