import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { describe, expect, test, vi } from 'vitest';
import { compileJava } from './support/jdk.js';
import { runJava } from './support/launch.js';
import { bundleBackends } from './support/planted-faults.js';

const { Harness, hasTemplate, template, zero } = await bundleBackends();

const directory = compileJava({
  'Sample.java': `
    public class Sample {
      static long log;
      static int note(int digit) { log = log * 10 + digit; return digit; }
      interface Greeter { int FIRST = note(1); default int greet() { return 1; } }
      interface Loud extends Greeter { default int greet() { return Greeter.super.greet() + 10; } }
      interface Plain { int NEVER = note(9); }
      static class Base { static { note(2); } int size() { return 3; } }
      static class Middle extends Base implements Greeter, Plain { static { note(3); } }
      static class Leaf extends Middle implements Loud, Cloneable {
        static final long LIMIT = 1L << 40;
        static { note(4); }
        double weight = 1.5;
        int size() { return super.size() * 2; }
        Leaf copy() throws CloneNotSupportedException { return (Leaf) clone(); }
      }
      static class Broken { static int value = 1 / (int) (log - log); }

      public static long classes() throws Exception {
        Middle leaf = new Leaf().copy();
        return log * 1000 + leaf.size() * 100 + leaf.greet() + (long) ((Leaf) leaf).weight;
      }
      public static long failedInitializer() {
        long seen = 0;
        try { seen = Broken.value; } catch (ExceptionInInitializerError e) { seen += 1; }
        try { seen = Broken.value; } catch (NoClassDefFoundError e) { seen += 20; }
        return seen;
      }
      public static int drawHashes() {
        int last = 0, repeats = 0;
        for (int i = 0; i < 1000; i++) if (last == (last = new Object().hashCode())) repeats++;
        return repeats;
      }
      public static long arrays() {
        int[][] grid = new int[3][4];
        int[] row = { 1, 2, 3, 4 };
        grid[1] = row.clone();
        System.arraycopy(row, 0, row, 1, 3);
        Object[] mixed = { row, "text" };
        int[][] rows = new int[2][];
        try { System.arraycopy(mixed, 0, rows, 0, 2); } catch (ArrayStoreException e) { grid[0][0] = 7; }
        try { System.arraycopy(row, 2, row, 0, 3); } catch (IndexOutOfBoundsException e) { grid[0][0]++; }
        return grid[0][0] * 1000 + grid[1][3] * 100 + rows[0][3] * 10 + (row.hashCode() == row.hashCode() ? 1 : 0);
      }
      static synchronized long depth(int n) { synchronized (Sample.class) { return n == 0 ? 0 : 1 + depth(n - 1); } }
      public static long locks() { return depth(400); }
      public static long overflow() {
        try { return depth(-1); } catch (StackOverflowError e) { return depth(3); }
      }

      static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
      static long twice(long n) { return 2 * n; }
      static byte twice(byte n) { return (byte) (2 * n); }
      static double[] halve(int[] all) { return new double[] { all[0] / 2.0, all[1] / 2.0 }; }
      static String name() { return "zéro"; }
      static void fail() { throw new IllegalArgumentException("no"); }
      static void spin() { synchronized (Sample.class) { while (true) {} } }
      static void hoard() { for (Object[] all = null; ; ) all = new Object[] { all, new long[10_000] }; }
      static String concatenate(int n) { return "n" + n; }
      static void print() { System.out.println(); }
      static native long outside(int a, long b);
      static long callOutside() { return outside(1, 2) + 1; }

      public static void main(String[] names) throws Exception {
        for (String name : names) System.out.println(Sample.class.getMethod(name).invoke(null));
      }
    }`,
});
const classes = readdirSync(directory).map((name) => readFileSync(join(directory, name)));
const names = ['classes', 'failedInitializer', 'arrays', 'locks', 'overflow'];
const onJava = (await runJava(['-cp', directory, 'Sample', ...names])).stdout.trim().split('\n');

describe.each(Object.entries(hasTemplate ? { zero, template } : { zero }))(
  'on -%s',
  (_, factory) => {
    const harness = new Harness(factory, classes, {
      natives: { 'Sample.outside(IJ)J': (a, b) => BigInt(a) + 10n * b },
    });

    test.each(names)('%s gives what java gives', (name) => {
      expect(harness.call(`Sample.${name}`)).toEqual({
        value: BigInt(onJava[names.indexOf(name)]),
      });
    });

    test('passes and returns numbers, arrays and strings', () => {
      const { heap } = harness;
      expect(harness.call('Sample.fib', 20)).toEqual({ value: 6765 });
      expect(harness.call('Sample.twice(J)J', 2n ** 40n)).toEqual({ value: 2n ** 41n });
      expect([
        ...heap.elements(harness.call('Sample.halve', heap.newArray('[I', [1, 5])).value),
      ]).toEqual([0.5, 2.5]);
      expect(heap.textOf(harness.call('Sample.name').value)).toBe('zéro');
      expect(harness.call('Sample.callOutside')).toEqual({ value: 22n });
    });

    test.each([
      ['Sample.fail', { thrown: 'java/lang/IllegalArgumentException' }],
      ['Sample.print', { thrown: 'java/lang/NoSuchFieldError', message: 'out' }],
      ['Sample.absent', { thrown: 'java/lang/NoSuchMethodError', message: 'Sample.absent' }],
      ['Absent.main', { thrown: 'java/lang/NoClassDefFoundError', message: 'Absent' }],
    ])('%s throws', (name, outcome) => {
      expect(harness.call(name)).toEqual(outcome);
    });

    test('draws identity hashes with no trap', () => {
      const serve = vi.spyOn(harness, 'serve');
      expect(harness.call('Sample.drawHashes')).toEqual({ value: 0 });
      expect(serve.mock.calls.length).toBeLessThan(50);
      serve.mockRestore();
    });

    test('says what needs a JDK', () => {
      expect(harness.call('Sample.concatenate', 1).message).toMatch(/needs java.lang.invoke/);
    });

    test('a full heap is an OutOfMemoryError, and a reset empties it', () => {
      expect(harness.call('Sample.hoard').thrown).toBe('java/lang/OutOfMemoryError');
      harness.reset(classes);
      expect(harness.call('Sample.arrays').value).toBe(BigInt(onJava[2]));
      expect(harness.call('Sample.callOutside').thrown).toBe('java/lang/UnsatisfiedLinkError');
    });

    test('the budget stops a loop, and a handler that catches its own exception', () => {
      const looping = new ClassBuilder('Looping');
      looping.method(Access.static, 'f', '()V', (code) => {
        const start = code.push(null).here();
        code.op(Op.athrow).handler(start, code.here(), start);
      });
      harness.reset([...classes, looping], { budget: 1000 });
      expect(() => harness.call('Sample.spin')).toThrow(
        'Sample.spin did not end within its budget of 1000',
      );
      expect(() => harness.call('Looping.f')).toThrow('budget');
      expect(harness.call('Sample.fib', 5)).toEqual({ value: 5 });
    });
  },
);

describe('refuses', () => {
  const harness = new Harness(zero, classes);

  test.each([
    [['Sample.fib'], 'takes 1 arguments, not 0'],
    [['Sample.fib', 1.5], 'argument 1 of Sample.fib(I)I cannot be the number 1.5'],
    [['Sample.fib', '1'], 'cannot be the string 1'],
    [['Sample.twice(J)J', 1], 'cannot be the number 1'],
    [['Sample.twice(B)B', 200], 'cannot be the number 200'],
    [['Sample.halve', 12345], 'cannot be the number 12345'],
    [['Sample.twice', 1], 'choose one of Sample.twice(J)J, Sample.twice(B)B'],
    [['Sample$Base.size'], 'is not static'],
    [['fib', 1], '"fib" is not Class.method'],
  ])('the call %j', (call, message) => {
    expect(() => harness.call(...call)).toThrow(message);
  });

  test('a class that does not verify, a truncated one, and options out of range', () => {
    const forger = new ClassBuilder('Forger');
    forger.method(Access.static, 'f', '()[I', (code) => code.push(42).op(Op.areturn));
    expect(() => harness.reset([forger])).toThrow('Bad type on operand stack');
    expect(() => harness.reset([classes[0].subarray(0, 50)])).toThrow('Truncated class file');
    expect(() => harness.reset([], { stackWords: 2 ** 21 })).toThrow(
      'stackWords must be an integer from 1 to 1048576',
    );
    expect(harness.call('Sample.fib', 5)).toEqual({ value: 5 });
  });
});
