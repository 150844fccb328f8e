import type { Address, Arena } from '@zerospot/arena';
import { MethodField, ThreadField } from '@zerospot/arena/constants';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind, Trap } from '@zerospot/interpreter/constants';
import { InterpreterFrame, ZeroStack } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import { tick } from './thread-state.js';

// Like rare-arithmetic.ts, these stay JavaScript in the build.

/** A function of Math, whose arguments lie under `end`. Returns the new sp. */
export function enterMath({ f64 }: Arena, kind: MethodKind, end: Address): Address {
  const result = end - 2 * Word.units;
  const first = result >> 1;
  f64[first] = methodKindTraits[kind].compute!(f64[first], f64[first - 2], f64[first - 4]);
  return result;
}

/** Enters `callee`, an intrinsic that cannot finish, as a native or by its bytecodes. */
export function enterFallback(arena: Arena, thread: Address, kind: MethodKind): number {
  if (methodKindTraits[kind].fallback === MethodKind.native) return Trap.native;
  const { i32 } = arena;
  const method = i32[thread + ThreadField.callee];
  const stack = new ZeroStack(arena, thread);
  if (stack.sp - i32[method + MethodField.frameUnits] < stack.base) return Trap.stackOverflow;
  InterpreterFrame.build(stack, method);
  i32[thread + ThreadField.callee] = 0;
  return tick(arena, thread);
}
