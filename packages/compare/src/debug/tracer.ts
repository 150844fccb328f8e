import type { Address } from '@zerospot/arena';
import type { Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Method, Vm } from '@zerospot/runtime';
import { instructionAt } from '../stacks/locations.js';
import { MatchedMethods, type MethodFilter } from './method-filter.js';
import { currentBcp, currentMethod, type Stepper, type Watcher } from './stepper.js';

const BUFFERED_CHARACTERS = 1 << 16;

/** `-XX:+TraceBytecodes`: prints each bytecode's thread, number and bci, under its method's name. */
export class BytecodeTracer implements Watcher {
  private readonly methods: MatchedMethods;
  private readonly lines = new Map<Address, string>();
  private text = '';
  private lastMethod: Method | undefined;
  private lastThread: JavaThread | undefined;

  constructor(
    private readonly vm: Vm,
    private readonly stepper: Stepper,
    filter: MethodFilter,
  ) {
    this.methods = new MatchedMethods(filter);
    vm.klasses.unloadListeners.push(() => this.lines.clear());
  }

  beforeBytecode(thread: JavaThread): number {
    if (this.methods.size === 0) return Infinity;
    const method = currentMethod(thread);
    if (this.methods.has(method)) {
      if (method !== this.lastMethod || thread !== this.lastThread) {
        this.text += `\n[${thread.id}] ${method}\n`;
      }
      const number = String(this.stepper.count + 1).padStart(10);
      this.text += `[${thread.id}] ${number} ${this.lineOf(method, currentBcp(thread))}\n`;
      [this.lastMethod, this.lastThread] = [method, thread];
      if (this.text.length > BUFFERED_CHARACTERS) this.flush();
    }
    return 1;
  }

  /** The program prints only in traps, so its output and the trace stay in order. */
  afterTrap(thread: JavaThread, trap: Trap): void {
    this.methods.afterTrap(thread, trap);
    this.flush();
  }

  flush(): void {
    if (this.text !== '') this.vm.host.log(this.text);
    this.text = '';
  }

  private lineOf(method: Method, bcp: Address): string {
    let line = this.lines.get(bcp);
    if (line === undefined) {
      const bci = method.bciAt(bcp);
      this.lines.set(bcp, (line = `${String(bci).padStart(5)}  ${instructionAt(method, bci)}`));
    }
    return line;
  }
}
