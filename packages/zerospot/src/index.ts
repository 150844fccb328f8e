import type { JavaVm, VmOptions } from './embedding/api.js';
import { startVm } from './embedding/java-vm.js';

export type * from './embedding/api.js';
export { JavaException, VmEndedError } from './embedding/errors.js';

/**
 * Starts a Java virtual machine in this process. It is no security sandbox: Java code has all of
 * the process's access to files and programs.
 *
 * @example
 * const vm = await createVm({ classPath: 'gson.jar' });
 * const gson = await vm.class('com.google.gson.Gson').new();
 * console.log(await gson.toJson([1, 'two']));
 */
export function createVm(options: VmOptions = {}): Promise<JavaVm> {
  return startVm(options);
}
