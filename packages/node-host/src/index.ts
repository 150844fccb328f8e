export { type Backend, type BackendOptions, loadBackend } from './backends.js';
export { type UserCache, userCache } from './cache.js';
export { NodeHost, type NodeHostOptions } from './host/node-host.js';
export { findJdk, type Jdk, JdkNotFoundError } from './jdk.js';
export { type JdkVmOptions, newJdkVm } from './jdk-vm.js';
export { workerThreads } from './os-threads.js';
