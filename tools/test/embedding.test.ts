import {
  createReadStream,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { createVm, JavaException, VmEndedError } from '../../packages/zerospot/dist/index.js';
import { compileJava, jdkHome, repositoryRoot } from './support/jdk.js';
import { backends, run } from './support/launch.js';

const classPath = compileJava([`${repositoryRoot}tools/test/embedding/Guest.java`]);
const start = (options = {}) => createVm({ classPath, javaHome: jdkHome, ...options });

/** Collects what a VM writes. */
function capture() {
  const sink = { text: '', write: (bytes) => (sink.text += Buffer.from(bytes)) };
  return sink;
}

test.runIf(backends.length === 2)('a running thread moves to the other interpreter', async () => {
  const vm = await start({ interpreter: 'template' });
  let isDone = false;
  const sum = vm
    .class('Guest')
    .call('sum', 20_000_000)
    .finally(() => (isDone = true));
  let moves = 0;
  for (; !isDone; moves++) {
    expect(await vm.moveThreads(moves % 2 ? 'template' : 'zero')).toContain('Finalizer');
    await new Promise(setImmediate);
  }
  expect(moves).toBeGreaterThan(1);
  expect(await sum).toBe(199_999_990_000_000n);
  await vm.moveThreads('template');
  expect(await vm.moveThreads('zero', 'Finalizer')).toEqual(['Finalizer']);
  expect(await vm.moveThreads('zero', 'Finalizer')).toEqual([]);
  await vm.dispose();
});

describe.each([
  ...backends.map((backend) => ({ interpreter: backend.slice(1) })),
  { javaOptions: ['-Xmx8m', '-Xmn256k'] },
])('calls with %j', (options) => {
  let vm, Guest;
  beforeAll(async () => {
    vm = await start({ ...options, properties: { greeting: 'a b=é' }, environment: { A: 'b' } });
    Guest = vm.class('Guest');
  });
  afterAll(() => vm.dispose());

  test('static and instance methods, constructors and fields', async () => {
    const System = vm.class('java.lang.System');
    expect(await System.call('getProperty', 'greeting')).toBe('a b=é');
    expect(await (await System.call('getenv')).call('toString')).toBe('{A=b}');
    const list = await vm.class('java.util.ArrayList').new();
    for (const value of [7, 1, 'a', 2n, 0.5, true, null]) await list.call('add', value);
    expect(await list.call('remove(Object)', 1)).toBe(true);
    expect(await list.call('remove', 1)).toBe('a');
    expect(await list.call('toArray')).toEqual([7, 2n, 0.5, true, null]);
    expect(await (await list.call('stream')).call('count')).toBe(5n);
    expect(await list.call('clear')).toBeUndefined();

    const guest = await Guest.new();
    await guest.set('count', 5);
    await Guest.set('shared', list);
    expect(await guest.get('count')).toBe(5n);
    expect((await Guest.get('shared')).className).toBe('java.util.ArrayList');
    expect(await vm.class('java.lang.Long').get('MIN_VALUE')).toBe(-(2n ** 63n));
  });

  test('values come back exactly', async () => {
    const anyUnit = fc.nat(0xffff).map((unit) => String.fromCharCode(unit));
    const value = fc.oneof(
      fc.string({ unit: fc.oneof(anyUnit, fc.constantFrom('\0', '😀', 'é')) }),
      fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
      fc.integer(),
      fc.double().filter((it) => !Number.isSafeInteger(it) || Object.is(it, -0)),
      fc.boolean(),
      fc.constant(null),
      ...[fc.int8Array, fc.int16Array, fc.uint16Array, fc.int32Array].map((make) => make()),
      ...[fc.bigInt64Array, fc.float32Array, fc.float64Array].map((make) => make()),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(fc.oneof(value, fc.array(value))), async (values) => {
        expect(await Guest.call('same', values)).toEqual(values);
      }),
    );
    const String_ = vm.class('java.lang.String');
    const bytes = Buffer.from('-a\0😀').subarray(1);
    expect(await (await String_.new(bytes, 'UTF-8')).call('codePointAt', 2)).toBe(0x1f600);
    expect(await String_.call('format', '%d %s %.1f', 2 ** 40, 'x', 0.25)).toBe(
      '1099511627776 x 0.3',
    );
    expect(await Guest.call('flip', [[true, false], []])).toEqual([[false, true], []]);
    expect(await vm.class('java.lang.Character').call('toUpperCase', 'é')).toBe('É');
    const cycle = await Guest.call('cycle');
    expect(cycle[0]).toBe(cycle);
  });

  test('a typed array sees what the method wrote to it', async () => {
    const numbers = Int32Array.of(3, 1, 2);
    await vm.class('java.util.Arrays').call('sort', numbers);
    expect([...numbers]).toEqual([1, 2, 3]);
  });

  test.each([
    [[1], 'int'],
    [[2 ** 31], 'long'],
    [[1n], 'long'],
    [[1.5], 'double'],
    [[-0], 'double'],
    [['a'], 'String'],
    [[true], 'Object'],
    [[[1, 2]], 'int[]'],
    [[['a']], 'Object'],
    [[1, 2, 3], 'long... 3'],
    [[], 'long... 0'],
  ])('the overload for %o takes %s', async (args, expected) => {
    expect(await Guest.call('pick', ...args)).toBe(expected);
  });

  test('a mistake is a TypeError that says what there is', async () => {
    const released = await Guest.new();
    released.release();
    const mistakes = [
      [Guest.call('pick', null), /ambiguous[^]*pick\(java.lang.String\)[^]*pick\(int\[\]\)/],
      [Guest.call('pick', 2n ** 63n), /no overload of Guest.pick for \(9223372036854775808n\)/],
      [Guest.call('pick(int)', 1.5), /no overload/],
      [Guest.call('same', {}), /for \(Object\)/],
      [Guest.call('toString'), /no public static method toString/],
      [Guest.get('count'), /no public static field count/],
      [vm.class('java.lang.Long').set('MAX_VALUE', 0), /is final/],
      [released.call('toString'), /has been released/],
      [Guest.implement(() => {}), /not a public interface/],
      [vm.class('java.util.Iterator').implement({ next() {} }), /also needs hasNext/],
    ];
    await Promise.all(
      mistakes.map(async ([call, message]) => {
        const error = await call.catch((error) => error);
        expect(error).toBeInstanceOf(TypeError);
        expect(error.message).toMatch(message);
      }),
    );
  });

  test('a Java exception is an Error with the Java trace', async () => {
    const error = await Guest.call('fail').catch((error) => error);
    expect(error).toBeInstanceOf(JavaException);
    expect(error.className).toBe('java.io.IOException');
    expect(error.message).toBe('java.io.IOException: outer');
    expect(error.stack).toMatch(
      /at Guest.fail\(Guest.java:\d+\)[^]*Caused by: .*inner[^]*embedding.test/,
    );
    expect(await error.throwable.call('getMessage')).toBe('outer');
    await expect(vm.class('no.Such').new()).rejects.toThrow('ClassNotFoundException: no.Such');
    await expect(vm.class('java.lang.Number').new()).rejects.toThrow('InstantiationException');
    await expect(Guest.call('recurse')).rejects.toThrow('StackOverflowError');
  });

  test('calls come from the class path, and follow one another on the main thread', async () => {
    const found = await vm.class('java.lang.Class').call('forName', 'Guest');
    expect(await found.call('equals', Guest)).toBe(true);
    const thread = await vm.class('java.lang.Thread').call('currentThread');
    expect(await thread.call('getName')).toBe('main');
  });

  test('a blocked call holds up no other', async () => {
    const queue = await vm.class('java.util.concurrent.SynchronousQueue').new();
    expect(await Promise.all([queue.call('take'), queue.call('put', 'x')])).toEqual([
      'x',
      undefined,
    ]);
  });

  test('a burst of calls leaves few threads behind', async () => {
    const numbers = Array.from({ length: 100 }, (_, index) => index);
    expect(await Promise.all(numbers.map((it) => Guest.call('same', it)))).toEqual(numbers);
    await expect.poll(() => vm.class('java.lang.Thread').call('activeCount')).toBeLessThan(12);
  });

  test('functions and objects implement interfaces', async () => {
    const words = await vm.class('java.util.Arrays').call('asList', 'ccc', 'a', 'bb');
    const byLength = await vm
      .class('java.util.Comparator')
      .implement((a, b) => a.length - b.length);
    await words.call('sort', await byLength.call('reversed'));
    await words.call('replaceAll', async (word) => word.toUpperCase());
    expect(await words.call('toArray')).toEqual(['CCC', 'BB', 'A']);

    const counter = {
      left: 3n,
      hasNext() {
        return this.left > 0;
      },
      nextLong() {
        return this.left--;
      },
    };
    const iterator = await vm.class('java.util.PrimitiveIterator$OfLong').implement(counter);
    const seen = [];
    await iterator.call('forEachRemaining(LongConsumer)', (value) => seen.push(value));
    expect(seen).toEqual([3n, 2n, 1n]);
    expect(await Guest.call('onAnotherThread', () => 'from afar')).toBe('from afar');
  });

  test('a callback may call an object whose lock its caller holds', async () => {
    const vector = await vm.class('java.util.Vector').new();
    await vector.call('add', 10);
    await vector.call('replaceAll', async (value) => value + (await vector.call('size')));
    expect(await vector.call('get', 0)).toBe(11);
  });

  test('what a callback throws is thrown in Java', async () => {
    const caught = (callback) => Guest.call('caught', callback);
    expect(await caught(() => JSON.parse('{'))).toMatch(/^java.lang.RuntimeException: SyntaxError/);
    expect(await caught(() => Guest.call('fail'))).toBe('java.io.IOException: outer');
    expect(await caught(() => 'text')).toContain(
      'ClassCastException: Cannot convert string to int',
    );
  });

  test('objects and callbacks survive collections, and released ones do not', async () => {
    const kept = await vm.class('java.util.function.IntSupplier').implement(() => 42);
    const dropped = await Guest.new();
    const weak = await vm.class('java.lang.ref.WeakReference').new(dropped);
    dropped.release();
    for (let round = 0; round < 600; round++) {
      expect(await Guest.call('caught', () => round)).toBe(`${round}`);
      (await vm.class('java.nio.ByteBuffer').call('wrap', new Uint8Array(50_000))).release();
    }
    await vm.class('java.lang.System').call('gc');
    expect(await weak.call('get')).toBeNull();
    expect(await kept.call('getAsInt')).toBe(42);
  });
});

describe('the life of a VM', () => {
  test('runMain has its own streams, and waits for threads and hooks', async () => {
    const [stdout, stderr] = [capture(), capture()];
    const vm = await start({ stdin: Readable.from(['in', 'put']), stdout, stderr: stderr.write });
    expect(await vm.runMain('Guest', ['a b'])).toBe(1);
    expect(stdout.text).toBe('a b input\nthread\nhook\n');
    expect(stderr.text).toMatch(/^Exception in thread "main" java.io.IOException: outer/);
  });

  test('System.exit ends only its own VM, and two share nothing', async () => {
    const [one, other] = await Promise.all([start(), start({ interpreter: 'zero' })]);
    await one.class('Guest').set('shared', 'one');
    expect(await other.class('Guest').get('shared')).toBeNull();
    const stranger = await one.class('Guest').new();
    await expect(other.class('Guest').call('same', stranger)).rejects.toThrow('another VM');

    const ended = { name: 'VmEndedError', reason: 'exit', status: 3 };
    await expect(one.class('java.lang.System').call('exit', 3)).rejects.toMatchObject(ended);
    await expect(stranger.call('toString')).rejects.toMatchObject(ended);
    expect(await other.class('Guest').call('pick', 1)).toBe('int');
    await Promise.all([one.dispose(), other.dispose()]);
  });

  test.each(backends)(
    'a timer, a budget or disposal stops an endless loop on %s',
    async (backend) => {
      const interpreter = backend.slice(1);
      const controller = new AbortController();
      const timed = await start({ interpreter, signal: controller.signal });
      setTimeout(() => controller.abort(new Error('enough')), 20);
      await expect(timed.class('Guest').call('spin')).rejects.toThrow('enough');

      const metered = await start({ interpreter, budget: 1_000_000 });
      expect(await metered.class('Guest').call('sum', 900_000)).toBe(404999550000n);
      await expect(metered.class('Guest').call('spin')).rejects.toMatchObject({ reason: 'budget' });

      const disposed = await start({ interpreter, stdout: () => disposed.dispose(), stderr() {} });
      await expect(disposed.runMain('Guest', [''])).rejects.toThrow(VmEndedError);
    },
  );

  test('a loop of quick calls lets timers fire', async () => {
    const controller = new AbortController();
    const Guest = (await start({ signal: controller.signal })).class('Guest');
    setTimeout(() => controller.abort(), 20);
    await expect(async () => {
      for (;;) await Guest.call('pick', 1);
    }).rejects.toMatchObject({ name: 'AbortError' });
  });

  test('input that fails is an IOException, and not the end', async () => {
    async function* failing() {
      yield 'half';
      throw new Error('disk');
    }
    for (const stdin of [failing, () => createReadStream(`${classPath}/missing`)]) {
      const vm = await start({ stdin: stdin() });
      const input = await vm.class('java.lang.System').get('in');
      await expect(input.readAllBytes()).rejects.toThrow('IOException: Input/output error');
      await vm.dispose();
    }
  });

  test('output that fails ends the VM with its error', async () => {
    const error = new Error('full');
    const fail = () => {
      throw error;
    };
    const vm = await start({ stdout: fail });
    const out = await vm.class('java.lang.System').get('out');
    await expect(out.println('x')).rejects.toBe(error);
    await expect(out.flush()).rejects.toBe(error);
    const other = await start({ stdout: async () => fail(), stderr() {} });
    const printing = other.class('Guest').caught(async () => {
      await (await other.class('java.lang.System').get('out')).println('x');
      return new Promise(() => {});
    });
    await expect(printing).rejects.toBe(error);
  });

  test('an object that is printed in the middle of a slice runs no Java', async () => {
    const seen = [];
    const vm = await start({ stdout: () => seen.push(`${out}`) });
    const out = await vm.class('java.lang.System').get('out');
    await out.print('x');
    expect(seen).toEqual(['[java.io.PrintStream]']);
    await vm.dispose();
  });

  test("an internal error ends the VM, and is not taken for the caller's mistake", async () => {
    const vm = await start();
    const cause = new TypeError('planted');
    // Only a native asks for the time of day.
    const now = vi.spyOn(Date, 'now').mockImplementation(() => {
      now.mockRestore();
      throw cause;
    });
    const failure = { name: 'VmEndedError', reason: 'failure', cause };
    await expect(vm.class('java.lang.System').currentTimeMillis()).rejects.toMatchObject(failure);
  });

  test('a cycle through both heaps is collected, unless Java or JavaScript can reach it', async () => {
    const vm = await start();
    const make = (name, ...args) => vm.class(`java.${name}`).new(...args);
    const unwrap = (weak) => weak.call('get');
    const shared = await make('lang.Object');
    async function cycle() {
      const list = await make('util.LinkedList');
      const supplier = await vm
        .class('java.util.function.IntSupplier')
        .implement(() => list.size());
      for (const element of [supplier, shared, list]) await list.add(element);
      return list;
    }
    const kept = [];
    const weakly = async (keep) => {
      const list = await cycle();
      await keep(list);
      return make('lang.ref.WeakReference', list);
    };
    const dead = await weakly(() => {});
    const live = [
      await weakly((list) => kept.push(list)),
      await weakly((list) => vm.class('Guest').set('shared', list)),
      await weakly(async (list) => kept.push(await make('lang.ref.SoftReference', list))),
      // From JavaScript to Java, back to JavaScript, and only then to the cycle.
      await weakly(async (list) => {
        const giver = await vm.class('java.util.function.Supplier').implement(() => list);
        kept.push(await vm.class('java.util.Optional').of(giver));
      }),
    ];
    for (let round = 0; round < 2; round++) {
      await new Promise(setImmediate);
      await vm.class('java.lang.System').gc();
    }
    expect(await unwrap(dead)).toBeNull();
    for (const weak of live)
      expect(await (await (await unwrap(weak)).getFirst()).getAsInt()).toBe(3);
    expect(kept).toHaveLength(3);
    await vm.dispose();
  });

  test('dropped references make room in the Java heap', async () => {
    const vm = await start({ maxHeap: '32m' });
    const ByteBuffer = vm.class('java.nio.ByteBuffer');
    for (const [count, bytes] of [
      [400, 200_000],
      [3, 20_000_000],
    ]) {
      const capacity = async () => (await ByteBuffer.allocate(bytes)).capacity();
      for (let made = 0; made < count; made++) expect(await capacity()).toBe(bytes);
    }
    await vm.dispose();
  });

  test.each([
    [{ maxHeap: 'lots' }, 'Invalid maximum heap size'],
    [{ javaOptions: ['-version'] }, 'only options for the VM'],
    [{ javaOptions: ['--compare'] }, '--compare is for the zerospot command'],
    [{ javaOptions: ['--deterministic'] }, '--deterministic is for the zerospot command'],
    [{ javaOptions: ['-XX:+PrintTraps'] }, 'PrintTraps is for the zerospot command'],
    [{ javaOptions: ['--add-modules=none'] }, 'did not start'],
    [{ javaHome: repositoryRoot }, 'is not a JDK'],
    [{ signal: AbortSignal.abort(new Error('early')) }, 'early'],
  ])('it does not start with %j', async (options, message) => {
    await expect(start({ ...options, stdout() {} })).rejects.toThrow(message);
  });
});

describe('in a process of its own', () => {
  const script = (name, ...args) =>
    run(process.execPath, [`${repositoryRoot}tools/${name}`, ...args], { timeout: 300_000 });

  test.skipIf(!existsSync('/usr/share/java/gson.jar'))('Gson is called', async () => {
    const stdout = '{"primes":[2,3,5],"big":9007199254740993}\n';
    expect(await script('examples/gson.js')).toEqual({ stdout, stderr: '', status: 0 });
  });

  test('Node waits for a working thread, and not for an idle one or a daemon', async () => {
    const outcome = await script('test/embedding/idle.js', classPath);
    expect(outcome).toEqual({ stdout: 'script ended\nthread ended\n', stderr: '', status: 0 });
  });

  test('Node waits for a thread that waits for daemons, and then for the hooks', async () => {
    const folder = mkdtempSync(`${tmpdir()}/zerospot-`);
    const outcome = await script('test/embedding/natural-end.js', classPath, `${folder}/file`);
    const stdout = 'script ended\nthread ended\nlast call\nhook\n';
    expect(outcome).toEqual({ stdout, stderr: '', status: 0 });
    expect(existsSync(`${folder}/file`)).toBe(false);
    rmdirSync(folder);
  });

  test("dead callbacks and cycles make room in JavaScript's heap", async () => {
    const path = `${repositoryRoot}tools/test/embedding/dead-callbacks.js`;
    const outcome = await run(process.execPath, ['--max-old-space-size=128', path]);
    expect(outcome).toEqual({ stdout: '60\n', stderr: '', status: 0 });
  });

  test('disposal gives back what the kernel holds, with threads still waiting for it', async () => {
    const use = async () => {
      const [vm, folder] = [await start(), mkdtempSync(`${tmpdir()}/held-`)];
      await vm.class('Guest').call('holdKernelObjects', folder);
      expect(readFileSync('/proc/self/maps', 'utf8')).toContain(folder);
      await vm.dispose();
      expect(readFileSync('/proc/self/maps', 'utf8')).not.toContain(folder);
      rmSync(folder, { recursive: true });
      return readdirSync('/proc/self/fd').length;
    };
    const before = await use();
    expect(await use()).toBeLessThanOrEqual(before);
  });

  test('disposal gives back the heap and the direct buffers at once', async () => {
    const { stdout, stderr } = await script('test/embedding/freed-memory.js', classPath);
    expect(Number(stdout), stderr).toBeGreaterThan(240);
  });

  test('200 VMs leave memory, threads and descriptors flat', { timeout: 300_000 }, async () => {
    const { stdout, stderr } = await script('test/embedding/many-vms.js', classPath);
    expect(stderr).toBe('');
    const [early, late] = JSON.parse(stdout);
    expect(late.descriptors).toBe(early.descriptors);
    expect(late.threads).toBeLessThanOrEqual(early.threads);
    expect(late.peakMiB - early.peakMiB).toBeLessThan(150);
  });
});
