import { methodFilter } from '@zerospot/runtime';
import type { SharkOptions } from '@zerospot/shark';
import type { Settings } from './command-line.js';
import { debugFlagsOn } from './flags.js';

/** The flags that watch the interpreters would see nothing of compiled code. */
export function usesShark({ mode, flags, compare }: Settings): boolean {
  return !compare && debugFlagsOn(flags).length === 0 && (mode ?? 'int') !== 'int';
}

export function sharkOptions({ mode, flags }: Settings): SharkOptions {
  return {
    compileAtOnce: mode === 'comp',
    deoptimizeALot: flags.DeoptimizeALot,
    compileThreshold: flags.CompileThreshold,
    optimizeThreshold: flags.Tier2CompileThreshold,
    codeCacheBytes: flags.ReservedCodeCacheSize,
    printCompilation: flags.PrintCompilation,
    printInlining: flags.PrintInlining,
    compileOnly: flags.CompileOnly === undefined ? undefined : methodFilter(flags.CompileOnly),
  };
}
