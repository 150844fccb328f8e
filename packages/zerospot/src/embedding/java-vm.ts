import { delimiter } from 'node:path';
import { expandWildcards } from '@zerospot/classpath';
import {
  type Backend,
  findJdk,
  type JdkVmOptions,
  loadBuiltInBackend,
  newJdkVm,
  releaseOf,
} from '@zerospot/node-host';
import { nodeLauncherFiles, parseJavaOptions, parseSize } from '../launcher/index.js';
import type { JavaVm, VmOptions } from './api.js';
import { EmbeddedHost } from './embedded-host.js';
import { VmEndedError } from './errors.js';
import { ClassReference } from './references.js';
import { Session } from './session.js';

function heapBytesOf(maxHeap: number | string): number {
  const bytes = typeof maxHeap === 'number' ? Math.floor(maxHeap) : parseSize(maxHeap);
  if (!bytes || bytes < 0) throw new RangeError(`Invalid maximum heap size: ${maxHeap}`);
  return bytes;
}

/** `javaOptions` are the only words that are parsed. All options have the command's limits. */
function jdkVmOptions(options: VmOptions, warnings: string[]): JdkVmOptions {
  const { classPath = '.', maxHeap, properties = {}, javaOptions = [], javaHome } = options;
  // Compiled code counts ticks only roughly.
  const shark = options.shark ?? (options.budget === undefined ? undefined : false);
  const elements = [classPath].flat().flatMap((path) => path.split(delimiter));
  const jdk = findJdk({ ...process.env, JAVA_HOME: javaHome ?? process.env.JAVA_HOME });
  const preset = {
    release: () => releaseOf(jdk.version),
    interpreter: options.interpreter as Backend,
    mode: shark === undefined ? undefined : shark ? ('mixed' as const) : ('int' as const),
    heapBytes: maxHeap === undefined ? undefined : heapBytesOf(maxHeap),
    properties: Object.entries({
      'java.class.path': expandWildcards(elements, nodeLauncherFiles).join(delimiter),
      ...properties,
    }).map(([name, value]) => [name, String(value)] as const),
  };
  const { vm } = parseJavaOptions(javaOptions, preset, nodeLauncherFiles, warnings);
  return {
    ...vm,
    jdk,
    // Ticks are counted on the VM thread alone.
    flags: { ...vm.flags, useOSThreads: options.budget === undefined },
  };
}

/** @param onRun Told whether the VM had an archive, when it or its process ends. */
export async function startVm(
  options: VmOptions,
  onRun?: (usesArchive: boolean) => void,
): Promise<JavaVm> {
  const { budget, signal } = options;
  if (budget !== undefined && !(budget >= 0)) throw new RangeError(`Invalid budget: ${budget}`);
  const warnings: string[] = [];
  const settings = jdkVmOptions(options, warnings);
  const session = new Session();
  const host = new EmbeddedHost(options, session);
  const vm = await newJdkVm({
    ...settings,
    host,
    useArchive: true,
    onCachesSaved: (vm) => onRun?.(vm.archive !== undefined),
  });
  if (signal?.aborted) {
    vm.dispose();
    throw signal.reason;
  }
  await session.start(vm, options, warnings);

  return {
    class: (name) => new ClassReference(session, String(name)) as never,
    runMain: (className, args = []) => session.runMain(className, args),
    async moveThreads(backend, threadName) {
      if (backend === options.interpreter)
        return session.moveThreads(backend, undefined, threadName);
      if (backend !== 'template' && backend !== 'zero') {
        throw new TypeError("Threads can move to 'template', 'zero' or the VM's own interpreter");
      }
      const factory = await loadBuiltInBackend(
        backend as 'template' | 'zero',
        settings.backendOptions,
      );
      return session.moveThreads(backend, factory, threadName);
    },
    dispose: () => session.end(new VmEndedError('disposed')),
  };
}
