// Compiled, not run: the embedding API as a TypeScript program sees it.
import { createVm, JavaException, type JavaObject, VmEndedError } from 'zerospot';

const vm = await createVm({
  classPath: ['a.jar'],
  maxHeap: '64m',
  stdout: (bytes) => bytes.length,
});
const list: JavaObject = await vm.class('java.util.ArrayList').new();
await list.call('addAll', await vm.class('java.util.List').call('of', [1, 2n, new Uint8Array()]));
await list.call('sort', (one: string, other: string) => one.length - other.length);
await vm.class('java.lang.Runnable').implement({ async run() {} });
export const size: number = await list.call<number>('size');
export const status: number = await vm.runMain('Main', ['argument']);

export function explain(error: unknown): string | undefined {
  if (error instanceof VmEndedError) return error.reason;
  return error instanceof JavaException ? error.javaStack : undefined;
}

// @ts-expect-error There are two interpreters.
await createVm({ interpreter: 'jit' });
// @ts-expect-error A plain object has no Java counterpart.
await list.call('add', { a: 1 });
