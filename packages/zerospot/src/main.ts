import { ArchiveError } from '@zerospot/classpath';
import {
  adviceOnVersions,
  BackendError,
  exitAtOnce,
  exitDespiteLookups,
  fetchJdk,
  findJdk,
  isBuiltIn,
  JdkNotFoundError,
  NodeHost,
  releaseOf,
  restartIfAddressSpaceIsLimited,
} from '@zerospot/node-host';
import { FatalError, VmError } from '@zerospot/runtime';
import { optimizeLate } from './late-optimization.js';
import { prepareVm } from './launch.js';
import {
  type CommandLine,
  CommandLineError,
  debugFlagsOn,
  nodeLauncherFiles,
  type OutputStream,
  parseCommandLine,
} from './launcher/index.js';

/** Told that a VM has run, other than under a debugging tool, and whether it had an archive. */
type OnRun = (usesArchive: boolean) => void;

/** What a shell sees when HotSpot aborts: 128 plus SIGABRT. */
const FATAL_STATUS = 134;

function say(stream: OutputStream, lines: readonly string[]): void {
  // Unlike a bare stream, the console passes over a pipe that its reader has closed.
  for (const line of lines) console[stream === 'stdout' ? 'log' : 'error']('%s', line);
}

async function run(commandLine: CommandLine, onRun: OnRun): Promise<number> {
  const { action, flags } = commandLine;
  if (action.kind === 'help') {
    say(action.stream, [action.text.trimEnd()]);
    return action.status;
  }
  if (action.kind === 'fetchJdk') {
    const jdk = await fetchJdk(action.release, process.env, (line) => say('stderr', [line]));
    say('stdout', [`The data files of JDK ${jdk.version} are in ${jdk.home}`]);
    return 0;
  }
  const host = new NodeHost({ ownsProcess: true, handleSignals: !flags.ReduceSignalUsage });
  if (commandLine.compare) {
    return (await import('./inspection/compare-command.js')).runCompared(commandLine, host);
  }
  if (commandLine.deterministicSeed !== undefined || debugFlagsOn(flags).length > 0) {
    return (await import('./inspection/debug-command.js')).runInspected(commandLine, host);
  }
  const vm = await prepareVm(commandLine, { host, useArchive: true });
  const restoreV8 = optimizeLate(vm.scheduler);
  let status = 1;
  try {
    return (status = await vm.scheduler.run());
  } finally {
    const advice = status === 1 ? adviceOnVersions(vm) : undefined;
    if (advice) say('stderr', [advice]);
    vm.dispose();
    restoreV8();
    onRun(vm.archive !== undefined);
  }
}

/**
 * Prints why the run has failed, and gives the exit status.
 *
 * @param suspect A backend from outside, which may have damaged the VM.
 */
function report(error: unknown, suspect: string | undefined): number {
  const hint = suspect
    ? [`--compare=zero,${suspect} looks for the first bytecode that goes wrong.`]
    : [];
  const cause = error instanceof FatalError ? error.cause : error;
  if (error instanceof CommandLineError) {
    say('stderr', error.warnings);
    say(error.stream, [error.message]);
  } else if (cause instanceof VmError) {
    if (cause.message) say('stdout', ['Error occurred during initialization of VM', cause.message]);
    say('stderr', hint);
  } else if (
    cause instanceof BackendError ||
    cause instanceof JdkNotFoundError ||
    cause instanceof ArchiveError
  ) {
    say('stderr', [`Error: ${cause.message}`]);
  } else {
    const lines = ['', ...FatalError.of(error).message.split('\n'), ''];
    say('stderr', [...lines.map((line) => `# ${line}`.trimEnd()), ...hint]);
    if (cause instanceof Error && cause.name === 'NativeCrash') exitAtOnce(FATAL_STATUS);
    return FATAL_STATUS;
  }
  return 1;
}

/**
 * The `zerospot` command. Returns its exit status.
 */
export async function main(onRun: OnRun): Promise<number> {
  restartIfAddressSpaceIsLimited();
  let suspect: string | undefined;
  try {
    const release = (): number => releaseOf(findJdk().version);
    const commandLine = parseCommandLine(
      process.argv.slice(2),
      process.env,
      nodeLauncherFiles,
      release,
    );
    say('stderr', commandLine.warnings);
    const backends = commandLine.compareSides ?? [commandLine.vm.interpreter];
    suspect = backends.find((backend) => backend !== 'shark' && !isBuiltIn(backend))?.toString();
    const status = await run(commandLine, onRun);
    exitDespiteLookups(status);
    return status;
  } catch (error) {
    return report(error, suspect);
  }
}
