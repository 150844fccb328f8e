import { JavaLauncher } from '@zerospot/natives';
import { findJdk, type Jdk, type JdkVmOptions, newJdkVm } from '@zerospot/node-host';
import type { JavaThread, Routine, Vm, VmFlags } from '@zerospot/runtime';
import type { CommandLine } from './launcher/index.js';

/** What the command line does not decide. */
export type LaunchParts = Pick<
  JdkVmOptions,
  'host' | 'interpreter' | 'osThreads' | 'flags' | 'invocationCounters' | 'onlyCachedSnapshot'
>;

function flagsOf(commandLine: CommandLine): Partial<VmFlags> {
  const { flags } = commandLine;
  return {
    heapBytes: commandLine.heapBytes,
    initialHeapBytes: commandLine.initialHeapBytes,
    youngBytes: commandLine.youngBytes,
    stackBytes: commandLine.stackBytes,
    verify: commandLine.verify,
    enablePreview: commandLine.enablePreview,
    userAssertions: commandLine.userAssertions,
    systemAssertions: commandLine.systemAssertions,
    assertionDirectives: commandLine.assertionDirectives,
    verboseClass: commandLine.verboseClass,
    verboseGc: commandLine.verboseGc,
    verboseThreads: commandLine.verboseThreads,
    rewriteBytecodes: flags.RewriteBytecodes,
    rewriteFrequentPairs: flags.RewriteFrequentPairs,
    scavengeALot: flags.ScavengeALot,
    disableExplicitGc: flags.DisableExplicitGC,
    maxStackTraceDepth: flags.MaxJavaStackTraceDepth,
    showCodeDetailsInExceptionMessages: flags.ShowCodeDetailsInExceptionMessages,
    useOSThreadsALot: flags.UseOSThreadsALot,
    activeProcessorCount: flags.ActiveProcessorCount,
  };
}

/** Does what was asked, on the main thread of a booted VM. */
function* perform(thread: JavaThread, commandLine: CommandLine): Routine {
  const { action, showVersion, showSettings } = commandLine;
  if (showSettings !== undefined) yield* JavaLauncher.showSettings(thread, showSettings);
  if (showVersion) yield* JavaLauncher.printVersion(thread, showVersion === 'stderr');
  if (action.kind === 'describeModule') yield* JavaLauncher.describeModule(thread, action.module);
  if (action.kind === 'listModules') yield* JavaLauncher.listModules(thread);
  if (action.kind === 'run') {
    const mainClass = yield* JavaLauncher.loadMainClass(thread, action.mode, action.what);
    const words = action.programArguments.map((word) =>
      JavaLauncher.decodeArgument(thread.vm, word),
    );
    if (!action.isDryRun) yield* JavaLauncher.callMain(thread, mainClass, words);
  }
}

/** A VM with a command line's settings, whose main thread will boot and then do `main`. */
export function configureVm(
  commandLine: CommandLine,
  jdk: Jdk,
  parts: LaunchParts,
  main: (thread: JavaThread) => Routine,
): Vm {
  const options = {
    ...parts,
    jdk,
    properties: commandLine.properties,
    vmArguments: commandLine.vmArguments,
    bootClassPath: commandLine.bootClassPath,
    modulePatches: commandLine.modulePatches,
    useSnapshot: commandLine.useSnapshot,
    flags: { ...flagsOf(commandLine), ...parts.flags },
  };
  return newJdkVm(options, main);
}

/** The VM for a command line. Its main thread is started, and runs when its scheduler does. */
export function prepareVm(commandLine: CommandLine, parts: LaunchParts): Vm {
  return configureVm(commandLine, findJdk(process.env), parts, function* (thread) {
    let status = 1;
    try {
      yield* perform(thread, commandLine);
      status = 0;
    } finally {
      JavaLauncher.destroyVm(thread.vm, status);
    }
  });
}
