import { applyDebugFlags, swapInterpretersALot } from '@zerospot/compare';
import type { AbstractInterpreter } from '@zerospot/interpreter';
import { loadBackend } from '../backends.js';
import { prepareVm } from '../launch.js';
import type { CommandLine } from '../launcher/index.js';
import { NodeHost } from '../node-host/index.js';
import { hostFor, repeatableFlags } from './repeatable.js';

/** Runs a command line that has debug flags or `--deterministic`, and gives its exit status. */
export async function runInspected(commandLine: CommandLine): Promise<number> {
  const { backend, flags } = commandLine;
  const options = { useTosCaching: flags.UseTosCaching };
  const interpreter = await loadBackend(backend, options);
  const otherBackend = flags.SwapInterpretersALot
    ? await loadBackend(backend === 'zero' ? 'template' : 'zero', options)
    : undefined;
  // With no choice and no template interpreter, both would be the same one.
  if (otherBackend) await loadBackend('template');

  // A snapshot would hide the boot from the counts, and make them depend on what is cached.
  const vm = prepareVm(
    { ...commandLine, useSnapshot: false },
    {
      host: hostFor(commandLine, new NodeHost({ handleSignals: true })),
      interpreter,
      flags: repeatableFlags(commandLine),
      invocationCounters: flags.PrintMethodCounters ? {} : undefined,
    },
  );
  let other: AbstractInterpreter | undefined;
  try {
    if (flags.PrintInterpreter) {
      const { printInterpreter } = await import('./implementations.js');
      vm.host.log(await printInterpreter(vm.interpreter));
    }
    other = otherBackend?.(vm.arena);
    if (other) swapInterpretersALot(vm, other);
    const printAtExit = applyDebugFlags(vm, flags);
    const status = await vm.scheduler.run();
    printAtExit();
    return status;
  } finally {
    other?.dispose();
    vm.dispose();
  }
}
