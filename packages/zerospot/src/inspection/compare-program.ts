import {
  compare,
  type CompareOptions,
  type Comparison,
  type MethodFilter,
  methodFilter,
  type VmFactory,
} from '@zerospot/compare';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { loadBackend } from '../backends.js';
import { prepareVm } from '../launch.js';
import { type CommandLine, CommandLineError, debugFlagsOn } from '../launcher/index.js';
import { hostFor, repeatableFlags } from './repeatable.js';

/** What the command line does not decide. The default interpreters are our two. */
export interface CompareParts extends Pick<CompareOptions, 'host' | 'onProgress'> {
  readonly interpreters?: readonly [InterpreterFactory, InterpreterFactory];
}

/** The program's own `main`. For a source file, javac's launcher has one that runs before it. */
const isMain: MethodFilter = ({ holder, name, descriptor }) =>
  name === 'main' &&
  descriptor === '([Ljava/lang/String;)V' &&
  holder.name !== 'com/sun/tools/javac/launcher/Main';

/** Runs a command line in lockstep. It is profiled if it asks for a report. */
export async function compareProgram(
  commandLine: CommandLine,
  { host, onProgress, interpreters }: CompareParts,
): Promise<Comparison> {
  const { flags, compareReport, compareFilter } = commandLine;
  const [debugFlag] = debugFlagsOn(flags);
  if (debugFlag) {
    throw new CommandLineError(`Error: -XX:${debugFlag} needs a run of its own, without --compare`);
  }
  if (compareFilter !== undefined && compareReport === undefined) {
    throw new CommandLineError('Error: --compare-filter needs --compare-report=FILE');
  }
  const [leader, follower] = interpreters ?? [
    await loadBackend('template', { useTosCaching: flags.UseTosCaching }),
    await loadBackend('zero'),
  ];
  // A snapshot has its own hashes and its methods linked, and only our interpreters may make one.
  const useSnapshot =
    commandLine.useSnapshot &&
    commandLine.deterministicSeed === undefined &&
    compareFilter === undefined &&
    interpreters === undefined;
  const vmOn =
    (interpreter: InterpreterFactory): VmFactory =>
    (vmHost) =>
      prepareVm(
        { ...commandLine, useSnapshot },
        { host: vmHost, interpreter, flags: repeatableFlags(commandLine) },
      );
  const windowStart = compareFilter === undefined ? isMain : methodFilter(compareFilter);
  return compare({
    host: hostFor(commandLine, host),
    vms: [vmOn(leader), vmOn(follower)],
    profileFrom: compareReport === undefined ? undefined : windowStart,
    onProgress,
  });
}
