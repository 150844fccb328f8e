import type { Address, Arena } from '@zerospot/arena';
import { Bytecode } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';

const TWO_TO_32 = 0x1_0000_0000;
const TWO_TO_63 = TWO_TO_32 * 0x8000_0000;

/** Runs a rare instruction that only rearranges or computes operands, and returns the new sp. */
export function computeRare(arena: Arena, opcode: Bytecode, sp: Address): Address {
  const { i32, i64, f32, f64 } = arena;
  // The words under the top one, and the place of one more.
  const second = sp + Word.units;
  const third = second + Word.units;
  const pushed = sp - Word.units;
  switch (opcode) {
    case Bytecode.nop:
      return sp;
    case Bytecode.dup_x2:
      return duplicate(arena, sp, 1, 2);
    case Bytecode.dup2_x1:
      return duplicate(arena, sp, 2, 1);
    case Bytecode.dup2_x2:
      return duplicate(arena, sp, 2, 2);
    case Bytecode.swap: {
      const top = i32[sp];
      i32[sp] = i32[second];
      i32[second] = top;
      return sp;
    }
    case Bytecode.frem:
      f32[second] %= f32[sp];
      return second;
    case Bytecode.drem:
      f64[third >> 1] %= f64[sp >> 1];
      return third;
    case Bytecode.lneg:
      i64[sp >> 1] = BigInt.asIntN(64, -i64[sp >> 1]);
      return sp;
    case Bytecode.fneg:
      i32[sp] ^= 1 << 31;
      return sp;
    case Bytecode.l2f: {
      // Bits that a double cannot hold become one sticky bit, so that the value is rounded once.
      const high = i32[sp + 1];
      let low = i32[sp];
      if (Math.abs(high) >= 1 << 20 && (low & 0x7ff) !== 0) low = (low & ~0x7ff) | 0x800;
      f32[second] = high * TWO_TO_32 + (low >>> 0);
      return second;
    }
    case Bytecode.f2i:
      i32[sp] = toInt(f32[sp]);
      return sp;
    case Bytecode.d2i:
      i32[second] = toInt(f64[sp >> 1]);
      return second;
    case Bytecode.f2l:
      storeAsLong(arena, pushed, f32[sp]);
      return pushed;
    case Bytecode.d2l:
      storeAsLong(arena, sp, f64[sp >> 1]);
      return sp;
    default:
      throw new RangeError(`${opcode} is not a Bytecode`);
  }
}

/** Copies the top `count` words to beneath the `depth` words that lie under them. */
function duplicate({ i64 }: Arena, sp: Address, count: number, depth: number): Address {
  const top = (sp >> 1) - count;
  for (let word = top; word < top + count + depth; word++) i64[word] = i64[word + count];
  for (let word = top; word < top + count; word++) i64[word + count + depth] = i64[word];
  return top << 1;
}

/** JVMS §6.5 d2i: rounds towards zero, saturates, and makes NaN 0. */
const toInt = (value: number): number => Math.min(Math.max(value, -0x8000_0000), 0x7fff_ffff) | 0;

function storeAsLong({ i32 }: Arena, place: Address, value: number): void {
  const whole = Math.trunc(Math.max(value, -TWO_TO_63));
  i32[place] = whole >= TWO_TO_63 ? -1 : whole;
  i32[place + 1] = toInt(Math.floor(whole / TWO_TO_32));
}
