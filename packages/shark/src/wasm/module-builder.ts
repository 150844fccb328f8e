import { Assembler, type FunctionType } from './assembler.js';
import { ByteWriter } from './byte-writer.js';
import { Type, Wasm } from './opcodes.js';

// prettier-ignore
const enum Section { custom, type, import, function, export = 7, element = 9, code }
// prettier-ignore
const enum External { function, table, memory, global }

const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const FUNCTION_TYPE = 0x60;
const FUNCTION_REFERENCE = 0x70;
const SHARED_WITH_MAXIMUM = 3;
const MAXIMUM_PAGES = 0x8000;
const FUNCTION_NAMES = 1;

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

/** What each module begins with: it imports the arena, the table of all compiled code, and the thread. */
const COMMON_IMPORTS: readonly (readonly [name: string, description: ArrayLike<number>])[] = [
  ['table', [External.table, FUNCTION_REFERENCE, 0, 0]],
  ['thread', [External.global, Type.i32, 1]],
  [
    'memory',
    new ByteWriter().append([External.memory, SHARED_WITH_MAXIMUM, 1]).unsigned(MAXIMUM_PAGES)
      .bytes,
  ],
];

/** Gathers functions into a module, which puts them in their slots when it is instantiated. */
export class ModuleBuilder {
  private readonly types: FunctionType[] = [];
  private readonly typeIndices = new Map<string, number>();
  private readonly imports: [name: string, type: number][] = [];
  private readonly functions: Assembler[] = [];
  private readonly shared = new Map<string, number>();
  private readonly slots: [slot: number, index: number][] = [];
  private readonly exports: Assembler[] = [];

  get isEmpty(): boolean {
    return this.functions.length === 0;
  }

  /** Gives the function's index. All imports must come before the first function. */
  importFunction(name: string, type: FunctionType): number {
    return this.imports.push([name, this.indexOfType(type)]) - 1;
  }

  addFunction(name: string, type: FunctionType, slot?: number): Assembler {
    const index = this.imports.length + this.functions.length;
    const code = new Assembler(type, index, name, this.indexOfType);
    this.functions.push(code);
    if (slot !== undefined) this.slots.push([slot, index]);
    return code;
  }

  /** The index of a function that is written when it is first asked for by its name. */
  sharedFunction(name: string, write: () => Assembler): number {
    if (!this.shared.has(name)) this.shared.set(name, write().index);
    return this.shared.get(name)!;
  }

  export(code: Assembler): void {
    this.exports.push(code);
  }

  toBytes(): Uint8Array<ArrayBuffer> {
    const { functions } = this;
    const typeOfEach = functions.map(({ type }) => this.indexOfType(type));
    const heads = new Map(functions.map((code) => [code, declarationsOf(code.locals)]));
    const module = new ByteWriter().append(HEADER);
    const section = (id: Section, content: ByteWriter): void =>
      void module.byte(id).vector(content.bytes);

    section(
      Section.type,
      vectorOf(this.types, (out, { parameters, results }) =>
        out.byte(FUNCTION_TYPE).vector(parameters).vector(results),
      ),
    );
    const imports = this.imports.map(
      ([name, type]) =>
        [name, new ByteWriter().byte(External.function).unsigned(type).bytes] as const,
    );
    section(
      Section.import,
      vectorOf([...COMMON_IMPORTS, ...imports], (out, [name, description]) =>
        out.vector(utf8('vm')).vector(utf8(name)).append(description),
      ),
    );
    section(
      Section.function,
      vectorOf(typeOfEach, (out, type) => out.unsigned(type)),
    );
    section(
      Section.export,
      vectorOf(this.exports, (out, { name, index }) =>
        out.vector(utf8(name)).byte(External.function).unsigned(index),
      ),
    );
    section(
      Section.element,
      vectorOf(this.slots, (out, [slot, index]) =>
        out.append([0, Wasm.i32_const]).signed(slot).append([Wasm.end, 1]).unsigned(index),
      ),
    );
    const hints = vectorOf(functions, (out, code) => {
      out.unsigned(code.index).unsigned(code.rareBranches.length);
      const start = heads.get(code)!.length;
      for (const offset of code.rareBranches)
        out
          .unsigned(start + offset)
          .byte(1)
          .byte(0);
    });
    section(
      Section.custom,
      new ByteWriter().vector(utf8('metadata.code.branch_hint')).append(hints.bytes),
    );
    section(
      Section.code,
      vectorOf(functions, (out, code) => {
        const head = heads.get(code)!;
        out.unsigned(head.length + code.length + 1);
        out.append(head).append(code.bytes).byte(Wasm.end);
      }),
    );
    const names = vectorOf(functions, (out, { index, name }) =>
      out.unsigned(index).vector(utf8(name)),
    );
    section(
      Section.custom,
      new ByteWriter().vector(utf8('name')).byte(FUNCTION_NAMES).vector(names.bytes),
    );
    return module.bytes.slice();
  }

  private readonly indexOfType = (type: FunctionType): number => {
    const key = keyOf(type);
    if (!this.typeIndices.has(key)) this.typeIndices.set(key, this.types.push(type) - 1);
    return this.typeIndices.get(key)!;
  };
}

/** Equal for equal types. */
export function keyOf({ parameters, results }: FunctionType): string {
  return String.fromCharCode(...parameters, 0, ...results);
}

function vectorOf<Item>(
  items: readonly Item[],
  write: (out: ByteWriter, item: Item) => void,
): ByteWriter {
  const out = new ByteWriter().unsigned(items.length);
  for (const item of items) write(out, item);
  return out;
}

function declarationsOf(locals: readonly Type[]): Uint8Array {
  const runs: [count: number, type: Type][] = [];
  for (const type of locals) {
    if (runs.at(-1)?.[1] === type) runs.at(-1)![0]++;
    else runs.push([1, type]);
  }
  return vectorOf(runs, (out, [count, type]) => out.unsigned(count).byte(type)).bytes;
}
