import { createRequire } from 'node:module';
import {
  type Both,
  compare,
  type CompareOptions,
  type Comparison,
  isMain,
  methodFilter,
  repeatable,
  type VmFactory,
} from '@zerospot/compare';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { isBuiltIn, type JdkVmOptions } from '@zerospot/node-host';
import { prepareVm } from '../launch.js';
import type { CommandLine } from '../launcher/index.js';

/**
 * V8 specialises the switch loop for its arena only while its code has made one interpreter. To be
 * as fast as in a plain run, one that is timed needs a copy of the code to itself.
 */
function freshSwitchBackend(): InterpreterFactory {
  const load = createRequire(import.meta.url);
  const path = load.resolve('./switch-backend.cjs');
  const { CppInterpreter } = load(path) as typeof import('../switch-backend.js');
  delete load.cache[path];
  return (arena) => new CppInterpreter(arena);
}

/** Runs a command line in lockstep. It is profiled if it asks for a report. */
export async function compareProgram(
  commandLine: CommandLine,
  sides: Both<string>,
  { host: outside, onProgress }: Pick<CompareOptions, 'host' | 'onProgress'>,
): Promise<Comparison> {
  const { compareReport, compareFilter, deterministicSeed } = commandLine;
  const { host, flags } = repeatable(outside, deterministicSeed);
  // If our two are held against each other, either may be at fault, and neither makes a snapshot.
  let useSnapshot: JdkVmOptions['useSnapshot'] = sides.every(isBuiltIn) ? 'ifCached' : true;
  // A snapshot comes with hashes of its own, and with methods whose first call cannot be seen.
  if (commandLine.vm.useSnapshot === false || deterministicSeed !== undefined || compareFilter) {
    useSnapshot = false;
  }
  const vmOn =
    (side: string): VmFactory =>
    async (vmHost, isTimed) => {
      const interpreter = isTimed && side === 'zero' ? freshSwitchBackend() : side;
      const vm = await prepareVm(commandLine, { host: vmHost, interpreter, flags, useSnapshot });
      // If the first VM had to boot, so must the others, whatever is cached meanwhile.
      if (vm.savedThreads === undefined) useSnapshot = false;
      return vm;
    };
  const windowStart = compareFilter === undefined ? isMain : methodFilter(compareFilter);
  return compare({
    host,
    vms: [vmOn(sides[0]), vmOn(sides[1])],
    labels: sides,
    profileFrom: compareReport === undefined ? undefined : windowStart,
    fusions: compareReport ? (await import('./implementations.js')).builtInFusions() : undefined,
    onProgress,
  });
}
