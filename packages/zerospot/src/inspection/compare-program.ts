import { createRequire } from 'node:module';
import {
  compare,
  type CompareOptions,
  type Comparison,
  type MethodFilter,
  methodFilter,
  type VmFactory,
} from '@zerospot/compare';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { loadBackend } from '@zerospot/node-host';
import { prepareVm } from '../launch.js';
import type { CommandLine } from '../launcher/index.js';
import { hostFor, repeatableFlags } from './repeatable.js';

/** The program's own `main`. For a source file, javac's launcher has one that runs before it. */
const isMain: MethodFilter = ({ holder, name, descriptor }) =>
  name === 'main' &&
  descriptor === '([Ljava/lang/String;)V' &&
  holder.name !== 'com/sun/tools/javac/launcher/Main';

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
  { host, onProgress }: Pick<CompareOptions, 'host' | 'onProgress'>,
): Promise<Comparison> {
  const { flags, compareReport, compareFilter, deterministicSeed } = commandLine;
  // A snapshot comes with hashes of its own, and with methods whose first call cannot be seen.
  let useSnapshot =
    commandLine.useSnapshot && deterministicSeed === undefined && compareFilter === undefined;
  const vmOn =
    (usual: InterpreterFactory, timed: () => InterpreterFactory = () => usual): VmFactory =>
    (vmHost, isTimed) => {
      const interpreter = isTimed ? timed() : usual;
      const vm = prepareVm(
        { ...commandLine, useSnapshot },
        {
          host: vmHost,
          interpreter,
          flags: repeatableFlags(commandLine),
          onlyCachedSnapshot: true,
        },
      );
      // If the first VM had to boot, so must the others, whatever is cached meanwhile.
      useSnapshot &&= vm.savedThreads !== undefined;
      return vm;
    };
  const windowStart = compareFilter === undefined ? isMain : methodFilter(compareFilter);
  return compare({
    host: hostFor(commandLine, host),
    vms: [
      vmOn(await loadBackend('template', { useTosCaching: flags.UseTosCaching })),
      vmOn(await loadBackend('zero'), freshSwitchBackend),
    ],
    profileFrom: compareReport === undefined ? undefined : windowStart,
    onProgress,
  });
}
