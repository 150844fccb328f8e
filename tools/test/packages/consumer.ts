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

export const count: number = await (await list.stream()).count();
await list.addAll(new Set([new Map([['a', [1]]])]));
for await (const word of list) console.log(word.length);
export const words: string[] = await list.toJS<string[]>();
export const text: string = await (await vm.class('java.lang.Long').valueOf(1)).toString(2);

interface Names {
  size(): number;
  get(index: number): string;
}
const names: JavaObject<Names> = await vm.class('java.util.ArrayList').new<Names>();
export const first: string = await names.get((await names.size()) - 1);
await list.call('add', names);
await vm.class<{ sort(list: JavaObject): void }>('java.util.Collections').sort(names);
// @ts-expect-error A declared type has no other methods.
await names.length();

await vm.class('java.util.LinkedHashMap').extend(
  {
    limit: 100,
    async removeEldestEntry(eldest: JavaObject) {
      return (await this.size()) > this.limit || this.super.removeEldestEntry(eldest);
    },
  },
  16,
);

export function explain(error: unknown): string | undefined {
  if (error instanceof VmEndedError) return error.reason;
  return error instanceof JavaException ? error.javaStack : undefined;
}

// @ts-expect-error An interpreter is a name, a module or a factory.
await createVm({ interpreter: 1 });
// @ts-expect-error A plain object has no Java counterpart.
await list.call('add', { a: 1 });
