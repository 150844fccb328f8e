// Never disposes its VM, and leaves it a thread, a shutdown hook and a file to delete.
import { createVm } from 'zerospot';

const [, , classPath, path] = process.argv;
const vm = await createVm({ classPath });
const out = await vm.class('java.lang.System').get('out');
const file = await vm.class('java.io.File').new(path);
await file.createNewFile();
await file.deleteOnExit();
const hook = await vm.class('java.lang.Thread').extend({ run: () => out.println('hook') });
await (await vm.class('java.lang.Runtime').getRuntime()).addShutdownHook(hook);
await vm.class('Guest').printAfterDaemons('thread ended');
// Node first has nothing to do while the thread works, and again when it has finished.
process.once('beforeExit', () => process.once('beforeExit', () => out.println('last call')));
console.log('script ended');
