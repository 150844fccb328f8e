import { delimiter } from 'node:path';
import { findJdk, loadBackend, workerThreads } from '@zerospot/node-host';
import { configureVm } from '../launch.js';
import { type CommandLine, nodeLauncherFiles, parseCommandLine } from '../launcher/index.js';
import type { JavaVm, VmOptions } from './api.js';
import { EmbeddedHost } from './embedded-host.js';
import { VmEndedError } from './errors.js';
import { ClassReference } from './references.js';
import { Session } from './session.js';

/** Stands for the main class, which a command line must have. */
const NO_PROGRAM = 'zerospot.JavaScript';

/** Options go through the launcher's parser, and so have the same limits and errors. */
function asCommandLine(options: VmOptions): CommandLine {
  const { classPath = '.', interpreter, maxHeap, properties = {}, javaOptions = [] } = options;
  const args = [
    `--class-path=${[classPath].flat().join(delimiter)}`,
    ...(interpreter === undefined ? [] : [`-${interpreter}`]),
    ...(maxHeap === undefined ? [] : [`-Xmx${maxHeap}`]),
    ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
    ...javaOptions,
    NO_PROGRAM,
  ];
  const commandLine = parseCommandLine(args, {}, nodeLauncherFiles);
  const { action, compare } = commandLine;
  if (action.kind === 'run' && action.what === NO_PROGRAM && !compare) return commandLine;
  throw new TypeError(
    'javaOptions may hold only options for the VM, and none that says what to run',
  );
}

export async function startVm(options: VmOptions): Promise<JavaVm> {
  const { budget, javaHome, signal } = options;
  if (budget !== undefined && !(budget >= 0)) throw new RangeError(`Invalid budget: ${budget}`);
  const commandLine = asCommandLine(options);
  const jdk = findJdk({ ...process.env, JAVA_HOME: javaHome ?? process.env.JAVA_HOME });
  const backendOptions = { useTosCaching: commandLine.flags.UseTosCaching };
  const interpreter = await loadBackend(commandLine.backend, backendOptions);
  // Ticks are counted on the VM thread alone.
  const osThreads =
    budget === undefined ? workerThreads(commandLine.backend, backendOptions) : undefined;
  signal?.throwIfAborted();

  const session = new Session();
  await session.start((main) => {
    const host = new EmbeddedHost(options, () => session.hasWork);
    for (const warning of commandLine.warnings) host.log(`${warning}\n`);
    return configureVm(commandLine, jdk, { host, interpreter, osThreads }, main);
  }, options);

  return {
    class: (name) => new ClassReference(session, name),
    runMain: (className, args = []) => session.runMain(className, args),
    moveThreads: async (backend, threadName) =>
      session.moveThreads(backend, await loadBackend(backend, backendOptions), threadName),
    dispose: () => session.end(new VmEndedError('disposed')),
  };
}
