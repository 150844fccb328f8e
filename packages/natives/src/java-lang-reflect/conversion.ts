import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { type JavaError, javaLang, unbox, type Vm } from '@zerospot/runtime';

/** Each type widens to those after it (JLS §5.1.2). A char widens as a short does. */
const WIDENING_ORDER = [
  BasicType.byte,
  BasicType.short,
  BasicType.int,
  BasicType.long,
  BasicType.float,
  BasicType.double,
];

export function illegalArgument(message?: string): JavaError {
  return javaLang('IllegalArgumentException', message);
}

export function typeMismatch(): JavaError {
  return illegalArgument('argument type mismatch');
}

/** Rounds once. Going through a double would round twice, so lost bits are kept as a sticky one. */
function longToFloat(value: bigint): number {
  const isExact = value === BigInt.asIntN(54, value) || (value & 0xfffn) === 0n;
  return Math.fround(Number(isExact ? value : (value & ~0xfffn) | 0x800n));
}

/** An identity or widening primitive conversion. Throws IllegalArgumentException for any other. */
export function widen(value: JavaValue, from: BasicType, to: BasicType): JavaValue {
  if (from === to) return value;
  const rank = WIDENING_ORDER.indexOf(from === BasicType.char ? BasicType.short : from);
  if (rank < 0 || WIDENING_ORDER.indexOf(to) <= rank) throw typeMismatch();
  if (to === BasicType.long) return BigInt(value);
  if (to !== BasicType.float) return Number(value);
  return typeof value === 'bigint' ? longToFloat(value) : Math.fround(value);
}

/** Unboxes, then widens. */
export function unboxAs(vm: Vm, object: Ref, type: BasicType): JavaValue {
  if (object === 0) throw illegalArgument();
  const boxed = unbox(vm, object);
  if (!boxed) throw typeMismatch();
  return widen(boxed.value, boxed.type, type);
}
