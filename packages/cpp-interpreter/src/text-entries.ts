import type { Address, Arena, Ref } from '@zerospot/arena';
import { ArrayField, KlassField, ObjectField, StringField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';

/** Says that an intrinsic cannot finish. No index, character or difference of lengths is this. */
const DECLINED = -(2 ** 31);

const bytesOf = (array: Ref): number => (array + ArrayField.elements) << 2;

/** Whether an array is not null, and has `count` elements from `start` on. */
function holds(i32: Int32Array, array: Ref, start: number, count: number): boolean {
  return array !== 0 && (start | count) >= 0 && count <= i32[array + ArrayField.length] - start;
}

/** The same for characters, in a char[] or in a byte[]. */
function holdsChars(i32: Int32Array, array: Ref, start: number, count: number): boolean {
  const shift = i32[i32[array + ObjectField.klass] + KlassField.elementShift];
  const chars = (i32[array + ArrayField.length] << shift) >> 1;
  return array !== 0 && (start | count) >= 0 && count <= chars - start;
}

/** The bytes of a Latin-1 String or builder, or else 0. */
function latin1Of({ i32, u8 }: Arena, text: Ref): Ref {
  return u8[(text + StringField.coder) << 2] === 0 ? i32[text + StringField.value] : 0;
}

/** How many of `count` bytes are equal before the first that differs. */
function matching(u8: Uint8Array, one: number, other: number, count: number): number {
  let index = 0;
  while (index < count && u8[one + index] === u8[other + index]) index++;
  return index;
}

/**
 * The intrinsics on text, but for the two that the dispatch loop has. The arguments lie under `end`.
 * Returns the new sp, or else 0.
 */
export function enterText(arena: Arena, kind: MethodKind, end: Address): Address {
  const { i32 } = arena;
  const first = end - 2;
  if (kind === MethodKind.stringHashCode) return hashCode(arena, first);
  const hasReceiver =
    kind === MethodKind.stringEquals ||
    kind === MethodKind.stringStartsWith ||
    kind === MethodKind.builderAppendChar ||
    kind === MethodKind.builderAppendString;
  const result = hasReceiver
    ? onString(arena, kind, i32[first], i32[end - 4], i32[end - 6])
    : onArray(arena, kind, end);
  if (result === DECLINED) return 0;
  i32[first] = result;
  return kind === MethodKind.latin1Inflate || kind === MethodKind.utf16PutChar ? end : first;
}

function hashCode(arena: Arena, sp: Address): Address {
  const { i32, u8 } = arena;
  const self = i32[sp];
  let hash = i32[self + StringField.hash];
  if (hash === 0) {
    const value = latin1Of(arena, self);
    if (value === 0) return 0;
    const end = bytesOf(value) + i32[value + ArrayField.length];
    for (let at = bytesOf(value); at < end; at++) hash = (Math.imul(hash, 31) + u8[at]) | 0;
    i32[self + StringField.hash] = hash;
  }
  i32[sp] = hash;
  return sp;
}

function onString(
  arena: Arena,
  kind: MethodKind,
  self: Ref,
  other: number,
  offset: number,
): number {
  const { i32, u8 } = arena;
  const value = i32[self + StringField.value];
  const coder = u8[(self + StringField.coder) << 2];
  if (value === 0 || coder > 1) return DECLINED;
  const length = i32[value + ArrayField.length];
  const bytes = bytesOf(value);
  if (kind === MethodKind.stringEquals) {
    if (other === self) return 1;
    if (i32[other + ObjectField.klass] !== i32[self + ObjectField.klass]) return 0;
    if (u8[(other + StringField.coder) << 2] !== coder) return 0;
    const otherValue = i32[other + StringField.value];
    if (otherValue === 0) return DECLINED;
    if (i32[otherValue + ArrayField.length] !== length) return 0;
    return matching(u8, bytes, bytesOf(otherValue), length) === length ? 1 : 0;
  }

  if (coder !== 0) return DECLINED;
  const start = kind === MethodKind.stringStartsWith ? offset : i32[self + StringField.count];
  if (kind === MethodKind.builderAppendChar) {
    if (other >>> 8 !== 0 || !holds(i32, value, start, 1)) return DECLINED;
    u8[bytes + start] = other;
    i32[self + StringField.count] = start + 1;
    return self;
  }
  const part = latin1Of(arena, other);
  const count = i32[part + ArrayField.length];
  if (part === 0 || !holds(i32, value, start, count)) return DECLINED;
  if (kind === MethodKind.stringStartsWith) {
    return matching(u8, bytes + start, bytesOf(part), count) === count ? 1 : 0;
  }
  const from = bytesOf(part);
  u8.copyWithin(bytes + start, from, from + count);
  i32[self + StringField.count] = start + count;
  return self;
}

function onArray({ i32, u8, u16 }: Arena, kind: MethodKind, end: Address): number {
  const array = i32[end - 2];
  const second = i32[end - 4];
  const third = i32[end - 6];
  const fourth = i32[end - 8];
  const fifth = i32[end - 10];
  const bytes = bytesOf(array);
  switch (kind) {
    case MethodKind.latin1IndexOfChar:
    case MethodKind.latin1LastIndexOfChar: {
      const length = i32[array + ArrayField.length];
      const step = kind === MethodKind.latin1IndexOfChar ? 1 : -1;
      if (array === 0 || second >>> 8 !== 0 || third < 0) return DECLINED;
      if (step < 0 && third >= length) return DECLINED;
      for (let at = third; at >= 0 && at < length; at += step) {
        if (u8[bytes + at] === second) return at;
      }
      return -1;
    }
    case MethodKind.latin1IndexOfCharBefore:
      if (!holds(i32, array, 0, fourth) || second >>> 8 !== 0 || third < 0) break;
      for (let at = third; at < fourth; at++) if (u8[bytes + at] === second) return at;
      return -1;
    case MethodKind.latin1IndexOf:
      if (!holds(i32, array, 0, second) || !holds(i32, third, 0, fourth)) return DECLINED;
      if (fourth === 0 || fifth < 0) return DECLINED;
      for (let at = fifth; at <= second - fourth; at++) {
        if (matching(u8, bytes + at, bytesOf(third), fourth) === fourth) return at;
      }
      return -1;
    case MethodKind.latin1CompareTo: {
      if (!holds(i32, array, 0, third) || !holds(i32, second, 0, fourth)) return DECLINED;
      const count = third < fourth ? third : fourth;
      const at = matching(u8, bytes, bytesOf(second), count);
      return at === count ? third - fourth : u8[bytes + at] - u8[bytesOf(second) + at];
    }
    case MethodKind.latin1Inflate: {
      if (!holds(i32, array, second, fifth) || !holdsChars(i32, third, fourth, fifth)) break;
      const to = (bytesOf(third) >> 1) + fourth;
      for (let at = 0; at < fifth; at++) u16[to + at] = u8[bytes + second + at];
      return 0;
    }
    case MethodKind.utf16Compress: {
      if (!holdsChars(i32, array, second, fifth) || !holds(i32, third, fourth, fifth)) break;
      const from = (bytes >> 1) + second;
      for (let at = 0; at < fifth; at++) {
        if (u16[from + at] > 0xff) return DECLINED;
        u8[bytesOf(third) + fourth + at] = u16[from + at];
      }
      return fifth;
    }
    case MethodKind.hasNegatives:
    case MethodKind.countPositives: {
      if (!holds(i32, array, second, third)) break;
      let count = 0;
      while (count < third && u8[bytes + second + count] <= 0x7f) count++;
      if (kind === MethodKind.countPositives) return count;
      return count < third ? 1 : 0;
    }
    default:
      if (second < 0 || second >= i32[array + ArrayField.length] >> 1) break;
      if (kind === MethodKind.utf16PutChar) u16[(bytes >> 1) + second] = third;
      return u16[(bytes >> 1) + second];
  }
  return DECLINED;
}
