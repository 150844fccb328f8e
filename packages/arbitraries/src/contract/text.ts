import type { Ref } from '@zerospot/arena';
import { StringField } from '@zerospot/arena/constants';
import { ClassBuilder, Op } from '@zerospot/classfile';
import { MethodKind } from '@zerospot/interpreter/constants';
import { linkMethod } from '@zerospot/runtime';
import { product } from '../instructions.js';
import { same } from '../same.js';
import { OBJECT } from '../types.js';
import { type AddCase, type Bench, loadParameters, output } from './bench.js';
import { addEntryCase } from './entries.js';

/** The bytes of an array, as characters. */
type Bytes = string | null;
type Argument = Bytes | number | { readonly value: Bytes; readonly coder: number };

/** What an entry does: its result, and what it leaves in the array that it writes. */
interface Effect {
  readonly result?: number | 'receiver';
  readonly written?: string;
}

const TEXTS = ['', 'b', 'ab\xff\x00', 'a\x00b\x00a\x00', 'abababababb', 'abababababa', null];
const NUMBERS = [-(2 ** 31), -1, 0, 1, 3, 11, 2 ** 31 - 1];
const FEW = [-1, 0, 1, 3, 12];
const CHARACTERS = [-1, 0, 0x62, 0xff, 0x162];
const STRINGS = product<Bytes | number>([TEXTS, [0, 1, 2]]).map(([value, coder]) => ({
  value: value as Bytes,
  coder: coder as number,
}));
/** Where a builder's `count` stands. */
const COUNT = 1;

type Text = (typeof STRINGS)[number] | null;
const isSound = (text: Text): boolean => text !== null && text.value !== null && text.coder < 2;
const latin1 = (text: Text): Bytes => (text?.coder === 0 ? text.value : null);
const holds = (bytes: Bytes, start: number, count: number, width = 1): bytes is string =>
  bytes !== null && start >= 0 && count >= 0 && (start + count) * width <= bytes.length;
const wideAt = (bytes: string, index: number): number =>
  bytes.charCodeAt(2 * index) | (bytes.charCodeAt(2 * index + 1) << 8);
const overwrite = (bytes: string, start: number, part: string): string =>
  bytes.slice(0, start) + part + bytes.slice(start + part.length);

function append(builder: Text, part: Bytes): Effect | false {
  const bytes = latin1(builder);
  if (part === null || !holds(bytes, COUNT, part.length)) return false;
  return { result: 'receiver', written: overwrite(bytes, COUNT, part) };
}

/**
 * Tries every combination of the arguments. `model` gives false where the entry must decline.
 * @param writes Which argument's array the entry may change.
 */
function addTextCase(
  add: AddCase,
  kind: MethodKind,
  choices: readonly (readonly Argument[])[],
  model: (...values: never[]) => Effect | false,
  { returns = 'I', writes = 0 } = {},
): void {
  const types = choices.map(([first]) => (typeof first === 'number' ? 'I' : OBJECT));
  const descriptor = `(${types.join('')})${returns}`;
  const body = (bench: Bench): void => {
    const { heap } = load(bench, kind, descriptor, returns);
    const { i32 } = bench;
    for (const values of product(choices)) {
      const arrays: Ref[] = [];
      const place = (value: Argument, index: number): number => {
        if (value === null || typeof value === 'number') return value ?? 0;
        if (typeof value === 'string') {
          const codes = Array.from(value, (each) => each.charCodeAt(0));
          return (arrays[index] = heap.newArray('[B', codes));
        }
        const text = bench.newObject('Text');
        const count =
          kind === MethodKind.builderAppendChar || kind === MethodKind.builderAppendString
            ? COUNT
            : 0;
        i32.set([place(value.value, index), value.coder, count], text + StringField.value);
        return text;
      };
      const placed = values.map(place);
      const effect = model(...(values as never[]));
      const what = JSON.stringify(values);
      const result = bench.call('f', ...placed);
      same(bench.output.length > 0, !effect, `whether the bytecodes ran for ${what}`);
      if (!effect) continue;
      same(result, effect.result === 'receiver' ? placed[0] : effect.result, what);
      if (effect.written === undefined) continue;
      const bytes = Array.from(heap.elements(arrays[writes]) as Int8Array, (byte) => byte & 0xff);
      same(String.fromCharCode(...bytes), effect.written, `the bytes after ${what}`);
    }
  };
  addEntryCase(add, kind, body, MethodKind[kind], ['normal', 'stepped']);
}

/** Loads a Test whose `f` calls an entry. The entry's own bytecodes only say that they ran. */
function load(
  bench: Bench,
  kind: MethodKind,
  descriptor: string,
  returns: string,
): Bench['harness'] {
  const text = new ClassBuilder('Text');
  text.field(0, 'value', '[B');
  text.field(0, 'coder', 'B');
  text.field(0, 'hash', 'I');
  bench.define('entry', descriptor, (code) => {
    output(code.push(1), 'I');
    if (returns !== 'V') code.push(returns === 'I' ? 0 : null);
    code.return(returns);
  });
  bench.define('f', descriptor, (code) =>
    loadParameters(code, descriptor)
      .invoke(Op.invokestatic, 'Test', 'entry', descriptor)
      .return(returns),
  );
  bench.load([text]);
  linkMethod(bench.harness.vm, bench.method('Test.entry'));
  bench.setKind('Test.entry', kind);
  return bench.harness;
}

function stringCases(add: AddCase): void {
  const others = [...STRINGS, null];
  const lengthOf = (self: Text): number => self!.value!.length >> self!.coder;
  addTextCase(
    add,
    MethodKind.stringLength,
    [STRINGS],
    (self: Text) => isSound(self) && { result: lengthOf(self) },
  );
  addTextCase(add, MethodKind.stringCharAt, [STRINGS, NUMBERS], (self: Text, at: number) => {
    if (!isSound(self) || at < 0 || at >= lengthOf(self)) return false;
    return { result: self!.coder ? wideAt(self!.value!, at) : self!.value!.charCodeAt(at) };
  });
  addTextCase(
    add,
    MethodKind.stringEquals,
    [STRINGS, [...others, 'b']],
    (self: Text, other: Text) => {
      if (!isSound(self)) return false;
      if (other?.coder !== self!.coder) return { result: 0 };
      return isSound(other) && { result: +(other.value === self!.value) };
    },
  );
  addTextCase(add, MethodKind.stringHashCode, [STRINGS], (self: Text) => {
    const bytes = latin1(self);
    const step = (hash: number, each: string): number => (hash * 31 + each.charCodeAt(0)) | 0;
    return bytes !== null && { result: [...bytes].reduce(step, 0) };
  });
  addTextCase(
    add,
    MethodKind.stringStartsWith,
    [STRINGS, others, FEW],
    (self: Text, other: Text, at: number) => {
      const [bytes, prefix] = [latin1(self), latin1(other)];
      return (
        prefix !== null &&
        holds(bytes, at, prefix.length) && { result: +bytes.startsWith(prefix, at) }
      );
    },
  );
  addTextCase(
    add,
    MethodKind.builderAppendChar,
    [STRINGS, CHARACTERS],
    (self: Text, code: number) => code >>> 8 === 0 && append(self, String.fromCharCode(code)),
    { returns: OBJECT },
  );
  addTextCase(
    add,
    MethodKind.builderAppendString,
    [STRINGS, others],
    (self: Text, other: Text) => append(self, latin1(other)),
    { returns: OBJECT },
  );
}

function searchCases(add: AddCase): void {
  addTextCase(
    add,
    MethodKind.latin1IndexOfChar,
    [TEXTS, CHARACTERS, NUMBERS],
    (bytes: Bytes, code: number, from: number) =>
      bytes !== null &&
      code >>> 8 === 0 &&
      from >= 0 && { result: bytes.indexOf(String.fromCharCode(code), from) },
  );
  addTextCase(
    add,
    MethodKind.latin1IndexOfCharBefore,
    [TEXTS, CHARACTERS, FEW, NUMBERS],
    (bytes: Bytes, code: number, from: number, end: number) =>
      holds(bytes, 0, end) &&
      code >>> 8 === 0 &&
      from >= 0 && { result: bytes.slice(0, end).indexOf(String.fromCharCode(code), from) },
  );
  addTextCase(
    add,
    MethodKind.latin1LastIndexOfChar,
    [TEXTS, CHARACTERS, NUMBERS],
    (bytes: Bytes, code: number, from: number) =>
      holds(bytes, from, 1) &&
      code >>> 8 === 0 && { result: bytes.lastIndexOf(String.fromCharCode(code), from) },
  );
  const counts = [-1, 0, 1, 4, 11];
  addTextCase(
    add,
    MethodKind.latin1IndexOf,
    [TEXTS, counts, TEXTS, counts, FEW],
    (bytes: Bytes, count: number, part: Bytes, partCount: number, from: number) => {
      if (!holds(bytes, 0, count) || !holds(part, 0, partCount) || partCount === 0 || from < 0)
        return false;
      return { result: bytes.slice(0, count).indexOf(part.slice(0, partCount), from) };
    },
  );
  addTextCase(
    add,
    MethodKind.latin1CompareTo,
    [TEXTS, TEXTS, counts, counts],
    (one: Bytes, other: Bytes, count: number, otherCount: number) => {
      if (!holds(one, 0, count) || !holds(other, 0, otherCount)) return false;
      const at = [...one.slice(0, Math.min(count, otherCount))].findIndex(
        (each, index) => each !== other[index],
      );
      return { result: at < 0 ? count - otherCount : one.charCodeAt(at) - other.charCodeAt(at) };
    },
  );
  addTextCase(
    add,
    MethodKind.hasNegatives,
    [TEXTS, NUMBERS, NUMBERS],
    (bytes: Bytes, start: number, count: number) =>
      holds(bytes, start, count) && {
        result: +/[\x80-\xff]/.test(bytes.slice(start, start + count)),
      },
  );
  addTextCase(
    add,
    MethodKind.countPositives,
    [TEXTS, NUMBERS, NUMBERS],
    (bytes: Bytes, start: number, count: number) =>
      holds(bytes, start, count) && {
        result: bytes.slice(start, start + count).search(/[\x80-\xff]|$/),
      },
  );
}

function conversionCases(add: AddCase): void {
  const copies = [TEXTS, [-1, 0, 1], TEXTS, [-1, 0, 2], FEW];
  addTextCase(
    add,
    MethodKind.latin1Inflate,
    copies,
    (source: Bytes, from: number, target: Bytes, to: number, count: number) =>
      holds(source, from, count) &&
      holds(target, to, count, 2) && {
        written: overwrite(target, 2 * to, source.slice(from, from + count).replace(/./gs, '$&\0')),
      },
    { returns: 'V', writes: 2 },
  );
  addTextCase(
    add,
    MethodKind.utf16Compress,
    copies,
    (source: Bytes, from: number, target: Bytes, to: number, count: number) => {
      if (!holds(source, from, count, 2) || !holds(target, to, count)) return false;
      const codes = Array.from({ length: count }, (_, index) => wideAt(source, from + index));
      return (
        codes.every((code) => code <= 0xff) && {
          result: count,
          written: overwrite(target, to, String.fromCharCode(...codes)),
        }
      );
    },
    { writes: 2 },
  );
  addTextCase(
    add,
    MethodKind.utf16GetChar,
    [TEXTS, NUMBERS],
    (bytes: Bytes, at: number) => holds(bytes, at, 1, 2) && { result: wideAt(bytes, at) },
  );
  addTextCase(
    add,
    MethodKind.utf16PutChar,
    [TEXTS, NUMBERS, [0x1_fe62]],
    (bytes: Bytes, at: number) =>
      holds(bytes, at, 1, 2) && { written: overwrite(bytes, 2 * at, 'b\xfe') },
    { returns: 'V' },
  );
}

/** The intrinsics that fall back on their bytecodes. */
export function textCases(add: AddCase): void {
  stringCases(add);
  searchCases(add);
  conversionCases(add);
}
