import type { Address, Arena } from '@zerospot/arena';
import { StackField } from '@zerospot/arena/constants';
import { AbstractInterpreter, mathFunctions } from '@zerospot/interpreter';
import { Instruction, MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { type CpuFeatures, detectCpuFeatures, whyUnavailable } from './cpu-features.js';
import { Disassembly } from './disassembler.js';
import { type ImageCache, obtainImage } from './image-cache.js';
import { HostMath, ImageLayout } from './image-layout.js';
import type { GeneratorOptions } from './interpreter-macro-assembler.js';
import { addressOf, CodePages } from './native-code.js';
import {
  type GeneratedInterpreter,
  TemplateInterpreterGenerator,
} from './template-interpreter-generator.js';

export interface TemplateInterpreterOptions {
  /** If false, every bytecode finds and leaves its operands in memory. The default is true. */
  readonly useTosCaching?: boolean;
  /** Set a feature to false to do without it, though the CPU has it. */
  readonly cpuFeatures?: Partial<CpuFeatures>;
  readonly imageCache?: ImageCache;
}

function generatorOptions(options: TemplateInterpreterOptions): GeneratorOptions {
  const { bmi2, fma } = detectCpuFeatures();
  const { cpuFeatures: wanted = {}, useTosCaching = true } = options;
  return {
    features: { bmi2: bmi2 && wanted.bmi2 !== false, fma: fma && wanted.fma !== false },
    useTosCaching,
  };
}

/** The tables of an image, with `base` added to each offset to make it a machine address. */
function relocatedTables(image: Uint8Array, base: number): Uint32Array {
  const halves = new Uint32Array(new Uint8Array(image.subarray(0, ImageLayout.tablesEnd)).buffer);
  const low = base % 2 ** 32;
  const high = (base - low) / 2 ** 32;
  for (let index = 0; index < halves.length; index += 2) {
    const offset = halves[index];
    halves[index] = low + offset;
    halves[index + 1] = halves[index] < offset ? high + 1 : high;
  }
  return halves;
}

/**
 * The backend that runs bytecodes as x86-64 machine code, which it generates when it is made. Each
 * OS thread makes its own, over the same arena. An entry is an offset into its code.
 */
export class TemplateInterpreter extends AbstractInterpreter<number> {
  readonly name = 'TemplateInterpreter';
  private readonly options: GeneratorOptions;
  private readonly generatedEntries: number[] = [];
  private readonly entries: number[];
  private pages: CodePages | undefined;
  private enter: (thread: number) => number;

  /** Throws where `whyUnavailable` gives a reason. */
  constructor(arena: Arena, options: TemplateInterpreterOptions = {}) {
    super(arena);
    const reason = whyUnavailable();
    if (reason !== undefined) throw new Error(`the template interpreter cannot run: ${reason}`);
    this.options = generatorOptions(options);

    const image = obtainImage(this.options, options.imageCache);
    const view = new DataView(image.buffer, image.byteOffset);
    for (
      let at = ImageLayout.entryTable;
      at < ImageLayout.tablesEnd;
      at += ImageLayout.addressSize
    ) {
      this.generatedEntries.push(view.getInt32(at, true));
    }
    this.entries = this.generatedEntries.slice();

    const pages = (this.pages = new CodePages(image.length));
    pages.write(0, image);
    pages.write(0, relocatedTables(image, pages.address));
    pages.write(ImageLayout.heapBase, BigUint64Array.of(addressOf(arena.u8)));
    this.enter = pages.seal(ImageLayout.code);
  }

  protected execute(thread: Address): Trap {
    const request = this.noticing ? thread | 1 : thread;
    for (;;) {
      const outcome = this.enter(request);
      if (outcome < HostMath.first) return outcome;
      this.finishMathEntry(thread, outcome - HostMath.first);
    }
  }

  /** Replaces the arguments with the result, and moves on past the call. */
  private finishMathEntry(thread: Address, kind: MethodKind): void {
    const { i32, f64 } = this.arena;
    const compute = mathFunctions[kind - MethodKind.java_lang_math_sin];
    let count = 1;
    if (kind === MethodKind.java_lang_math_pow) count = 2;
    else if (kind === MethodKind.java_lang_math_fma) count = 3;
    const sp = i32[thread + StackField.sp] + (count - 1) * 2 * Word.units;
    const first = sp >> 1;
    f64[first] = compute(f64[first], f64[first - 2], f64[first - 4]);
    i32[thread + StackField.sp] = sp;
    i32[i32[thread + StackField.topFrame] + FrameField.bcp] += Instruction.units;
  }

  entryForKind(kind: MethodKind): number {
    return this.entries[kind];
  }

  setEntryForKind(kind: MethodKind, entry: number): void {
    const pages = this.livePages();
    if (entry === 0 || !this.generatedEntries.includes(entry) || !(kind in MethodKind)) {
      throw new RangeError(`cannot make ${entry} the entry of the MethodKind ${kind}`);
    }
    this.entries[kind] = entry;
    const slot = ImageLayout.entryTable + kind * ImageLayout.addressSize;
    pages.write(slot, BigUint64Array.of(BigInt(pages.address + entry)));
    if (kind === MethodKind.zerolocals) {
      const isAsGenerated = entry === this.generatedEntries[kind];
      pages.write(ImageLayout.inlineKind, Int32Array.of(isAsGenerated ? kind : -1));
    }
  }

  /** Unmaps the code. Running a thread afterwards throws. */
  override dispose(): void {
    this.pages?.unmap();
    this.pages = undefined;
    this.enter = () => this.livePages().address;
  }

  /** The code in Intel syntax. This loads iced-x86. */
  disassemble(): Promise<Disassembly> {
    return Disassembly.of(this.explain());
  }

  /** The lines for `/tmp/perf-PID.map`, by which Linux `perf` names the codelets. */
  perfMap(): string {
    const { address } = this.livePages();
    return this.explain()
      .codelets.map(
        ({ name, start, end }) =>
          `${(address + start).toString(16)} ${(end - start).toString(16)} ${name}\n`,
      )
      .join('');
  }

  /** Generation repeats exactly, so names and comments need be neither kept nor cached. */
  private explain(): GeneratedInterpreter {
    return new TemplateInterpreterGenerator(this.options).generateAll();
  }

  private livePages(): CodePages {
    if (!this.pages) throw new Error('the template interpreter has been disposed of');
    return this.pages;
  }
}
