// What a process inherits and hands on: descriptors and their offsets, signals, bytes, its zone.
// Each script runs once with `java` and once with zerospot as "$@".
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { compileJava, javaPath } from './support/jdk.js';
import { launcherPath, run } from './support/launch.js';

const classes = compileJava({
  'Heir.java': `
import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;

public class Heir {
    public static void main(String[] words) throws Exception {
        for (String word : words) {
            switch (word) {
                case "available" -> { while (System.in.available() == 0) Thread.sleep(1); }
                case "byte" -> new FileInputStream(FileDescriptor.in).read();
                case "skip" -> System.out.println(System.in.skip(2) + " " + new FileInputStream(FileDescriptor.in).getChannel().position());
                case "patch" -> {
                    FileChannel out = new FileOutputStream(FileDescriptor.out).getChannel();
                    long start = out.position();
                    out.write(ByteBuffer.wrap("?body".getBytes()));
                    out.write(ByteBuffer.wrap("4".getBytes()), start);
                }
                case "close-in" -> System.in.close();
                case "close-out" -> System.out.close();
                case "flood" -> { for (; ; ) System.out.print("y".repeat(9999)); }
                case "watchdog" -> new Timer().schedule(new TimerTask() { public void run() { Runtime.getRuntime().halt(7); } }, 200);
                case "sleep" -> Thread.sleep(20_000);
                case "zone" -> System.out.println(TimeZone.getDefault().getID() + " " + TimeZone.getDefault().getOffset(new Date().getTime()));
                case "direct" -> System.out.println(ByteBuffer.allocateDirect(700 << 20).putInt((700 << 20) - 4, 5).getInt((700 << 20) - 4));
                case "files" -> {
                    try (RandomAccessFile file = new RandomAccessFile(Files.writeString(Path.of("made"), "abcdef").toFile(), "rw")) {
                        file.seek(4);
                        System.out.println(file.readLine() + " " + List.of(new File(".").list()).contains("made"));
                        file.getChannel().tryLock();
                    } catch (IOException e) {
                        System.out.println(e);
                    }
                }
                default -> new ProcessBuilder("sh", "-c", word).inheritIO().start().waitFor();
            }
        }
    }
}`,
});
const cwd = mkdtempSync(join(tmpdir(), 'inherited-'));
writeFileSync(join(cwd, 'text'), 'header\nabcdef');
afterAll(() => rmSync(cwd, { recursive: true }));

async function outputOf(script: string, ...command: string[]) {
  const words = [...command, '-cp', classes, 'Heir'];
  return (await run('bash', ['-c', script, 'bash', ...words], { cwd })).stdout;
}

test.each([
  ['asking for input takes none', 'printf abc | "$@" available cat', 'abc'],
  ['nor does reading take more', '{ sleep .3; printf abc; } | "$@" byte cat', 'bc'],
  ["a file's offset is inherited and handed on", '{ read; "$@" skip cat; } <text', '2 9\ncdef'],
  ['so is that of the output', '{ printf HEAD:; "$@" patch; } >out; cat out', 'HEAD:4body'],
  ['a closed input is empty for a child', '"$@" close-in "wc -c" <text', '0\n'],
  [
    'a closed output ends for its reader',
    '"$@" close-out "until rm ended; do sleep .01; done" | { cat; touch ended; echo ended; }',
    'ended\n',
  ],
  [
    'a full output stops one thread',
    'mkfifo full; "$@" watchdog flood 1<>full; echo $?; rm full',
    '7\n',
  ],
  ['a child gets three descriptors', '"$@" "test -e /dev/fd/9 || echo closed" 9<text', 'closed\n'],
  ['and any bytes', `V=$'\\xe9' "$@" 'printf %s "$V" | od -An -tx1'`, ' e9\n'],
  ['nohup protects', `nohup "$@" 'kill -HUP $PPID $$; sleep .2' 'echo alive' | cat`, 'alive\n'],
  ['SIGUSR1 ends the run', `"$@" 'kill -USR1 $PPID' sleep; echo $?`, '138\n'],
  ['TZ may be a path', 'TZ=:/usr/share/zoneinfo/Asia/Tokyo "$@" zone', / 32400000\n$/],
  ['or a rule', 'TZ=AAA-1BBB,0/0,J365/25 "$@" zone', / 7200000\n$/],
  ['a large heap leaves direct memory', '"${@:1:$#-1}" -Xmx1500m Heir direct', '5\n'],
])('%s', async (_, script, expected) => {
  const output = await outputOf(script, process.execPath, launcherPath);
  expect(output).toEqual(typeof expected === 'string' ? expected : expect.stringMatching(expected));
  expect(output).toBe(await outputOf(script, javaPath));
});

test('with no addons, files, streams and children work, and the rest is refused', async () => {
  const script = 'printf abc | "$@" files "cat; echo"';
  expect(await outputOf(script, process.execPath, '--no-addons', launcherPath)).toBe(
    'ef true\njava.io.IOException: zerospot does not support file locks on this system\nabc\n',
  );
});
