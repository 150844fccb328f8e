import type { ByteString } from '@zerospot/runtime';
import type { HostContext } from '../host/descriptors.js';
import { nodeNames } from '../host/names.js';
import type { SystemCalls } from '../host/system-calls.js';
import { linuxAttributes, linuxLocks, linuxWatches } from './file-services.js';
import { LinuxFiles } from './files.js';
import { LinuxInflaters } from './inflaters.js';
import { pointerAt, stringAt, variable } from './libc.js';
import { linuxMachine } from './machine.js';
import { LinuxMappings } from './mappings.js';
import { LinuxNetwork } from './network.js';
import { LinuxPaths } from './paths.js';
import { LinuxProcesses } from './processes.js';
import { LinuxSelectors } from './selectors.js';
import { linuxAccounts, linuxLocales } from './settings.js';
import { LinuxSignals } from './signals.js';

/** `process.env` would have decoded it as UTF-8, and left out a name that is a number. */
export function processEnvironment(): ByteString[] {
  const variables: ByteString[] = [];
  const array = pointerAt(variable('environ'));
  for (let entry; (entry = pointerAt(array + BigInt(8 * variables.length))) !== 0n;)
    variables.push(stringAt(entry));
  return variables;
}

/** Everything, by libc. */
export function linuxSystemCalls(context: HostContext, handlesSignals: boolean): SystemCalls {
  const files = new LinuxFiles(context);
  const mappings = new LinuxMappings(files, context.jobs);
  const processes = new LinuxProcesses(context, files);
  const signals = new LinuxSignals(context.events, handlesSignals);
  const inflaters = new LinuxInflaters();
  return {
    files,
    paths: new LinuxPaths(context, files),
    locks: linuxLocks(files),
    attributes: linuxAttributes(files),
    watches: linuxWatches(context, files),
    mappings,
    processes,
    signals,
    accounts: linuxAccounts,
    locales: linuxLocales,
    network: new LinuxNetwork(context, files),
    selectors: new LinuxSelectors(files),
    names: nodeNames(context),
    inflaters,
    machine: linuxMachine(context, files),
    dispose: () =>
      [signals, processes, mappings, inflaters, files].forEach((each) => each.dispose()),
  };
}
