import { portableInflaters } from '@zerospot/natives';
import { type Locales, refusing, unsupported } from '@zerospot/runtime';
import type { HostContext } from '../host/descriptors.js';
import { nodeNames } from '../host/names.js';
import { NodePaths } from '../host/node-paths.js';
import { NodeSignals } from '../host/signals.js';
import { IS_WINDOWS } from '../host/system.js';
import type { SystemCalls } from '../host/system-calls.js';
import { WindowsFiles } from '../windows/files.js';
import { WindowsPaths } from '../windows/paths.js';
import { PortableFiles } from './files.js';
import { PortableProcesses } from './processes.js';

/** Node takes all of the system's text for UTF-8, and knows one time zone. */
const locales: Locales = {
  encodingOf: () => 'UTF-8',
  convert() {
    throw unsupported('file names that are not UTF-8');
  },
  utcOffset: () => -60 * new Date().getTimezoneOffset(),
};

/** Files, streams and children by Node's own calls, for where there is no koffi or no Linux. */
export function portableSystemCalls(context: HostContext, handlesSignals: boolean): SystemCalls {
  const files = new (IS_WINDOWS ? WindowsFiles : PortableFiles)(context);
  const signals = new NodeSignals(context.events, handlesSignals);
  files.attachStandardStreams();
  return {
    files,
    paths: new (IS_WINDOWS ? WindowsPaths : NodePaths)(context, files),
    locks: refusing('file locks'),
    attributes: refusing('extended attributes'),
    watches: refusing('watching directories'),
    mappings: refusing('mapped files'),
    processes: new PortableProcesses(context, files),
    signals,
    accounts: refusing('the names of users and groups'),
    locales,
    network: refusing('sockets'),
    selectors: refusing('selectors'),
    names: nodeNames(context),
    inflaters: portableInflaters(),
    dispose: () => [signals, files].forEach((each) => each.dispose()),
  };
}
