import { Global, MethodField, ThreadField } from '@zerospot/arena/constants';
import { CacheEntry } from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import { bcp, f64, frame, i32, thread } from './registers.js';

/** Counts the instruction at bcp, as `Trap.step` describes. */
export function countInstruction(): void {
  i32[thread + ThreadField.steps]--;
  const method = i32[frame + FrameField.method];
  f64[(method + MethodField.bytecodeCount) >> 1]++;
  const entry = i32[bcp + i32[method + MethodField.cacheOffset]];
  const original = (entry >> CacheEntry.originalShift) & 0xff;
  const pair = (i32[thread + ThreadField.previousOpcode] << 8) + original;
  const pairs = i32[Global.bytecodePairCounts];
  if (pairs !== 0) f64[(pairs + 2 * pair) >> 1]++;
  i32[thread + ThreadField.previousOpcode] = original;
}
