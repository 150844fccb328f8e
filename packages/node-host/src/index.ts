import type * as JdkFetch from './jdk-fetch.js';

export { BackendError } from './backend-error.js';
export { type Backend, isBuiltIn, loadBuiltInBackend } from './backends.js';
export { bytecodeCache, userCache } from './cache.js';
export { NodeHost, type NodeHostOptions } from './host/node-host.js';
export { findJdk, installedJdks, type Jdk, JdkNotFoundError, releaseOf } from './jdk.js';
/** Puts the data files of a Linux JDK where `findJdk` finds them, from conda-forge or else from Adoptium. */
export const fetchJdk: typeof JdkFetch.fetchJdk = async (...parameters) =>
  (await import('./jdk-fetch.js')).fetchJdk(...parameters);
export { type JdkVmOptions, newJdkVm } from './jdk-vm.js';
export { restartIfAddressSpaceIsLimited } from './linux/address-space.js';
export { exitAtOnce, exitDespiteLookups } from './linux/exit.js';
export { releaseArena } from './linux/pages.js';
export { startMainClass, startProgram } from './main-thread.js';
export { adviceOnVersions } from './version-advice.js';
