import { methodFilter } from '@zerospot/runtime';
import type { SharkOptions } from '@zerospot/shark';
import type { Settings } from './command-line.js';
import { debugFlagsOn } from './flags.js';

/**
 * To name an interpreter is to ask for it alone. The flags that watch the interpreters would see nothing
 * of compiled code.
 */
export function usesShark({ mode, flags, vm }: Settings): boolean {
  if (debugFlagsOn(flags).length > 0) return false;
  return mode === undefined ? vm.interpreter === undefined : mode !== 'int';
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
