import type { Vm } from '@zerospot/runtime';
import type { Member } from './batch.js';
import type { NMethod } from './nmethod.js';
import type { SharkOptions } from './options.js';

/** What `-XX:+PrintCompilation` and `-XX:+PrintInlining` show, in HotSpot's columns. */
export class CompileLog {
  private count = 0;

  constructor(
    private readonly vm: Vm,
    private readonly options: SharkOptions,
  ) {}

  compiled({ nmethod, compilation, code }: Member): void {
    const { printCompilation, printInlining } = this.options;
    this.count++;
    if (printCompilation || printInlining)
      this.print(nmethod, `${code.length} bytes of WebAssembly`);
    if (!printInlining) return;
    for (const { depth, bci, callee, verdict } of compilation.inlining) {
      const name = `${callee.holder.externalName}::${callee.name}`;
      this.vm.host.print(`${' '.repeat(26 + 2 * depth)}@ ${bci}   ${name}   ${verdict}\n`);
    }
  }

  note(nmethod: NMethod, what: string): void {
    if (this.options.printCompilation) this.print(nmethod, what);
  }

  stopped(cause: string): void {
    if (this.options.printCompilation) this.vm.host.print(`Shark has stopped: ${cause}\n`);
  }

  cleared(): void {
    if (this.options.printCompilation)
      this.vm.host.print('The code cache is full, and has been emptied\n');
  }

  private print({ data: { method }, bcp, tier, name }: NMethod, what: string): void {
    const marks =
      (bcp ? '%' : ' ') + (method.isSynchronized ? 's' : ' ') + (method.isNative ? 'n' : ' ');
    const time = String(Math.floor(this.vm.uptimeMillis)).padStart(7);
    const size = method.code?.code.length ?? 0;
    this.vm.host.print(
      `${time} ${String(this.count).padStart(4)} ${marks} ${tier}  ${name} (${size} bytes)   ${what}\n`,
    );
  }
}
