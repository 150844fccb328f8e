import type { NativeTable } from '@zerospot/runtime';
import { coreNatives } from './core.js';
import { outsideNatives } from './outside.js';
import { reflectiveNatives } from './reflective.js';

export { startMainThread } from './boot/create-vm.js';
export { PER_RUN_PROPERTY } from './boot/environment.js';
export { JavaLauncher } from './boot/java-launcher.js';
export { makeSnapshot } from './boot/make-snapshot.js';

/** The bindings of JDK 17's native methods, for `VmOptions.natives`. */
export const jdkNatives: readonly NativeTable[] = [
  ...coreNatives,
  ...reflectiveNatives,
  ...outsideNatives,
];
