import type { Address, Arena } from '@zerospot/arena';
import { Global, MethodField, ThreadField } from '@zerospot/arena/constants';
import { Bytecode, CacheEntry, Instruction } from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';

/** Counts the instruction at bcp as `Trap.step` describes, or returns false to stop before it. */
export function notice(
  { i32, f64 }: Arena,
  thread: Address,
  frame: Address,
  bcp: Address,
): boolean {
  const plain = (i32[bcp] >> Instruction.plainShift) & 0xff;
  if (plain === Bytecode.return_to_runtime) return true;
  if (i32[thread + ThreadField.noticed] !== 0) {
    i32[thread + ThreadField.noticed] = 0;
    return true;
  }
  if (i32[thread + ThreadField.steps] === 0) return false;
  i32[thread + ThreadField.steps]--;
  const method = i32[frame + FrameField.method];
  f64[(method + MethodField.bytecodeCount) >> 1]++;
  const entry = i32[bcp + i32[method + MethodField.cacheOffset]];
  const original = (entry >> CacheEntry.originalShift) & 0xff;
  const pairs = i32[Global.bytecodePairCounts];
  if (pairs !== 0) f64[(pairs >> 1) + (i32[thread + ThreadField.previousOpcode] << 8) + original]++;
  i32[thread + ThreadField.previousOpcode] = original;
  return true;
}
