// Makes and disposes 200 VMs, and prints what the process holds after the 50th and the last.
import { readdirSync } from 'node:fs';
import { createVm } from 'zerospot';

const [, script, classPath] = process.argv;
const measures = [];
// A reference that outlives its VM must not keep that VM's memory.
const leftOver = [];
for (let count = 1; count <= 200; count++) {
  const vm = await createVm({ classPath, interpreter: count % 10 === 0 ? 'zero' : undefined });
  await vm.class('Guest').call('leaveMess', script);
  leftOver.push(vm, await vm.class('Guest').new());
  await vm.dispose();
  if (count !== 50 && count !== 200) continue;
  measures.push({
    descriptors: readdirSync('/proc/self/fd').length,
    threads: readdirSync('/proc/self/task').length,
    peakMiB: process.resourceUsage().maxRSS >> 10,
  });
}
console.log(JSON.stringify(measures));
