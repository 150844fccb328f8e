import { parseClassFile } from '@zerospot/classfile';
import { memorySource } from '@zerospot/classpath';
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { JavaLauncher, startMainThread } from '@zerospot/natives';
import { JavaCalls, type JavaThread, type Routine } from '@zerospot/runtime';
import type { Compilation } from '../common/protocol.js';
import { FileType, HOME, type Inode } from './host/file-tree.js';
import { MemoryHost } from './host/memory-host.js';
import { Terminal } from './host/terminal.js';
import { fileNameOf, problemsIn } from './javac-text.js';
import { newLabVm } from './lab-vm.js';
import type { Library } from './library.js';

const OUTPUT = '/out';
/** What `LauncherHelper` calls a launch by the name of a class. */
const CLASS_MODE = 1;

/** A name as a Host spells it: one character for each byte of UTF-8. */
export const toByteString = (name: string): string =>
  String.fromCharCode(...new TextEncoder().encode(name));

const filesUnder = (inode: Inode): Uint8Array[] =>
  inode.type === FileType.directory
    ? [...inode.children.values()].flatMap(filesUnder)
    : [inode.bytes.slice(0, inode.size)];

/** The JDK's javac, on a VM that stays up, since it compiles several times faster once it is warm. */
export class Javac {
  private readonly host: MemoryHost;
  private readonly thread: JavaThread;
  private text = '';
  private readonly jobs: { source: string; finish(compilation: Compilation): void }[] = [];
  /** Fails when the VM ends, which it does only at a fault. */
  private readonly end: Promise<never>;

  constructor(private readonly library: Library) {
    const terminal = new Terminal((news) => {
      if (news.kind === 'output') for (const { text } of news.outputs) this.text += text;
    });
    this.host = new MemoryHost(library, terminal);
    this.host.tree.makeDirectories(OUTPUT);
    const vm = newLabVm(library, this.host, (arena) => new CppInterpreter(arena));
    this.thread = startMainThread(vm, (thread) => this.serve(thread));
    this.end = vm.scheduler
      .run()
      .then(() => Promise.reject(new Error(`javac has stopped: ${this.text}`)));
  }

  compile(source: string): Promise<Compilation> {
    const compiled = new Promise<Compilation>((finish) => this.jobs.push({ source, finish }));
    this.thread.wake();
    this.host.wake();
    return Promise.race([compiled, this.end]);
  }

  private *serve(thread: JavaThread): Routine {
    const { tree, terminal } = this.host;
    const main = yield* JavaLauncher.loadMainClass(thread, CLASS_MODE, 'com.sun.tools.javac.Main');
    const modules = this.library.manifest.modules.join();
    const options = [
      '-g',
      '-proc:none',
      '-encoding',
      'UTF-8',
      '--limit-modules',
      modules,
      '-d',
      OUTPUT,
    ];
    for (const mark = thread.handleMark; ; thread.releaseHandles(mark)) {
      while (this.jobs.length === 0) yield* thread.block();
      const { source, finish } = this.jobs.shift()!;
      const fileName = fileNameOf(source);
      for (const folder of [HOME, OUTPUT]) tree.get(folder).children.clear();
      tree.usedBytes = 0;
      tree.provide(
        `${HOME}/${toByteString(fileName)}`,
        memorySource(new TextEncoder().encode(source)),
      );
      this.text = '';
      const values = [thread.vm.strings.createArray([...options, fileName])];
      const status = yield* JavaCalls.callStatic(
        thread,
        main,
        'compile',
        '([Ljava/lang/String;)I',
        values,
      );
      terminal.flush();
      const outcome = { text: this.text, problems: problemsIn(this.text) };
      finish(status === 0 ? this.withProgram(outcome, fileName) : outcome);
    }
  }

  private withProgram({ text, problems }: Compilation, fileName: string): Compilation {
    const files = filesUnder(this.host.tree.get(OUTPUT)).map((bytes) => ({
      bytes,
      file: parseClassFile(bytes),
    }));
    const mains = files.flatMap(({ file }) =>
      file.methods.some(({ name }) => name === 'main') ? file.name : [],
    );
    const mainClass = mains.find((name) => `/${name}.java`.endsWith(`/${fileName}`)) ?? mains[0];
    if (mainClass === undefined) {
      return {
        problems,
        text: `${text}No class has a method public static void main(String[] args).\n`,
      };
    }
    const classes = new Map(files.map(({ file, bytes }) => [file.name, bytes]));
    return { text, problems, program: { fileName, mainClass, classes } };
  }
}
