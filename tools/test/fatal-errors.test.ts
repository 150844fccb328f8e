// What users see of a fault in the VM itself, and of bad input that must not look like one.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from './support/install.js';
import { compileJava, jdkHome, jdkRelease, repositoryRoot } from './support/jdk.js';
import { backends, launcherPath, run, runZerospot } from './support/launch.js';

const cwd = scratchFolder();
fs.mkdirSync(join(cwd, 'node_modules'));
for (const name of ['@zerospot', 'zerospot', 'koffi']) {
  fs.symlinkSync(join(repositoryRoot, 'node_modules', name), join(cwd, 'node_modules', name));
}
function save(name, content) {
  fs.writeFileSync(join(cwd, name), content);
  return `./${name}`;
}

const classes = compileJava({
  'Faults.java': `public class Faults {
    static void plant(int depth) { if (depth > 0) plant(depth - 1); else new java.io.File("planted").mkdir(); }
    static double flip(double value) { return -value; }
    static int[] victim = new int[1];
    static sun.misc.Unsafe unsafe() throws Exception {
      var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return (sun.misc.Unsafe) field.get(null);
    }
    public static void main(String[] args) throws Exception {
      try {
        switch (args[0]) {
          case "plant" -> plant(Integer.parseInt(args[1]));
          case "flip" -> flip(1);
          case "wildRead" -> unsafe().getLong(1L << 40);
          case "wildReference" -> {
            Object[] holder = { victim };
            unsafe().putInt(holder, (long) sun.misc.Unsafe.ARRAY_OBJECT_BASE_OFFSET, Integer.decode(args[1]));
            System.exit(((int[]) holder[0]).length);
          }
          case "huge" -> "xy".repeat(270_000_000).intern();
          case "lengthy" -> new java.io.File("lengthy").mkdir();
          case "load" -> Class.forName("Faults$Other", false, null);
        }
      } catch (Throwable thrown) {
        System.out.println(thrown);
      }
    }
    static class Other {}
    public static class Printed { public String toString() { plant(0); return ""; } }
  }`,
});
const FAULTS = ['-cp', classes, 'Faults'];
const hasTemplates = backends.includes('-template');

describe('a JavaScript error in a native', () => {
  const bug = save(
    'bug.cjs',
    `const fs = require('node:fs');
    const { mkdirSync } = fs;
    const buggy = () => new TypeError('planted');
    const planted = buggy();
    fs.mkdirSync = (path, ...rest) => {
      if (String(path).endsWith('planted')) throw planted;
      if (String(path).endsWith('lengthy')) 'x'.repeat(2 ** 30);
      return mkdirSync(path, ...rest);
    };`,
  );
  const node = (...args) => run(process.execPath, ['-r', bug, ...args], { cwd });

  test.each([[[]], [['-XX:+UseOSThreadsALot']]])(
    'ends the VM with a report, which Java cannot catch: %j',
    async (options) => {
      const { stdout, stderr, status } = await node(
        launcherPath,
        ...options,
        ...FAULTS,
        'plant',
        '99',
      );
      expect({ stdout, status }).toEqual({ stdout: '', status: 134 });
      const lines = stderr.trimEnd().split('\n');
      expect(lines.slice(0, 5)).toEqual([
        '#',
        '# A fatal error has been detected by zerospot:',
        '#',
        '#   TypeError: planted',
        expect.stringMatching(/^# {3}in the thread "main"/),
      ]);
      expect(stderr).toMatch(
        jdkRelease === 17
          ? /Java frames:\n.*createDirectory\(Native Method\)\n.*File\.mkdir/
          : /Java frames:\n.*createDirectory0\(Native Method\)\n.*createDirectory\(.*\n.*File\.mkdir/,
      );
      expect(stderr).toMatch(/at Faults.plant\(Faults.java:2\)\n# {3}\.\.\.\n/);
      expect(stderr).toMatch(/JavaScript frames:\n.*buggy/);
      expect(lines.length).toBeLessThan(60);
    },
  );

  test('is an OutOfMemoryError if it only says that something is too large', async () => {
    expect(await node(launcherPath, ...FAULTS, 'lengthy')).toEqual({
      stdout: expect.stringMatching(/^java.lang.OutOfMemoryError: .*Invalid string length/),
      stderr: '',
      status: 0,
    });
  });

  test('rejects an embedder with the same report, also if it comes while printing', async () => {
    const script = save(
      'embedder.mjs',
      `import { createVm } from 'zerospot';
      const tell = (error) => console.log(JSON.stringify([error.reason, error.cause.message, error.message]));
      const vm = await createVm({ classPath: process.argv[2] });
      await vm.runMain('Faults', ['plant', '0']).catch(tell);
      const other = await createVm({ classPath: process.argv[2] });
      const object = await other.class('Faults$Printed').new();
      process.on('warning', () => {});
      String(object);
      await object.hashCode().catch(tell);`,
    );
    const { stdout, stderr } = await node(script, classes);
    const told = stdout.trimEnd().split('\n');
    expect(told, stderr).toHaveLength(2);
    for (const line of told) {
      expect(JSON.parse(line)).toEqual([
        'failure',
        'planted',
        expect.stringMatching(/TypeError: planted\n[^]*at Faults.plant\(Faults.java:2\)/),
      ]);
    }
  });
});

describe('bad input', () => {
  test('a working directory that has been removed', async () => {
    const script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" "$1" -cp . Main';
    const { status, stdout } = await run('sh', ['-c', script, process.execPath, launcherPath], {
      cwd,
    });
    expect([status, ...stdout.split('\n').slice(0, 2)]).toEqual([
      1,
      'Error occurred during initialization of VM',
      'java.lang.Error: Properties init: Could not determine current working directory.',
    ]);
  });

  test('a string that is too long for JavaScript is an OutOfMemoryError', async () => {
    const { stdout, status } = await runZerospot([...FAULTS, 'huge']);
    expect(stdout).toMatch(/^java.lang.OutOfMemoryError: Requested string length exceeds VM limit/);
    expect(status).toBe(0);
  });

  test('on the boot class path, a broken jar is passed over, and a broken entry is named', async () => {
    const jar = join(jdkHome, 'bin/jar');
    await run(jar, ['cfM', 'entry.jar', '-C', classes, 'Faults$Other.class'], { cwd });
    const bytes = fs.readFileSync(join(cwd, 'entry.jar'));
    const path = [
      save('empty.jar', ''),
      save('cut.jar', bytes.subarray(0, -30)),
      save('entry.jar', bytes.fill(0xff, 48, 70)),
    ].join(':');
    expect(await runZerospot([`-Xbootclasspath/a:${path}`, ...FAULTS, 'load'], { cwd })).toEqual({
      stdout: expect.stringMatching(
        /^java.lang.NoClassDefFoundError: .\/entry.jar: .*Faults\$Other/,
      ),
      stderr: '',
      status: 0,
    });
  });
});

test.each([...backends.map((backend) => [backend, '0x10000000']), ['-zero', '0x20000000']])(
  'a reference to no object is reported, and does not spin: %s %s',
  async (backend, reference) => {
    const { stderr, status } = await runZerospot([backend, ...FAULTS, 'wildReference', reference]);
    expect(stderr).toMatch(/the heap is damaged\n.*at checkcast in Faults.main/);
    expect(status).toBe(134);
  },
);

describe.runIf(hasTemplates)('a fault in machine code', () => {
  const faulty = save(
    'faulty.mjs',
    `import { Bytecode } from '@zerospot/interpreter/constants';
    import { dtos, TemplateInterpreter } from '@zerospot/template-interpreter';
    const templates = (define) => define(Bytecode.dneg, dtos, dtos, (masm) => masm.ud2());
    export default (arena) => new TemplateInterpreter(arena, { templates });`,
  );

  test.each([
    [[], /^Error: The backend/],
    [['-XX:+UseOSThreadsALot'], /OSThread-1 died/],
  ])('names the signal, the codelet and the frame: %j', async (options, opening) => {
    const args = [`--backend=${faulty}`, ...options, ...FAULTS, 'flip'];
    const { stderr, status } = await runZerospot(args, { cwd });
    expect(stderr).toMatch(opening);
    expect(stderr).toMatch(/SIGILL in the codelet "dneg \(replaced\)"/);
    expect(stderr).toMatch(/"main", at dneg in Faults.flip.* @ 1 \(Faults.java:3\)/);
    expect(status).toBe(options.length ? 134 : 1);
  });

  test('Unsafe cannot read a wild address, but can forge a reference', async () => {
    expect((await runZerospot([...FAULTS, 'wildRead'])).stdout).toMatch(/^java.lang.InternalError/);
    const { stderr, status } = await runZerospot([...FAULTS, 'wildReference', '0x20000000']);
    expect(stderr).toMatch(/MachineFault: SIGSEGV in the codelet ".*checkcast.*"/);
    expect(stderr).toMatch(/Java frames:\n# {3}at Faults.main\(Faults.java:19\)\n/);
    expect(status).toBe(134);
  });

  const other = save(
    'other.mjs',
    `import { once } from 'node:events';
    import { isMainThread, Worker } from 'node:worker_threads';
    import koffi from 'koffi';
    import { Arena } from '@zerospot/arena';
    import { TemplateInterpreter } from '@zerospot/template-interpreter';
    const libc = koffi.load(null);
    const handler = () => {
      const action = new BigUint64Array(19);
      libc.func('int sigaction(int, void *, void *)')(11, null, action);
      return action[0];
    };
    const before = handler();
    new TemplateInterpreter(new Arena()).dispose();
    if (isMainThread) {
      const ours = handler();
      await once(new Worker(new URL(import.meta.url)), 'exit');
      console.log(ours !== before && handler() === ours ? 'installed once' : 'not so');
      // (module (memory 0) (func i32.const 0 i32.load drop) (start 0))
      const bytes = Buffer.from('0061736d010000000104016000000302010005030100000801000a0a01080041002802001a0b', 'hex');
      await WebAssembly.instantiate(bytes).catch((error) => console.log(error.message));
      if (process.argv[2] === 'read') libc.func('size_t strlen(intptr_t)')(8);
      else libc.func('int raise(int)')(8);
    }`,
  );

  test.each([
    ['read', 139],
    ['raise', 136],
  ])('a fault elsewhere goes where it went before: %s', async (what, status) => {
    const script = 'ulimit -c 0; exec "$0" "$@"';
    expect(await run('sh', ['-c', script, process.execPath, other, what], { cwd })).toEqual({
      stdout: expect.stringMatching(/^installed once\n.*memory access out of bounds\n$/),
      stderr: '',
      status,
    });
  });
});
