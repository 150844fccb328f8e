// The entry of the script that `loadBundle` loads. It serves both the command and `createVm`.

export { userCache } from '@zerospot/node-host';
export { startVm } from './embedding/java-vm.js';
export { main } from './main.js';
