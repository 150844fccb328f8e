import type { Address, Arena } from '@zerospot/arena';
import { Global, KlassField, MethodField, ThreadField } from '@zerospot/arena/constants';
import { Bytecode, CacheEntry, Instruction, SwitchTable } from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import { Stop } from './messages.js';

interface Detours {
  readonly notice: (thread: Address, frame: Address, bcp: Address) => number;
  readonly resolvedBytecode: (thread: Address, frame: Address, bcp: Address) => number;
  readonly lookUp: (table: Address, key: number) => Address;
}

/** What the dispatch loop calls without leaving. */
export function createDetours({ i32, f64 }: Arena): Detours {
  return {
    /** Counts the instruction as `Trap.step` describes, and returns the opcode to run. */
    notice(thread, frame, bcp) {
      const plain = (i32[bcp] >> Instruction.plainShift) & 0xff;
      if (plain === Bytecode.return_to_runtime) return plain;
      if (i32[thread + ThreadField.noticed] !== 0) {
        i32[thread + ThreadField.noticed] = 0;
        return plain;
      }
      if (i32[thread + ThreadField.steps] === 0) return Stop.step;
      i32[thread + ThreadField.steps]--;
      const method = i32[frame + FrameField.method];
      f64[(method + MethodField.bytecodeCount) >> 1]++;
      const entry = i32[bcp + i32[method + MethodField.cacheOffset]];
      const original = (entry >> CacheEntry.originalShift) & 0xff;
      const pairs = i32[Global.bytecodePairCounts];
      if (pairs !== 0)
        f64[(pairs >> 1) + (i32[thread + ThreadField.previousOpcode] << 8) + original]++;
      i32[thread + ThreadField.previousOpcode] = original;
      return plain;
    },

    /** The Bytecode in the instruction's cache entry, if this thread may run it. */
    resolvedBytecode(thread, frame, bcp) {
      const entry = bcp + i32[i32[frame + FrameField.method] + MethodField.cacheOffset];
      const resolved = i32[entry] >>> CacheEntry.resolvedShift;
      const guard = i32[entry + CacheEntry.guard];
      const isOpen = guard === 0 || i32[guard + KlassField.initThread] === thread;
      return resolved !== Bytecode.resolve && isOpen ? resolved : Stop.unresolved;
    },

    /** The target of a lookupswitch. */
    lookUp(table, key) {
      let low = 0;
      let high = i32[table + SwitchTable.count];
      while (low < high) {
        const middle = (low + high) >> 1;
        const entry = table + SwitchTable.entries + 2 * middle;
        if (i32[entry] === key) return i32[entry + 1];
        if (i32[entry] < key) low = middle + 1;
        else high = middle;
      }
      return i32[table + SwitchTable.default];
    },
  };
}
