import { memorySource } from '@zerospot/classpath';
import type { Host, Vm, VmFlags } from '@zerospot/runtime';
import { type SharkOptions, startShark, withShark } from '@zerospot/shark';
import { compare } from '../../compare/src/compare.js';
import type { Comparison } from '../../compare/src/model.js';
import { startMainClass } from '../../node-host/src/main-thread.js';
import type { InterpreterName, News, Program, Settings } from '../common/protocol.js';
import { Dial, newInterpreter } from './dial.js';
import { MemoryHost } from './host/memory-host.js';
import { Terminal } from './host/terminal.js';
import { toByteString } from './javac.js';
import { CLASS_PATH, newLabVm } from './lab-vm.js';
import type { Library } from './library.js';

/** One program with its own files and console, and the VMs that run it. */
export class Launch {
  readonly host: MemoryHost;

  constructor(
    readonly library: Library,
    readonly program: Program,
    readonly settings: Settings,
    readonly tell: (news: News) => void,
  ) {
    this.host = new MemoryHost(library, new Terminal(tell));
    for (const [name, bytes] of program.classes) {
      this.host.tree.provide(`${CLASS_PATH}/${toByteString(name)}.class`, memorySource(bytes));
    }
  }

  /** A VM whose main thread is started, and runs when its scheduler does. */
  newVm(
    host: Host,
    flags: Partial<VmFlags> = {},
    shark: SharkOptions = {},
  ): { vm: Vm; dial: Dial } {
    const { interpreter, handlers, usesShark } = this.settings;
    let dial!: Dial;
    const factory = (arena: Vm['arena']): Dial => (dial = new Dial(arena, interpreter, handlers));
    const vm = newLabVm(this.library, host, usesShark ? withShark(factory) : factory, flags);
    if (usesShark) startShark(vm, shark);
    return { vm: this.start(vm), dial };
  }

  /** Holds the reader's handlers against the plain switch, or with none the templates against it. */
  compare(): Promise<Comparison> {
    const { handlers } = this.settings;
    const side =
      (name: InterpreterName, script?: string) =>
      (host: Host): Vm =>
        this.start(
          newLabVm(this.library, host, (arena) => newInterpreter(arena, name, script), {
            timedSlices: false,
          }),
        );
    let lastWord = 0;
    return compare({
      host: this.host,
      vms:
        handlers === undefined
          ? [side('templates'), side('switch')]
          : [side('switch'), side('switch', handlers)],
      labels: ['built in', 'your handlers'],
      onProgress: (text) => {
        if (performance.now() - lastWord < 100) return;
        lastWord = performance.now();
        this.tell({ kind: 'progress', text });
      },
    });
  }

  private start(vm: Vm): Vm {
    return startMainClass(vm, this.program.mainClass.replaceAll('/', '.'));
  }
}
