/** What a comparison finds. It is plain data: a JSON report is a `Report`. */

/** One for each interpreter, the leader's first. */
export type Both<Value> = readonly [Value, Value];

/** An instruction in a method. */
export interface BytecodeLocation {
  /** As in `java.lang.String.indexOf(II)I`. */
  readonly method: string;
  readonly bci: number;
  readonly sourceFile?: string;
  readonly line?: number;
  /** Its name in the JVMS. */
  readonly bytecode: string;
  /** The same, with its operands. */
  readonly instruction: string;
}

/** `spare` is the half of a long's or double's two words that does not hold it. */
export type WordType =
  'int' | 'long' | 'float' | 'double' | 'reference' | 'returnAddress' | 'spare' | 'unused';

/** One word of a ZeroStack. Words that hold garbage have an empty value. */
export interface WordPicture {
  readonly area: 'operand' | 'monitor' | 'header' | 'local' | 'parameter';
  readonly name: string;
  readonly type?: WordType;
  readonly value: string;
}

/** One frame of a ZeroStack. */
export interface FramePicture {
  readonly type: 'entry' | 'interpreter' | 'shark' | 'stub';
  readonly method?: string;
  /** Only a method with bytecodes has one. */
  readonly location?: BytecodeLocation;
  /** The number of the first of `words`. A stack's oldest word is number 1. */
  readonly firstWord: number;
  /** From low addresses to high: the top operand first, and local 0 last. */
  readonly words: readonly WordPicture[];
}

/** The youngest frames of a ZeroStack, youngest first, and how many more there are. */
export interface StackPicture {
  readonly frames: readonly FramePicture[];
  readonly olderFrames: number;
}

/** Something that the two VMs disagree on, and what each says. */
export interface Difference {
  readonly what: string;
  readonly values: Both<string>;
}

/** Where the two VMs part. */
export interface Divergence {
  /**
   * `bytecode`: running `location` made the difference. `sequence`: the bytecodes agree one by one,
   * but not at full speed from `location` to the next call or backward branch. `trap`: it arose
   * between `location` and the next trap, or in the runtime, and a replay did not narrow it down.
   * `method`: the same, and it needs the methods of `compiled` to be compiled.
   */
  readonly precision: 'bytecode' | 'sequence' | 'trap' | 'method';
  readonly compiled?: readonly string[];
  readonly thread: string;
  readonly location?: BytecodeLocation;
  /** The Bytecode that the instruction at `location` runs as. */
  readonly rewritten?: string;
  /** For a `sequence`: the fused form at `location` that goes wrong, and whose it is. The leader is 0. */
  readonly form?: { readonly name: string; readonly side: number };
  /** The topmost operands before the bytecode, deepest first. */
  readonly operandsBefore: readonly string[];
  readonly differences: readonly Difference[];
  /** Afterwards. A stack that is too damaged to walk has no frames. */
  readonly stacks: Both<StackPicture>;
}

/** One bar of a histogram. */
export interface Count {
  readonly name: string;
  readonly count: number;
}

/** How often things happened, the most frequent first. Bytecodes are those of the class files. */
export interface Histograms {
  readonly bytecodes: readonly Count[];
  readonly pairs: readonly Count[];
  /** The bytecodes that each method ran. */
  readonly methods: readonly Count[];
  readonly traps: readonly Count[];
  /** The traps that called each native method. */
  readonly natives: readonly Count[];
}

/** Several bytecodes that an interpreter runs under one dispatch. */
export interface FusedForm {
  readonly name: string;
  readonly bcis: readonly number[];
}

/** What is known of one bytecode that ran, besides the stack before it. */
export interface StepFacts {
  /** Its number in the whole run, from 1. */
  readonly number: number;
  /** How many bytecodes of other classes were left out before it. */
  readonly skipped: number;
  /** Whether its class has the loader of the method at which stepping began. */
  readonly isOwn: boolean;
  /** Whether it is such a one, and begins a line of source or another turn of a loop. */
  readonly startsLine: boolean;
  /** The Bytecode that it runs as, unfused. */
  readonly rewritten: string;
  /** What it is part of at full speed: in the template interpreter, and in the switch. */
  readonly fused: Both<FusedForm | null>;
  /** The Bytecode whose dispatch led to it, and so left the TosState. None if the runtime's did. */
  readonly dispatchedBy?: string;
  /** The traps that came between it and the next bytecode. */
  readonly traps: readonly string[];
}

/** The state before one bytecode of a window. */
export interface Step extends StepFacts {
  /** Indices into the window's `frames`, youngest first. */
  readonly frames: readonly number[];
  readonly olderFrames: number;
}

/** The code of a method. */
export interface Listing {
  readonly method: string;
  /** As in `com/example/Main.java`, if the class file names its source. */
  readonly sourcePath?: string;
  readonly lines: readonly { readonly bci: number; readonly text: string }[];
}

/** Some consecutive bytecodes of one thread. */
export interface Window {
  readonly thread: string;
  readonly steps: readonly Step[];
  /** Why there are no more: its first method has ended, it is full, or the thread ran no more. */
  readonly end: 'return' | 'limit' | 'exit';
  /** The frames that the steps share. Their words are indices into `words`. */
  readonly frames: readonly (Omit<FramePicture, 'words'> & { readonly words: number[] })[];
  readonly words: readonly WordPicture[];
  /** The code of each method that has a step. */
  readonly listings: readonly Listing[];
}

/** What only a report needs. */
export interface Profile extends Histograms {
  /** How many bytecodes had run at some moments, and when each interpreter got that far. */
  readonly timeline: readonly { readonly bytecodes: number; readonly millis: Both<number> }[];
  /** The part of each one's time, from 0 to 1, that went on bytecodes and not on the runtime. */
  readonly interpreterShares: Both<number>;
  /** Missing if no method matched. */
  readonly window?: Window;
}

/** The figures of a run on which both agree. */
export interface Agreement {
  readonly exitStatus: number;
  /** The start of what Java printed of the last exception that ended a thread. */
  readonly uncaught?: string;
  readonly bytecodes: number;
  /** Each interpreter's time for an uninstrumented replay, which never waits. */
  readonly millis: Both<number>;
  readonly profile?: Profile;
}

/** The outcome of `compare`. It has either an agreement or a divergence. */
export interface Comparison {
  /** Their names. That of one which ran on the simulator ends in `(simulated)`. */
  readonly interpreters: Both<string>;
  /** The thread's state and youngest frame were compared at each of these. */
  readonly traps: number;
  /** How often the heap, the statics and all stacks were. */
  readonly memoryChecks: number;
  readonly agreement?: Agreement;
  readonly divergence?: Divergence;
}

/** A line of machine code. */
export interface MachineInstruction {
  readonly offset: number;
  readonly text: string;
  readonly comments: readonly string[];
}

/** What each design does for one Bytecode. */
export interface BytecodeImplementation {
  readonly name: string;
  /** The source of the switch interpreter's case, and of the shared code that it goes on to. */
  readonly cases: readonly {
    readonly file: string;
    readonly line: number;
    readonly text: string;
  }[];
  /** The template for each TosState, `vtos` first, and the state in which it dispatches. */
  readonly templates: readonly {
    readonly entryState: string;
    readonly exitState?: string;
    /** Whether it only pushes what is cached, and goes on by the `vtos` entry. */
    readonly spills: boolean;
    readonly lines: readonly MachineInstruction[];
  }[];
}

/** All that a report shows. */
export interface Report extends Comparison {
  /** What was run. */
  readonly title: string;
  /** The patterns that chose where the window opens, unless that is `main`. */
  readonly filter?: string;
  readonly implementations: readonly BytecodeImplementation[];
  /** The same for those of the template interpreter's fused forms that the window has. */
  readonly sequences?: readonly BytecodeImplementation[];
  /** The text of the window's source files that were found, by `sourcePath`. */
  readonly sources?: Readonly<Record<string, string>>;
}
