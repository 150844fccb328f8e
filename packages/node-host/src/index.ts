export { BackendError } from './backend-error.js';
export { type Backend, isBuiltIn, loadBuiltInBackend } from './backends.js';
export { userCache } from './cache.js';
export { NodeHost, type NodeHostOptions } from './host/node-host.js';
export { findJdk, installedJdks, type Jdk, JdkNotFoundError, releaseOf } from './jdk.js';
export { type JdkVmOptions, newJdkVm } from './jdk-vm.js';
export { exitDespiteLookups } from './linux/exit.js';
export { startMainClass, startProgram } from './main-thread.js';
export { adviceOnVersions } from './version-advice.js';
