// Loads libraries in a VM; in a second beside it, and in a Worker's; and in the second once the first has gone.
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { isMainThread, Worker } from 'node:worker_threads';
import { createVm } from 'zerospot';

const [classPath, library, stuck] = process.argv.slice(2);
const stdout = (text) => writeSync(1, text);
const start = () => createVm({ classPath, stdout, javaOptions: ['-Djava.awt.headless=true'] });
const load = (vm, ...paths) => vm.class('Trials').main(['load', ...paths]);

async function use(vm) {
  await load(vm, library, stuck);
  stdout(`${await vm.class('Trials').describe()}\ndrawn: ${await vm.class('Trials').draw()}\n`);
}

if (isMainThread) {
  const [first, second] = [await start(), await start()];
  await use(first);
  await load(second, library);
  await once(new Worker(new URL(import.meta.url), { argv: [classPath, library] }), 'exit');
  await first.dispose();
  await use(second);
} else {
  await load(await start(), library);
}
