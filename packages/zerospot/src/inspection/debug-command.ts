import { applyDebugFlags, repeatable, swapInterpretersALot } from '@zerospot/compare';
import { loadBuiltInBackend, type NodeHost } from '@zerospot/node-host';
import { prepareVm } from '../launch.js';
import type { CommandLine } from '../launcher/index.js';

/** Runs a command line that has debug flags or `--deterministic`, and gives its exit status. */
export async function runInspected(commandLine: CommandLine, host: NodeHost): Promise<number> {
  const { flags, deterministicSeed } = commandLine;
  const swaps = flags.SwapInterpretersALot;
  const { interpreter = swaps ? 'template' : undefined, backendOptions } = commandLine.vm;
  const other =
    swaps &&
    (await loadBuiltInBackend(interpreter === 'zero' ? 'template' : 'zero', backendOptions));

  const vm = await prepareVm(commandLine, {
    ...repeatable(host, deterministicSeed),
    interpreter,
    // A snapshot would hide the boot from the counts, and make them depend on what is cached.
    useSnapshot: false,
    invocationCounters: flags.PrintMethodCounters ? {} : undefined,
  });
  try {
    if (flags.PrintInterpreter || flags.PrintInterpreterFilter !== undefined) {
      const { printInterpreter } = await import('./implementations.js');
      vm.host.log(await printInterpreter(vm.interpreter, flags.PrintInterpreterFilter));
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
