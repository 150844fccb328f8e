import { decodeJson, unpackArchive } from '../common/archive.js';
import type { Compilation, Program } from '../common/protocol.js';
import { lessons } from '../lessons/index.js';
import { Remote } from './remote.js';

type SavedProgram = Omit<Program, 'classes'> & { classes: [string, number[]][] };

/** Compiles in a worker of its own, but neither a lesson nor the last source twice. */
export class Compiler {
  private readonly remote: Remote;
  private readonly ofLessons = new Map<string, Compilation>();
  private last: { source: string; compilation: Promise<Compilation> } | undefined;
  private isWarm = false;

  constructor(library: SharedArrayBuffer) {
    this.remote = new Remote(library);
    const archive = unpackArchive(library);
    for (const { id, source } of lessons) {
      const saved = decodeJson<SavedProgram>(archive.get(`lesson/${id}`)!);
      const classes = new Map(saved.classes.map(([name, bytes]) => [name, Uint8Array.from(bytes)]));
      this.ofLessons.set(source, { program: { ...saved, classes }, text: '', problems: [] });
    }
  }

  async compile(source: string): Promise<Compilation> {
    const known = this.ofLessons.get(source);
    if (known) return known;
    if (this.last?.source !== source) {
      this.isWarm = true;
      this.last = { source, compilation: this.remote.call('compile', source) };
      this.last.compilation.catch(() => (this.last = undefined));
    }
    return this.last.compilation;
  }

  /** Has javac load its classes before the first edit. */
  warmUp(): void {
    if (!this.isWarm) this.remote.call('compile', lessons.at(-1)!.source).catch(() => {});
    this.isWarm = true;
  }

  interrupt(): void {
    this.remote.interrupt();
  }
}
