// Loads one library in a VM, in a second beside it, and in that again once the first has gone.
import { createVm } from 'zerospot';

const [classPath, library] = process.argv.slice(2);
const load = (vm) => vm.class('Trials').main(['load', library]);
const [first, second] = [await createVm({ classPath }), await createVm({ classPath })];
await load(first);
await load(second);
console.log(await first.class('Trials').describe());
await first.dispose();
await load(second);
console.log(await second.class('Trials').describe());
