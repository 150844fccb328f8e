import type { Address, Arena } from '@zerospot/arena';
import { Global, StackField } from '@zerospot/arena/constants';
import { AbstractInterpreter, type Fusion, methodKindTraits } from '@zerospot/interpreter';
import { Instruction, type MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { type CpuFeatures, detectCpuFeatures, whyUnavailable } from './cpu-features.js';
import { Disassembly } from './disassembler.js';
import { type ImageCache, obtainImage } from './image-cache.js';
import { Request } from './image-layout.js';
import type { GeneratorOptions } from './interpreter-macro-assembler.js';
import { LoadedImage } from './loaded-image.js';
import { MachineFault, saveFaultingFrame } from './machine-fault.js';
import { MachineState } from './machine-state.js';
import { isWindows } from './native-code.js';
import { RealMachine } from './real-machine.js';
import { provideAlternateStack } from './signal-handler.js';
import { SimulatedMachine } from './simulated-machine.js';
import {
  type GeneratedInterpreter,
  TemplateInterpreterGenerator,
} from './template-interpreter-generator.js';
import { fusedSequences, type TemplateChanges } from './template-table.js';

/** For a `TemplateInterpreter`. */
export interface TemplateInterpreterOptions {
  /** If false, every bytecode finds and leaves its operands in memory. The default is true. */
  readonly useTosCaching?: boolean;
  /** If true, the simulator runs the code. By default it does where the CPU cannot, and under `-XX:+UseSimulator`. */
  readonly useSimulator?: boolean;
  /** Set a feature to false to do without it, though the CPU has it. */
  readonly cpuFeatures?: Partial<CpuFeatures>;
  readonly imageCache?: ImageCache;
  /** Replaces or adds templates. Their code is generated afresh each time, and never cached. */
  readonly templates?: TemplateChanges;
}

function generatorOptions(
  options: TemplateInterpreterOptions,
  isSimulated: boolean,
): GeneratorOptions {
  const { bmi2, fma } = isSimulated ? { bmi2: true, fma: true } : detectCpuFeatures();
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
  override readonly isSimulated: boolean;
  private readonly options: GeneratorOptions;
  private readonly code: LoadedImage;
  private readonly changed: GeneratedInterpreter | undefined;
  private explained: GeneratedInterpreter | undefined;

  /** Throws if `useSimulator` is false where `whyUnavailable` gives a reason. */
  constructor(arena: Arena, options: TemplateInterpreterOptions = {}) {
    super(arena);
    this.isSimulated =
      options.useSimulator ?? (arena.i32[Global.simulated] !== 0 || whyUnavailable() !== undefined);
    const reason = this.isSimulated ? undefined : whyUnavailable();
    if (reason !== undefined) throw new Error(`the template interpreter cannot run: ${reason}`);
    this.options = generatorOptions(options, this.isSimulated);

    const image = obtainImage(this.options, options.imageCache);
    this.changed =
      options.templates &&
      new TemplateInterpreterGenerator(this.options).generateChanges(image, options.templates);
    if (this.changed && !this.isSimulated && !isWindows()) provideAlternateStack();
    const MachineKind = this.isSimulated ? SimulatedMachine : RealMachine;
    this.code = new LoadedImage(this.changed?.image ?? image, arena, MachineKind);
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
    const fault = this.code.machine.lastFault();
    saveFaultingFrame(this.arena, thread, fault);
    return new MachineFault(fault, this.code.machine.address, this.explain());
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

  /** These are too many for the contract suite, so `fusions` has none. A replaced bytecode is in none. */
  override allFusions(): readonly Fusion[] {
    const replaced = this.changed?.codelets.flatMap(({ bytecodes }) => bytecodes ?? []) ?? [];
    return fusedSequences().map(({ name, parts }) => ({
      name,
      parts: parts.map((part) => part.filter((bytecode) => !replaced.includes(bytecode))),
    }));
  }

  protected override forgetAddresses(): void {
    this.code.clearMatches();
  }

  /** Unmaps the code. Running a thread afterwards throws. */
  override dispose(): void {
    this.code.unmap();
  }

  /** The code in Intel syntax. This loads iced-x86. */
  async disassemble(): Promise<Disassembly> {
    return Disassembly.of(this.explain());
  }

  /**
   * Has `watcher` called before each machine instruction, or with `undefined` no longer. The
   * interpreter waits for it to return. Throws unless the code is simulated.
   */
  watchInstructions(watcher: ((machine: MachineState) => void) | undefined): void {
    const { machine } = this.code;
    if (!(machine instanceof SimulatedMachine)) {
      throw new Error('only the simulator can be watched: set the option useSimulator');
    }
    const state = new MachineState(machine.simulator, this.explain());
    machine.simulator.watcher = watcher && (() => watcher(state));
  }

  /** The lines for `/tmp/perf-PID.map`, by which Linux `perf` names the codelets. */
  perfMap(): string {
    const { address } = this.code.machine;
    return this.explain()
      .codelets.map(
        ({ name, start, end }) =>
          `${(address + start).toString(16)} ${(end - start).toString(16)} ${name}\n`,
      )
      .join('');
  }

  /** Generation repeats exactly, so names and comments are made only when they are wanted. */
  private explain(): GeneratedInterpreter {
    if (this.explained) return this.explained;
    const builtIn = new TemplateInterpreterGenerator(this.options).generateAll();
    const { changed } = this;
    return (this.explained = {
      image: (changed ?? builtIn).image,
      codelets: [...builtIn.codelets, ...(changed?.codelets ?? [])],
      comments: new Map([...builtIn.comments, ...(changed?.comments ?? [])]),
    });
  }
}
