import { ArrayField, Card, Global } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { product } from '../instructions.js';
import { OBJECT } from '../types.js';
import { same } from '../same.js';
import { type AddCase, type Bench } from './bench.js';
import { addEntryCase, loadEntry, UNFINISHED } from './entries.js';
import { narrowed } from './values.js';

const FIRST = ArrayField.elements * 4;
const PATTERN = Array.from({ length: 24 }, (_, index) => 0x81 + 7 * index - 0x100);
const TYPES = {
  Boolean: 'Z',
  Byte: 'B',
  Short: 'S',
  Char: 'C',
  Int: 'I',
  Long: 'J',
  Reference: OBJECT,
};
const SIZES: Readonly<Record<string, number>> = { Z: 1, B: 1, S: 2, C: 2, J: 8 };

/** An array of bytes, and the two ways to name a place in it: with a base, and by its address. */
class Bytes {
  readonly array: number;

  constructor(private readonly bench: Bench) {
    this.array = bench.harness.heap.newArray('[B', PATTERN);
  }

  /** The receiver, base and offset. */
  place(index: number, isAbsolute: number): JavaValue[] {
    const { array } = this;
    return isAbsolute
      ? [array, 0, BigInt(array * 4 + FIRST + index)]
      : [array, array, BigInt(FIRST + index)];
  }

  refill(): void {
    Object.assign(this.bench.harness.heap.elements(this.array), PATTERN);
  }

  read(index: number, type: string): JavaValue {
    const { view } = this.bench.harness.arena;
    const at = this.array * 4 + FIRST + index;
    return type === 'J' ? view.getBigInt64(at, true) : narrowed(type, view.getInt32(at, true));
  }

  /** Fails unless only this value has been written. */
  expectWritten(index: number, type: string, value: JavaValue): void {
    const expected = PATTERN.map((byte, at) => {
      const isWritten = at >= index && at < index + (SIZES[type] ?? 4);
      return isWritten ? Number(BigInt.asIntN(8, BigInt(value) >> BigInt(8 * (at - index)))) : byte;
    });
    same([...this.bench.harness.heap.elements(this.array)], expected, 'the bytes');
  }

  /** Accesses outside the arena are the runtime's to refuse. */
  expectBounds(...rest: JavaValue[]): void {
    const { array, bench } = this;
    const end = bench.i32[Global.arenaBytes];
    const outside = [
      [array, -8],
      [array, 2 ** 31],
      [array, 2 ** 32 + FIRST],
      [array, 2 ** 31 - 8],
      [0, 0],
      [0, Card.table - 8],
      [0, end],
    ];
    for (const [base, offset] of outside)
      bench.expect('f', [array, base, BigInt(offset), ...rest], UNFINISHED);
  }
}

const descriptorOf = (rest: string, returns: string): string =>
  `(${OBJECT}${OBJECT}J${rest})${returns}`;

function valueOf(bench: Bench, type: string): JavaValue {
  return type === OBJECT
    ? bench.newObject()
    : type === 'J'
      ? -0x0102_0304_0506_0708n
      : narrowed(type, -0x0102_0304);
}

function compareAndSet(bench: Bench, kind: MethodKind, type: string, returnsOld: number): void {
  // The old value of a reference is never followed, so any bits will do for one.
  const passed = type === OBJECT ? 'I' : type;
  loadEntry(bench, kind, descriptorOf(passed + passed, returnsOld ? passed : 'Z'), returnsOld);
  const bytes = new Bytes(bench);
  const value = valueOf(bench, type);
  const old = bytes.read(8, type);
  const almost = typeof old === 'bigint' ? old ^ (1n << 40n) : old ^ 1;
  for (const [parallel, isAbsolute] of product([
    [0, 1],
    [0, 1],
  ])) {
    bench.i32[Global.parallel] = parallel;
    bytes.refill();
    bench.expect('f', [...bytes.place(8, isAbsolute), almost, value], returnsOld ? old : 0);
    bytes.expectWritten(8, type, old);
    const swap = (): void =>
      same(
        bench.call('f', ...bytes.place(8, isAbsolute), old, value),
        returnsOld ? old : 1,
        'the result',
      );
    if (type === OBJECT) bench.expectCardMark(bytes.array + ArrayField.elements + 2, swap);
    else swap();
    bytes.expectWritten(8, type, value);
  }
  bench.expect('f', [...bytes.place(type === 'J' ? 4 : 2, 0), old, value], UNFINISHED);
  bytes.expectBounds(old, value);
}

/** The MethodKinds of `Unsafe`. */
export function unsafeCases(add: AddCase): void {
  (['Boolean', 'Byte', 'Short', 'Char', 'Int', 'Long'] as const).forEach((name) => {
    const [kind, type] = [MethodKind[`unsafeGet${name}`], TYPES[name]];
    addEntryCase(add, kind, (bench) => {
      loadEntry(bench, kind, descriptorOf('', type === 'J' ? 'J' : 'I'));
      const bytes = new Bytes(bench);
      if (type === 'Z')
        Object.assign(bench.harness.heap.elements(bytes.array), [0, 1, 2, 0, 0, 0, 0, 0, -128]);
      for (const [at, isAbsolute] of product([
        [0, 1, 2, 4, 7, 8],
        [0, 1],
      ])) {
        const expected = type === 'Z' ? Number(bytes.read(at, 'B') !== 0) : bytes.read(at, type);
        bench.expect('f', bytes.place(at, isAbsolute), expected);
      }
      const last = BigInt(bench.i32[Global.arenaBytes] - 8);
      bench.expect('f', [bytes.array, 0, last], type === 'J' ? 0n : 0);
      bench.expect('f', [bytes.array, 0, last + 1n], UNFINISHED);
      bytes.expectBounds();
    });
  });

  (['Byte', 'Short', 'Int', 'Long', 'Reference'] as const).forEach((name) => {
    const [kind, type] = [MethodKind[`unsafePut${name}`], TYPES[name]];
    addEntryCase(add, kind, (bench) => {
      loadEntry(bench, kind, descriptorOf(type, 'V'));
      const bytes = new Bytes(bench);
      const value = valueOf(bench, type);
      const places = type === OBJECT ? [4, 8] : [1, 2, 4, 8];
      for (const [at, isAbsolute, isVolatile, parallel] of product([
        places,
        [0, 1],
        [0, 1],
        [0, 1],
      ])) {
        bench.setKind('Test.f$', kind, isVolatile);
        bench.i32[Global.parallel] = parallel;
        bytes.refill();
        const store = (): void =>
          bench.expect('f', [...bytes.place(at, isAbsolute), value], undefined);
        if (type === OBJECT)
          bench.expectCardMark(bytes.array + ArrayField.elements + at / 4, store);
        else store();
        bytes.expectWritten(at, type, value);
      }
      bytes.expectBounds(value);
    });
  });

  (['Int', 'Long', 'Reference'] as const).forEach((name) => {
    const [kind, type] = [MethodKind[`unsafeCompareAndSet${name}`], TYPES[name]];
    addEntryCase(add, kind, (bench) => compareAndSet(bench, kind, type, 0));
    addEntryCase(
      add,
      kind,
      (bench) => compareAndSet(bench, kind, type, 1),
      `${MethodKind[kind]}, returning the old value`,
    );
  });

  addEntryCase(add, MethodKind.unsafeFullFence, (bench) => {
    loadEntry(bench, MethodKind.unsafeFullFence, `(${OBJECT})V`);
    for (const parallel of [0, 1]) {
      bench.i32[Global.parallel] = parallel;
      bench.expectWith([], 'f', [bench.newObject()], undefined);
    }
  });
}
