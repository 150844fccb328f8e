import { describe, expect, test } from 'vitest';
import { FrameMaps, Verifier } from '../src/index.js';
import { classWith, miniatureLibrary } from './support/assemble.js';

const library = miniatureLibrary();
/** A letter for each SlotKind. */
const letters = '-IFJD2AR';

/**
 * The maps of a verified method, as `locals/stack` without trailing dead locals.
 * `addresses` gives the return addresses of the running frame, as in `{ local1: 5 }`.
 */
function mapsOf(header, text) {
  const builder = classWith(header, text, { version: 49 });
  new Verifier((name) => library.get(name)).verify(builder.toBytes());
  const [method] = builder.file.methods;
  const maps = new FrameMaps(builder.file, method);
  const atBci = (bci, addresses = {}) => {
    const { locals, stack } = maps.at(bci, (area, index) => {
      expect(addresses).toHaveProperty(area + index);
      return addresses[area + index];
    });
    const spell = (kinds) => kinds.map((kind) => letters[kind]).join('');
    expect(locals).toHaveLength(8);
    return `${spell(locals).replace(/-+$/, '')}/${spell(stack)}`;
  };
  // Each method ends in two bytes that make a good place to look.
  const last = method.attribute('Code').code.length - 2;
  return { maps, atBci, atEnd: (addresses?) => atBci(last, addresses) };
}

describe('without subroutines', () => {
  test.each([
    ['parameters', 'f(J[IFZD)V', 'nop', 'AJ2AFID2/'],
    ['an unset local', 'static f()V', 'aconst_null, astore_1', '-A/'],
    ['the stack', 'static f()V', 'new T, lconst_0, fconst_0, dup_x2, ldc text', '/AFJ2FA'],
    ['a split long', 'static f(JD)V', 'aconst_null, astore_1, iconst_0, istore_2', '-AI/'],
    ['one path only', 'static f(I)V', 'iload_0, ifeq a, aconst_null, astore_1, a:', 'I/'],
    ['both paths', 'f(I)V', 'aload_0, astore_2, iload_1, ifeq a, ldc x, astore_2, a:', 'AIA/'],
    ['a loop', 'f(I)V', 'a:, iload_1, ifeq b, iconst_0, istore_0, goto a, b:', '-I/'],
    ['calls', 'f()V', 'aload_0, dup, lconst_0, invokevirtual T g (J)D, getstatic T x [J', 'A/AD2A'],
    ['a name with a bracket', 'static f()V', 'invokestatic T g ()La)J;', '/A'],
    ['a handler', 'f(LT;)V', 'a:, iconst_0, istore_1, return, b:, catch a b b', 'A/A'],
    [
      'a store that ends a try',
      'f()V',
      'a:, iconst_0, istore_0, b:, return, c:, catch a b c',
      'A/A',
    ],
  ])('%s', (_, header, text, expected) => {
    const { maps, atEnd } = mapsOf(header, `${text}, nop, return`);
    expect(atEnd()).toBe(expected);
    expect(maps.hasSubroutines).toBe(false);
  });

  test('an object stays reachable after its last use, as in java -Xint', () => {
    expect(mapsOf('static f(LT;)V', 'nop, return').atEnd()).toBe('A/');
  });

  test('a bci that no frame can be at is refused', () => {
    const { atBci } = mapsOf('static f()V', 'ldc text, return, return');
    for (const bci of [1, 3, 4]) expect(() => atBci(bci)).toThrow(RangeError);
  });
});

describe('with subroutines', () => {
  // The first jsr returns to 5, and the second to 12.
  const callers = 'aconst_null, astore_0, jsr s, aload_0, pop, iconst_0, istore_0, jsr s, return';

  test('the return address tells what an untouched local holds', () => {
    const { maps, atBci } = mapsOf('static f()V', `${callers}, s:, astore_1, ret 1`);
    expect(maps.hasSubroutines).toBe(true);
    expect(atBci(13, { stack0: 5 })).toBe('A/R');
    expect(atBci(14, { local1: 5 })).toBe('AR/');
    expect(atBci(14, { local1: 12 })).toBe('IR/');
    expect(atBci(5)).toBe('A/');
    expect(() => atBci(14, { local1: 7 })).toThrow('returns to bci 7');
  });

  test.each([
    ['overwritten', 'astore_1, iconst_0, ifeq a, ret 1, a:, iconst_0, istore_1', '-I/'],
    ['popped', 'iconst_0, ifeq a, astore_1, ret 1, a:, pop', '/'],
  ])('an address that is %s is not read', (_, text, expected) => {
    expect(mapsOf('static f()V', `${callers}, s:, ${text}, nop, return`).atEnd()).toBe(expected);
  });

  test('a handler shared with the caller reads no address', () => {
    const text = `a:, ${callers}, s:, astore_1, ret 1, b:, nop, athrow, catch a b b`;
    expect(mapsOf('static f()V', text).atEnd()).toBe('/A');
  });

  test('nested subroutines are told apart from the inside out', () => {
    const text = `${callers}, s:, astore_1, fconst_0, fstore_3, jsr t, ldc x, astore_3, jsr t, ret 1,
      t:, astore_2, ret 2`;
    const { atEnd } = mapsOf('static f()V', text);
    expect(atEnd({ local1: 5, local2: 19 })).toBe('ARRF/');
    expect(atEnd({ local1: 12, local2: 25 })).toBe('IRRA/');
  });

  test('an outer address is read only for callers that have one', () => {
    const text = `iconst_0, ifeq a, iconst_5, istore_1, jsr t, return, a:, jsr s, return,
      s:, astore_1, jsr t, return, t:, astore_2, ret 2`;
    const { atEnd } = mapsOf('static f()V', text);
    expect(atEnd({ local2: 9 })).toBe('-IR/');
    expect(atEnd({ local2: 18 })).toBe('-RR/');
  });
});
