import type { Address, Arena } from '@zerospot/arena';
import { Card, Global, MethodField, RawAddress } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { isNotBelow } from './registers.js';
import { compareAndExchange, fence } from './thread-state.js';

/** Where the arguments lie, from the end of them. */
const enum Argument {
  receiver = -2,
  base = -4,
  offset = -8,
  value = -10,
  wideValue = -12,
  replacement = -12,
  wideReplacement = -16,
}

/**
 * The loads, stores and atomics of Unsafe. Returns the new sp, or 0 if it cannot finish.
 */
export function enterUnsafe(
  arena: Arena,
  thread: Address,
  kind: MethodKind,
  method: Address,
  end: Address,
): Address {
  const { i8, u8, i32, i64, view } = arena;
  if (kind === MethodKind.unsafeFullFence) {
    fence(arena, thread);
    return end;
  }
  let offset = i32[end + Argument.offset];
  let high = i32[end + Argument.offset + 1];
  const base = i32[end + Argument.base] << 2;
  if (base === 0) {
    const start = i32[Global.arenaAddress];
    const borrow = isNotBelow(offset, start) ? 0 : 1;
    high = (high - i32[Global.arenaAddress + 1] - borrow) & ~(1 << (RawAddress.aliasBit - 32));
    offset = (offset - start) | 0;
  }
  if (offset < 0 || high !== 0) return 0;
  if (offset > i32[Global.arenaBytes] - 8 - base || base + offset < Card.table) return 0;
  const byte = base + offset;
  const operand = i32[method + MethodField.operand];
  const result = end + Argument.receiver;
  const wideResult = result - 2;
  const value = i32[end + Argument.value];

  switch (kind) {
    case MethodKind.unsafeGetBoolean:
      i32[result] = i8[byte] === 0 ? 0 : 1;
      return result;
    case MethodKind.unsafeGetByte:
      i32[result] = i8[byte];
      return result;
    case MethodKind.unsafeGetShort:
      i32[result] = view.getInt16(byte, true);
      return result;
    case MethodKind.unsafeGetChar:
      i32[result] = view.getUint16(byte, true);
      return result;
    case MethodKind.unsafeGetInt:
      i32[result] = view.getInt32(byte, true);
      return result;
    case MethodKind.unsafeGetLong:
      i64[wideResult >> 1] = view.getBigInt64(byte, true);
      return wideResult;

    case MethodKind.unsafePutByte:
      i8[byte] = value;
      break;
    case MethodKind.unsafePutShort:
      view.setInt16(byte, value, true);
      break;
    case MethodKind.unsafePutInt:
    case MethodKind.unsafePutReference:
      view.setInt32(byte, value, true);
      if (kind === MethodKind.unsafePutReference)
        u8[Card.table + ((byte >> 2) >> Card.shift)] = Card.dirty;
      break;
    case MethodKind.unsafePutLong:
      view.setBigInt64(byte, i64[(end + Argument.wideValue) >> 1], true);
      break;

    case MethodKind.unsafeCompareAndSetLong: {
      if (byte & 7) return 0;
      const expected = (end + Argument.wideValue) >> 1;
      const replacement = (end + Argument.wideReplacement) >> 1;
      const old = wideResult >> 1;
      if (i32[Global.parallel] !== 0) {
        i64[old] = Atomics.compareExchange(i64, byte >> 3, i64[expected], i64[replacement]);
      } else {
        i64[old] = i64[byte >> 3];
        if (i64[old] === i64[expected]) i64[byte >> 3] = i64[replacement];
      }
      if (operand !== 0) return wideResult;
      i32[result] = i64[old] === i64[expected] ? 1 : 0;
      return result;
    }
    default: {
      if (byte & 3) return 0;
      const old = compareAndExchange(arena, byte >> 2, value, i32[end + Argument.replacement]);
      if (kind === MethodKind.unsafeCompareAndSetReference)
        u8[Card.table + ((byte >> 2) >> Card.shift)] = Card.dirty;
      i32[result] = operand !== 0 ? old : old === value ? 1 : 0;
      return result;
    }
  }
  if (operand !== 0) fence(arena, thread);
  return end;
}
