import type { JavaVm, VmOptions } from './embedding/api.js';
import { loadVmStarter, type VmStarter } from './vm-starter.js';

export type * from './embedding/api.js';
export { JavaException, VmEndedError } from './embedding/errors.js';

let startVm: VmStarter | undefined;

/**
 * Starts a Java virtual machine in this process. It is no security sandbox: Java code has all of
 * the process's access to files and programs.
 *
 * @example
 * const vm = await createVm({ classPath: 'gson.jar' });
 * const gson = await vm.class('com.google.gson.Gson').new();
 * console.log(await gson.toJson([1, 'two']));
 */
export async function createVm(options: VmOptions = {}): Promise<JavaVm> {
  return (startVm ??= loadVmStarter())(options);
}
