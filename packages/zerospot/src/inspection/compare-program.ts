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
import { isBuiltIn, type JdkVmOptions } from '@zerospot/node-host';
import type { MethodFilter } from '@zerospot/runtime';
import { prepareForLockstep, type SharkOptions } from '@zerospot/shark';
import { prepareVm } from '../launch.js';
import type { CommandLine } from '../launcher/index.js';
import { sharkOptions } from '../launcher/shark-options.js';

function inLockstep(commandLine: CommandLine, mayCompile: MethodFilter): SharkOptions {
  const options = sharkOptions(commandLine);
  const compileOnly: MethodFilter = (method) =>
    (options.compileOnly?.(method) ?? true) && mayCompile(method);
  return { ...options, compileOnly, lockstep: true };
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
  let useSnapshot: JdkVmOptions['useSnapshot'] = sides.every(
    (side) => side === 'shark' || isBuiltIn(side),
  )
    ? 'ifCached'
    : true;
  // A snapshot comes with hashes of its own, and with methods whose first call cannot be seen.
  if (commandLine.vm.useSnapshot === false || deterministicSeed !== undefined || compareFilter) {
    useSnapshot = false;
  }
  const vmOn =
    (side: string): VmFactory =>
    async (vmHost, compileOnly) => {
      const interpreter = side === 'shark' ? commandLine.vm.interpreter : side;
      const shark = side === 'shark' ? inLockstep(commandLine, compileOnly) : undefined;
      const vm = await prepareVm(
        commandLine,
        { host: vmHost, interpreter, shark, flags, useSnapshot },
        !shark && sides.includes('shark') ? prepareForLockstep : undefined,
      );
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
