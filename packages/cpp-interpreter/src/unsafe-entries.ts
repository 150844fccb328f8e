import type { Address, Arena } from '@zerospot/arena';
import { Card, Global, MethodField, RawAddress } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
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
 * The loads, stores and atomics of Unsafe. Returns the new sp, or 0 if it cannot finish. An aligned
 * access goes through a typed array, which does not tear it.
 */
export function enterUnsafe(
  arena: Arena,
  thread: Address,
  kind: MethodKind,
  method: Address,
  end: Address,
): Address {
  const { i8, u8, i16, u16, i32, i64, view } = arena;
  if (kind === MethodKind.unsafeFullFence) {
    fence(arena, thread);
    return end;
  }
  let offset = i32[end + Argument.offset];
  let high = i32[end + Argument.offset + 1];
  const base = i32[end + Argument.base] << 2;
  if (base === 0) {
    const start = i32[Global.arenaAddress];
    const borrow = offset >>> 0 < start >>> 0 ? 1 : 0;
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
      i32[result] = byte & 1 ? view.getInt16(byte, true) : i16[byte >> 1];
      return result;
    case MethodKind.unsafeGetChar:
      i32[result] = byte & 1 ? view.getUint16(byte, true) : u16[byte >> 1];
      return result;
    case MethodKind.unsafeGetInt:
      i32[result] = byte & 3 ? view.getInt32(byte, true) : i32[byte >> 2];
      return result;
    case MethodKind.unsafeGetLong:
      if (byte & 7) {
        i32[wideResult] = view.getInt32(byte, true);
        i32[wideResult + 1] = view.getInt32(byte + 4, true);
      } else i64[wideResult >> 1] = i64[byte >> 3];
      return wideResult;

    case MethodKind.unsafePutByte:
      i8[byte] = value;
      break;
    case MethodKind.unsafePutShort:
      if (byte & 1) view.setInt16(byte, value, true);
      else i16[byte >> 1] = value;
      break;
    case MethodKind.unsafePutInt:
    case MethodKind.unsafePutReference:
      if (byte & 3) view.setInt32(byte, value, true);
      else i32[byte >> 2] = value;
      if (kind === MethodKind.unsafePutReference)
        u8[Card.table + ((byte >> 2) >> Card.shift)] = Card.dirty;
      break;
    case MethodKind.unsafePutLong:
      if (byte & 7) {
        view.setInt32(byte, i32[end + Argument.wideValue], true);
        view.setInt32(byte + 4, i32[end + Argument.wideValue + 1], true);
      } else i64[byte >> 3] = i64[(end + Argument.wideValue) >> 1];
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
