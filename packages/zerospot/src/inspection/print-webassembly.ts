import { printMethod } from '@zerospot/classfile';
import { methodFilter } from '@zerospot/runtime';
import type { SharkOptions } from '@zerospot/shark';

/** `-XX:PrintWebAssembly`: prints each compilation of the methods that match, after their bytecodes. */
export async function webAssemblyPrinter(pattern: string): Promise<SharkOptions['onModule']> {
  const wabt = await (await import('wabt')).default();
  const matches = methodFilter(pattern);
  return (bytes, functions) => {
    const wanted = functions.filter(({ method }) => matches(method));
    if (wanted.length === 0) return;
    const module = wabt.readWasm(bytes, { readDebugNames: true, threads: true });
    module.applyNames();
    const texts = module
      .toText({ foldExprs: true })
      .split(/^ {2}(?=\()/m)
      .filter((text) => text.startsWith('(func '));
    module.destroy();
    for (const { method, name, index } of wanted) {
      method.holder.universe.host.print(
        `\n${name}\n\n${printMethod(method.member!)}\n${texts[index].trimEnd()}\n`,
      );
    }
  };
}
