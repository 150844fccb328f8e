import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BasicType, Card, KlassFlag } from '../src/constants.js';
import {
  Arena,
  ArenaExhaustedError,
  arraySize,
  elementShiftOf,
  lookUpSelector,
  newKlassRecord,
  quickSubtypeCheck,
  setSelector,
} from '../src/index.js';
import { Malloc } from '../src/malloc.js';

describe('Arena', () => {
  test('a second arena over the same memory sees the same regions and bytes', () => {
    const arena = new Arena({ malloc: Infinity });
    arena.i32[arena.malloc.end - 1] = 42;
    const other = new Arena(arena.sizes, arena.memory);
    expect(other.heap).toEqual(arena.heap);
    expect(other.i32[other.malloc.end - 1]).toBe(42);
  });

  test('refuses more than 2 GiB, and names a region that is full', () => {
    expect(() => new Arena({ heap: 2 ** 31 })).toThrow('exceeds 2 GiB');
    expect(() => new Arena().immortal.allocate(1 << 20)).toThrow(
      new ArenaExhaustedError('immortal'),
    );
  });

  test('dirtyCards marks the cards that single stores would', () => {
    const arena = new Arena();
    const { start } = arena.heap;
    const cards = arena.u8.subarray(Card.table + (start >> Card.shift)).subarray(0, 12);
    fc.assert(
      fc.property(fc.nat(600), fc.nat(600), (offset, count) => {
        cards.fill(0);
        for (let at = 0; at < count; at++) arena.storeReference(start + offset + at, 0);
        const expected = [...cards];
        cards.fill(0);
        arena.dirtyCards(start + offset, count);
        expect([...cards]).toEqual(expected);
      }),
    );
  });
});

describe('Malloc', () => {
  test('blocks are aligned and disjoint, and merge again when freed', () => {
    const step = fc.oneof(fc.record({ units: fc.nat(300) }), fc.record({ free: fc.nat() }));
    fc.assert(
      fc.property(fc.array(step, { size: 'large' }), (steps) => {
        const malloc = new Malloc({ start: 16, end: 2064 });
        const blocks: [start: number, end: number][] = [];
        for (const step of steps) {
          if ('free' in step) {
            for (const [start] of blocks.splice(step.free % (blocks.length + 1), 1)) {
              malloc.free(start);
            }
            continue;
          }
          const start = malloc.allocate(step.units);
          if (start === 0) continue;
          const end = start + malloc.sizeOf(start)!;
          expect([start % 4, start >= 16, end <= 2064]).toEqual([0, true, true]);
          expect(end - start).toBeGreaterThanOrEqual(step.units);
          expect(blocks.filter(([from, to]) => from < end && start < to)).toEqual([]);
          blocks.push([start, end]);
        }
        for (const [start] of blocks) malloc.free(start);
        expect(malloc.allocate(2048)).toBe(16);
      }),
    );
  });

  test('refuses to free a block twice', () => {
    const malloc = new Malloc({ start: 16, end: 64 });
    malloc.free(malloc.allocate(4));
    expect(() => malloc.free(16)).toThrow('no allocated block');
  });
});

describe('Klass records', () => {
  const arena = new Arena();

  test('a selector table behaves as a Map', () => {
    const selector = fc.integer({ min: 1, max: 3000 }).map((half) => 2 * half);
    const entries = fc.array(fc.tuple(selector, fc.nat()), { size: 'large' });
    fc.assert(
      fc.property(entries, fc.array(selector), (entries, others) => {
        const klass = newKlassRecord(arena, { selector: 2 });
        for (const [key, value] of entries) setSelector(arena, klass, key, value);
        const model = new Map(entries);
        const keys = [...model.keys(), ...others];
        expect(keys.map((key) => lookUpSelector(arena.i32, klass, key))).toEqual(
          keys.map((key) => model.get(key) ?? -1),
        );
      }),
    );
  });

  test('the display answers for the first eight levels of any hierarchy', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(2), { maxLength: 30, size: 'max' }), (choices) => {
        const chains = [[newKlassRecord(arena, { selector: 2 })]];
        for (const back of choices) {
          const supers = chains.at(-1 - back) ?? chains[0];
          chains.push([newKlassRecord(arena, { selector: 2, superKlass: supers[0] }), ...supers]);
        }
        for (const chain of chains) {
          expect(chains.map(([target]) => quickSubtypeCheck(arena.i32, chain[0], target))).toEqual(
            chains.map((target) =>
              target !== chain && target.length > 8 ? -1 : Number(chain.includes(target[0])),
            ),
          );
        }
      }),
    );
  });

  test('an interface is unknown until the runtime enters the answer', () => {
    const klass = newKlassRecord(arena, { selector: 2 });
    const target = newKlassRecord(arena, { selector: 4, flags: KlassFlag.interface });
    expect(quickSubtypeCheck(arena.i32, klass, target)).toBe(-1);
    setSelector(arena, klass, 4, 1);
    expect(quickSubtypeCheck(arena.i32, klass, target)).toBe(1);
  });

  test.each([
    [BasicType.boolean, 9, 8],
    [BasicType.char, 4, 6],
    [BasicType.object, 3, 8],
    [BasicType.double, 2 ** 31 - 1, 2 ** 32 + 2],
  ])('an array of type %i and length %i takes %i units', (type, length, units) => {
    expect(arraySize(elementShiftOf(type), length)).toBe(units);
  });
});
