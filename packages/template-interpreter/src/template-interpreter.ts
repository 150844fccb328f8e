import type { Address, Arena } from '@zerospot/arena';
import { StackField } from '@zerospot/arena/constants';
import { AbstractInterpreter, methodKindTraits } from '@zerospot/interpreter';
import { Instruction, type MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { type CpuFeatures, detectCpuFeatures, whyUnavailable } from './cpu-features.js';
import { Disassembly } from './disassembler.js';
import { type ImageCache, obtainImage } from './image-cache.js';
import { Request } from './image-layout.js';
import type { GeneratorOptions } from './interpreter-macro-assembler.js';
import { LoadedImage } from './loaded-image.js';
import { MachineFault, saveFaultingFrame } from './machine-fault.js';
import { provideAlternateStack } from './signal-handler.js';
import {
  type GeneratedInterpreter,
  TemplateInterpreterGenerator,
} from './template-interpreter-generator.js';
import type { TemplateChanges } from './template-table.js';

/** For a `TemplateInterpreter`. */
export interface TemplateInterpreterOptions {
  /** If false, every bytecode finds and leaves its operands in memory. The default is true. */
  readonly useTosCaching?: boolean;
  /** Set a feature to false to do without it, though the CPU has it. */
  readonly cpuFeatures?: Partial<CpuFeatures>;
  readonly imageCache?: ImageCache;
  /** Replaces or adds templates. Their code is generated afresh each time, and never cached. */
  readonly templates?: TemplateChanges;
}

function generatorOptions(options: TemplateInterpreterOptions): GeneratorOptions {
  const { bmi2, fma } = detectCpuFeatures();
  const { cpuFeatures: wanted = {}, useTosCaching = true } = options;
  return {
    features: { bmi2: bmi2 && wanted.bmi2 !== false, fma: fma && wanted.fma !== false },
    useTosCaching,
  };
}

/**
 * The backend that runs bytecodes as x86-64 machine code, which it generates when it is made. Each
 * OS thread makes its own, over the same arena. An entry is an offset into its code.
 */
export class TemplateInterpreter extends AbstractInterpreter<number> {
  readonly name = 'TemplateInterpreter';
  private readonly options: GeneratorOptions;
  private readonly code: LoadedImage;
  private readonly changed: GeneratedInterpreter | undefined;

  /** Throws where `whyUnavailable` gives a reason. */
  constructor(arena: Arena, options: TemplateInterpreterOptions = {}) {
    super(arena);
    const reason = whyUnavailable();
    if (reason !== undefined) throw new Error(`the template interpreter cannot run: ${reason}`);
    this.options = generatorOptions(options);

    const image = obtainImage(this.options, options.imageCache);
    this.changed =
      options.templates &&
      new TemplateInterpreterGenerator(this.options).generateChanges(image, options.templates);
    if (this.changed) provideAlternateStack();
    this.code = new LoadedImage(this.changed?.image ?? image, arena);
    this.code.generatedEntries.forEach((entry, kind) => super.setEntryForKind(kind, entry));
    this.installEntries();
  }

  protected execute(thread: Address): Trap {
    const request = this.noticing ? thread | 1 : thread;
    for (;;) {
      const outcome = this.code.resume(request);
      if (outcome < Request.reportFault) return outcome;
      if (outcome === Request.reportFault) throw this.faultError(thread);
      this.finishMathEntry(thread, outcome - Request.hostMath);
    }
  }

  /** Names the codelet, and leaves the thread at the bytecode for whoever reports its stack. */
  private faultError(thread: Address): MachineFault {
    const fault = this.code.lastFault();
    saveFaultingFrame(this.arena, thread, fault);
    return new MachineFault(fault, this.code.address, this.explain().codelets);
  }

  /** Replaces the arguments with the result, and moves on past the call. */
  private finishMathEntry(thread: Address, kind: MethodKind): void {
    const { i32, f64 } = this.arena;
    const compute = methodKindTraits[kind].compute!;
    const sp = i32[thread + StackField.sp] + (compute.length - 1) * 2 * Word.units;
    const first = sp >> 1;
    f64[first] = compute(f64[first], f64[first - 2], f64[first - 4]);
    i32[thread + StackField.sp] = sp;
    i32[i32[thread + StackField.topFrame] + FrameField.bcp] += Instruction.units;
  }

  override setEntryForKind(kind: MethodKind, entry: number | undefined): void {
    if (entry !== undefined && !this.code.generatedEntries.includes(entry)) {
      throw new RangeError(`cannot make ${entry} the entry of the MethodKind ${kind}`);
    }
    super.setEntryForKind(kind, entry);
    this.installEntries();
  }

  /** Copies the entry table to the code. A method that has a declined kind already falls back. */
  private installEntries(): void {
    this.code.setEntries(
      methodKindTraits.map(
        ({ fallback }, kind) => super.entryForKind(kind) ?? super.entryForKind(fallback!)!,
      ),
    );
  }

  protected override forgetAddresses(): void {
    this.code.clearMatches();
  }

  /** Unmaps the code. Running a thread afterwards throws. */
  override dispose(): void {
    this.code.unmap();
  }

  /** The code in Intel syntax. This loads iced-x86. */
  disassemble(): Promise<Disassembly> {
    return Disassembly.of(this.explain());
  }

  /** The lines for `/tmp/perf-PID.map`, by which Linux `perf` names the codelets. */
  perfMap(): string {
    const { address } = this.code;
    return this.explain()
      .codelets.map(
        ({ name, start, end }) =>
          `${(address + start).toString(16)} ${(end - start).toString(16)} ${name}\n`,
      )
      .join('');
  }

  /** Generation repeats exactly, so names and comments need be neither kept nor cached. */
  private explain(): GeneratedInterpreter {
    const builtIn = new TemplateInterpreterGenerator(this.options).generateAll();
    const { changed } = this;
    if (!changed) return builtIn;
    return {
      image: changed.image,
      codelets: [...builtIn.codelets, ...changed.codelets],
      comments: new Map([...builtIn.comments, ...changed.comments]),
    };
  }
}
