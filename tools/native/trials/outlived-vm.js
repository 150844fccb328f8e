// Disposes of a VM while C holds a direct buffer, and prints what C then finds in that.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createVm } from 'zerospot';

const [, , classPath, library] = process.argv;
const vm = await createVm({ classPath });
await vm.class('Trials').main(['load', library]);
const buffer = await vm.class('java.nio.ByteBuffer').allocateDirect(64);
await buffer.put(Buffer.from('still there'));
const holding = vm.class('Trials').hold(buffer);
holding.catch(() => {});
while (!existsSync('held')) await sleep(1);
await vm.dispose();
rmSync('held');
while (!existsSync('found')) await sleep(1);
console.log(readFileSync('found', 'utf8'));
