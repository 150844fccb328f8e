import { writeSync } from 'node:fs';
import { JavaLauncher } from '@zerospot/natives';
import { type JdkVmOptions, newJdkVm, startProgram } from '@zerospot/node-host';
import type { JavaThread, Routine, Vm } from '@zerospot/runtime';
import type { CommandLine } from './launcher/index.js';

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

/** The line is wiped afterwards, so that the terminal shows what `java` would. */
function onMakingSnapshot(isDone: boolean): void {
  if (!process.getBuiltinModule('node:tty').isatty(2)) return;
  writeSync(
    2,
    isDone ? '\r\x1b[K' : 'Saving a snapshot of this JDK, to start sooner from now on...',
  );
}

/**
 * The VM for a command line, with `changes` to its options. Its main thread is started, and runs
 * when its scheduler does.
 */
export async function prepareVm(
  commandLine: CommandLine,
  changes: JdkVmOptions,
  beforeStart?: (vm: Vm) => void,
): Promise<Vm> {
  const flags = { ...commandLine.vm.flags, ...changes.flags };
  const options = { ...commandLine.vm, ...changes, flags, onMakingSnapshot };
  const pattern = commandLine.flags.PrintWebAssembly;
  if (options.shark && !options.shark.lockstep && pattern !== undefined) {
    const { webAssemblyPrinter } = await import('./inspection/print-webassembly.js');
    options.shark = { ...options.shark, onModule: await webAssemblyPrinter(pattern) };
  }
  const vm = await newJdkVm(options);
  beforeStart?.(vm);
  return startProgram(vm, (thread) => perform(thread, commandLine));
}
