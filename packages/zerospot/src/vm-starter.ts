import type * as Loader from './bundle-loader.js';
import type { JavaVm, VmOptions } from './embedding/api.js';
import * as errors from './embedding/errors.js';

export type VmStarter = (options: VmOptions) => Promise<JavaVm>;

/** There is none in a user's bundle, nor for a sandbox such as Jest's, whose arrays and errors the script would not share. */
function findLoader(): typeof Loader | undefined {
  if (process.getBuiltinModule('node:vm').runInThisContext('Array') !== Array) return undefined;
  const load = process.getBuiltinModule('node:module').createRequire(import.meta.url);
  let path: string;
  try {
    path = load.resolve('./zerospot-loader.cjs');
  } catch {
    return undefined;
  }
  return load(path) as typeof Loader;
}

/** Loads the VM as the command does, with V8's cached bytecode, or failing that as ordinary modules. */
export function loadVmStarter(): VmStarter {
  const loader = findLoader();
  if (!loader) return async (options) => (await import('./embedding/java-vm.js')).startVm(options);
  const { bundle, keepBytecode } = loader.loadBundle('embedding', { 'shared:errors': errors });
  return (options) => bundle.startVm(options, keepBytecode);
}
