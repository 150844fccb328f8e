// Prints by how many MiB the process shrinks as a VM that holds 256 is disposed of.
import { createVm } from 'zerospot';

const [, , classPath] = process.argv;
const vm = await createVm({ classPath });
await vm.class('Guest').call('fillHeapAndBuffer', 128 << 20);
const before = process.memoryUsage.rss();
await vm.dispose();
console.log(String((before - process.memoryUsage.rss()) >> 20));
