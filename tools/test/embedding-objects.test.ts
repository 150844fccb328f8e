import { inspect } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createVm } from '../../packages/zerospot/dist/index.js';
import { compileJava, jdkHome, repositoryRoot } from './support/jdk.js';

const classPath = compileJava([`${repositoryRoot}tools/test/embedding/Shapes.java`]);

let vm, Shapes, ArrayList;
beforeAll(async () => {
  // So small a young generation moves objects in the middle of conversions.
  vm = await createVm({ classPath, javaHome: jdkHome, javaOptions: ['-Xmn256k'] });
  Shapes = vm.class('Shapes');
  ArrayList = vm.class('java.util.ArrayList');
});
afterAll(() => vm.dispose());

const set = (...values) => new Set(values);
const map = (...entries) => new Map(entries);
async function all(iterable) {
  const values = [];
  for await (const value of iterable) values.push(value);
  return values;
}

describe('arrays, Sets and Maps', () => {
  test.each([
    ['iterable', [[1, ['a'], null]], 'ArrayList(Integer ArrayList(String) null)'],
    ['iterable', [set(0.5)], 'LinkedHashSet(Double)'],
    ['kinds', [map([[1], set(2n)])], 'LinkedHashMap(ArrayList(Integer))(LinkedHashSet(Long))'],
    ['kinds', [[1]], 'Object[]'],
    ['deque', [['a']], 'LinkedList(Character)'],
    ['sorted', [map(['a', [1, 1]])], 'TreeMap(String)(LinkedHashSet(Short))'],
    ['concrete', [set(['a'])], 'Vector(String[])'],
    ['concurrent', [map([1, [1]])], 'ConcurrentHashMap(Long)(LinkedBlockingDeque(Float))'],
    ['later', [[], null, [[1, 2.5]]], 'ArrayList(ArrayList(Double Double))'],
    ['several', [[1], [2]], 'List12(ArrayList(Long) ArrayList(Long))'],
    ['supplied', [() => [1]], 'ArrayList(Long)'],
  ])('%s takes %o as it is declared', async (method, args, expected) => {
    expect(await Shapes[method](...args)).toBe(expected);
  });

  test.each([
    ['old', [[1]], 'Object'],
    ['old(List)', [[1]], 'List'],
    ['old', [set(1)], 'Set'],
    ['gathered', [[1], 1], 'Object...'],
    ['pick', [[1]], 'List'],
    ['pick', [set()], 'Set'],
    ['pick', [map()], 'Map'],
  ])('the overload of %s for %o takes %s', async (method, args, expected) => {
    expect(await Shapes[method](...args)).toBe(expected);
  });

  test('a field takes one', async () => {
    await Shapes.set('longs', [3, 1]);
    expect([...(await (await Shapes.get('longs')).toJS())]).toEqual([3n, 1n]);
  });

  test('one that cannot be converted is a TypeError', async () => {
    const cycle = [];
    cycle.push(set(cycle));
    await expect(Shapes.iterable(cycle)).rejects.toThrow(/holds itself/);
    await expect(Shapes.deque(['long'])).rejects.toThrow(/no overload/);
    await expect(Shapes.set('longs', [0.5])).rejects.toThrow(
      new TypeError('Cannot convert 0.5 to java.lang.Long'),
    );
  });

  test('they come back as they went', async () => {
    const value = [map([[1, 2], set('a', null)], [null, map()], [3n, [[], Int8Array.of(1)]]), 0.5];
    expect(await (await ArrayList.new(value)).toJS()).toEqual(value);
  });

  test('toJS keeps cycles, and objects that are no collections', async () => {
    const list = await (await Shapes.tangle()).toJS();
    const [self, [inner, ints], path] = list;
    expect(self).toBe(list);
    expect(inner.get(list)).toBe(inner);
    expect(ints).toEqual(Int32Array.of(1));
    expect(await path.toString()).toBe('a');
  });

  test('toJS takes any depth and size, and loses no key', async () => {
    let [inner, depth] = [await (await Shapes.nested(15_000)).toJS(), 0];
    for (; Array.isArray(inner); depth++) [inner] = inner;
    expect([inner, depth]).toEqual(['core', 15_000]);
    const squares = await (await Shapes.squares(5_000)).toJS();
    expect([...squares].filter(([n, [square]], at) => n === at && square === n * n)).toHaveLength(
      5_000,
    );
    const keys = [...(await (await Shapes.alikeKeys()).toJS())].map((key) => key.className ?? key);
    expect(keys).toEqual([1, 'java.lang.Double', 'a', 'java.lang.Character']);
  });
});

describe('arguments', () => {
  test('are taken when the call is made', async () => {
    const [list, buffer, values] = [await ArrayList.new(), Buffer.from('a'), set(1)];
    const element = await ArrayList.new([7]);
    const call = list.addAll([buffer, values, element]);
    buffer.write('b');
    values.clear();
    element.release();
    await call;
    expect(await list.toJS()).toEqual([Int8Array.of(97), set(1), [7]]);
    expect(String(buffer)).toBe('b');
  });

  test('get back only the elements that Java wrote, even if it throws', async () => {
    const values = new Int32Array(3);
    await expect(Shapes.writeAfter(() => values.fill(1), values)).rejects.toThrow('written');
    expect([...values]).toEqual([1, 256, 1]);
  });
});

describe('for await', () => {
  test('takes an Iterable, an Iterator, an Enumeration, a Map and a stream', async () => {
    const vector = await vm.class('java.util.Vector').new([1, null, 'a']);
    for (const source of [vector, vector.iterator(), vector.elements(), vector.stream()]) {
      expect(await all(await source)).toEqual([1, null, 'a']);
    }
    expect(await all(await vm.class('java.util.Map').of('a', 1))).toEqual([['a', 1]]);
    expect(await all(await vm.class('java.util.stream.LongStream').range(0, 2))).toEqual([0n, 1n]);
    await expect(all(await Shapes.new())).rejects.toThrow(/not async iterable/);
  });

  test('is lazy, and closes a stream however the loop ends', async () => {
    const counts = async () => [await Shapes.get('produced'), await Shapes.get('closed')];
    for await (const number of await Shapes.endless()) if (number === 3) break;
    expect(await counts()).toEqual([3, 1]);
    await all(await (await Shapes.endless()).limit(2));
    expect(await counts()).toEqual([2, 1]);
    const failing = await (await Shapes.endless()).map(() => JSON.parse('{'));
    await expect(all(failing)).rejects.toThrow('SyntaxError');
    expect(await counts()).toEqual([1, 1]);
  });
});

describe('methods by name', () => {
  test('of objects and classes', async () => {
    const list = await ArrayList.new(['a']);
    expect(await list.size()).toBe(1);
    expect(list.noSuchMethod).toBeUndefined();
    const { max } = vm.class('java.lang.Math');
    expect(await max(1, 2)).toBe(2);
    expect(await vm.class('java.lang.Integer').toString(255, 16)).toBe('ff');
    expect(await (await vm.class('java.math.BigInteger').valueOf(255)).toString(2)).toBe(
      '11111111',
    );
    await expect(ArrayList.size()).rejects.toThrow('no public static method size');
  });

  test("Java's get, set, call and release are reached where nothing else is meant", async () => {
    const list = await ArrayList.new(['a']);
    expect([await list.set(0, 'b'), await list.get(0)]).toEqual(['a', 'b']);
    expect(await (await vm.class('java.util.Map').of('key', 1)).get('key')).toBe(1);
    const callable = await vm.class('java.util.concurrent.Callable').implement(() => 5);
    expect(await callable.call()).toBe(5);
    const semaphore = await vm.class('java.util.concurrent.Semaphore').new(0);
    await semaphore.release(2);
    expect(await semaphore.availablePermits()).toBe(2);
  });

  test('leave await and JSON alone', async () => {
    const list = await ArrayList.new();
    expect(await list).toBe(list);
    expect(await ArrayList).toBe(ArrayList);
    expect(JSON.stringify([list, ArrayList])).toBe(
      '[{"className":"java.util.ArrayList"},{"name":"java.util.ArrayList"}]',
    );
  });
});

describe('printing', () => {
  test("shows Java's own text", async () => {
    const list = await ArrayList.new([1, ['a']]);
    expect(`${list} ${ArrayList}`).toBe('[1, [a]] java.util.ArrayList');
    expect(inspect({ list })).toBe('{ list: [java.util.ArrayList: [1, [a]]] }');
    expect(inspect(ArrayList)).toBe('[class java.util.ArrayList]');
    expect(inspect(await Shapes.new())).toMatch(/^\[Shapes@\w+\]$/);
    expect(inspect(list, { maxStringLength: 2 })).toContain(': [1... 6 more characters]');
    expect(`${await Shapes.printedAs(() => 'by JavaScript')}`).toBe('by JavaScript');
  });

  test('works in a callback whose caller holds the lock', async () => {
    const vector = await vm.class('java.util.Vector').new([1]);
    await vector.replaceAll(() => `${vector}`);
    expect(await vector.get(0)).toBe('[1]');
  });

  test('falls back to the class where Java cannot answer at once', async () => {
    expect(`${await Shapes.printedAs(() => JSON.parse('{'))}`).toBe('[Shapes$1]');
    expect(`${await Shapes.printedAs(async () => 'late')}`).toBe('[Shapes$1]');
    const list = await ArrayList.new();
    list.release();
    expect(inspect(list)).toBe('[java.util.ArrayList]');
  });
});

describe('extend', () => {
  test("SAX's DefaultHandler", async () => {
    const seen = [];
    const handler = await vm.class('org.xml.sax.helpers.DefaultHandler').extend({
      async startElement(_uri, _local, name, attributes) {
        seen.push(name, await attributes.getValue('id'));
      },
      characters: (text, start, length) =>
        seen.push(String.fromCharCode(...text.subarray(start, start + length))),
    });
    const factory = await vm.class('javax.xml.parsers.SAXParserFactory').newInstance();
    const xml = Buffer.from('<a id="1"><b>text</b></a>');
    const parser = await factory.newSAXParser();
    await parser.parse(await vm.class('java.io.ByteArrayInputStream').new(xml), handler);
    expect(seen).toEqual(['a', '1', 'b', null, 'text']);
  });

  test('with constructor arguments, protected members, super and data', async () => {
    const methods = {
      fees: 0,
      label: (amount) => `$${amount}`,
      async describe() {
        return this.label(await this.get('balance'));
      },
      async fee() {
        this.fees++;
        return 10n * (await this.super.fee());
      },
      async withdraw(amount) {
        await this.super.withdraw(amount + (await this.fee()));
      },
    };
    const account = await vm.class('Shapes$Account').extend(methods, 100);
    expect(await account.get('opening')).toBe('$100');
    await account.withdraw(1);
    expect([await account.statement(), methods.fees]).toEqual(['$59', 2]);
    await expect(account.call('fee')).rejects.toThrow('no public method fee');

    const copy = await account.copy();
    account.release();
    await vm.class('java.lang.System').gc();
    expect(await copy.statement()).toBe('$59');
    const named = await vm.class('Shapes$Account').extend('new(List)', methods, null);
    expect(await named.get('opening')).toBe('owners');
  });

  test('a function overrides the overloads that it is written for', async () => {
    const InputStream = vm.class('java.io.InputStream');
    const bytes = [7, 8];
    const single = await InputStream.extend({ read: () => bytes.shift() ?? -1 });
    expect(await single.readAllBytes()).toEqual(Int8Array.of(7, 8));
    const bulk = await InputStream.extend({
      'read()': () => 1,
      read: (buffer, offset, length) => buffer.fill(9, offset, offset + length) && length,
    });
    expect([await bulk.read(), await bulk.readNBytes(2)]).toEqual([1, Int8Array.of(9, 9)]);
    const list = await vm
      .class('java.util.AbstractList')
      .extend({ size: () => 2, get: (at) => -at - 1 });
    expect(`${list}`).toBe('[-1, -2]');
  });

  test('super passes over a bridge', async () => {
    const date = await vm.class('java.util.Date').extend(
      {
        async compareTo(other) {
          return -(await this.super.compareTo(other));
        },
      },
      0,
    );
    expect(await date.call('compareTo(Object)', await vm.class('java.util.Date').new(1))).toBe(1);
  });

  test.each([
    ['Shapes$Account', [{}, 1], 'also needs describe()'],
    ['Shapes$Account', [{ describe() {}, statement() {} }, 1], 'no method statement that can be'],
    ['Shapes$Account', [{ describe() {}, 'fee(int)'() {} }, 1], 'no method fee(int)'],
    ['Shapes$Account', [{ describe() {} }], 'no overload of Shapes$Account.new'],
    ['java.lang.String', [{}], 'cannot be extended'],
    ['java.lang.Thread', [() => {}], 'pass an object'],
  ])('%s with %o is a TypeError', async (name, args, message) => {
    const error = await vm
      .class(name)
      .extend(...args)
      .catch((error) => error);
    expect(error).toBeInstanceOf(TypeError);
    expect(error.message).toContain(message);
  });
});
