import { applyDebugFlags, swapInterpretersALot } from '@zerospot/compare';
import { loadBackend, NodeHost } from '@zerospot/node-host';
import { prepareVm } from '../launch.js';
import type { CommandLine } from '../launcher/index.js';
import { hostFor, repeatableFlags } from './repeatable.js';

/** Runs a command line that has debug flags or `--deterministic`, and gives its exit status. */
export async function runInspected(commandLine: CommandLine): Promise<number> {
  const { backend, flags } = commandLine;
  const options = { useTosCaching: flags.UseTosCaching };
  const swaps = flags.SwapInterpretersALot;
  const interpreter = await loadBackend(backend ?? (swaps ? 'template' : undefined), options);
  const other = swaps && (await loadBackend(backend === 'zero' ? 'template' : 'zero', options));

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
  try {
    if (flags.PrintInterpreter) {
      const { printInterpreter } = await import('./implementations.js');
      vm.host.log(await printInterpreter(vm.interpreter));
    }
    if (other) swapInterpretersALot(vm, vm.addInterpreter(other));
    const printAtExit = applyDebugFlags(vm, flags);
    const status = await vm.scheduler.run();
    printAtExit();
    return status;
  } finally {
    vm.dispose();
  }
}
