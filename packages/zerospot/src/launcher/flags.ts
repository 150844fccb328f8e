/** One `-XX` flag of ours. */
export interface Flag<T> {
  readonly type: 'boolean' | 'number' | 'string';
  readonly default: T;
  readonly help: string;
  /** What stands for the value in the help text. */
  readonly placeholder?: string;
  /** The highest value of a number. */
  readonly maximum?: number;
}

const off = (help: string): Flag<boolean> => ({ type: 'boolean', default: false, help });
const on = (help: string): Flag<boolean> => ({ type: 'boolean', default: true, help });
/** Unless it is given, the VM chooses. */
const automatic = (help: string): Flag<boolean | undefined> => ({
  type: 'boolean',
  default: undefined,
  help,
});

function text(placeholder: string, help: string): Flag<string | undefined> {
  return { type: 'string', default: undefined, help, placeholder };
}

function number<T extends number | undefined>(
  value: T,
  help: string,
  maximum = Number.MAX_SAFE_INTEGER,
): Flag<T | number> {
  return { type: 'number', default: value, help, placeholder: 'N', maximum };
}

/** The flags that zerospot acts on. A row here is parsed, checked and listed by `--help`. */
export const FLAG_TABLE = {
  TraceBytecodes: off('print each bytecode as it runs'),
  TraceBytecodesFilter: text('PATTERN', 'trace only the methods that match'),
  CountBytecodes: off('print the number of bytecodes run, at exit'),
  PrintBytecodeHistogram: off('print how often each bytecode ran'),
  PrintBytecodePairHistogram: off('print how often each pair of bytecodes ran'),
  HistogramFilter: text('PATTERN', 'count only in the methods that match'),
  StopInterpreterAt: number(undefined, 'print the stack and stop at the Nth bytecode'),
  PrintMethodCounters: off('print how often each method was called'),
  PrintInterpreter: off('print the generated machine code'),
  PrintInterpreterFilter: text('BYTECODES', 'print only the code of these, as in iadd,getfield'),
  PrintTraps: off('print how often the interpreter called the runtime, and why'),
  PrintSignatureHandlers: off('print the generated code that calls C'),
  WritePerfMap: off('name the generated code for Linux perf'),

  PrintCompilation: off('print each method that Shark compiles'),
  PrintInlining: off('also print what it inlines, and why not'),
  PrintWebAssembly: text('PATTERN', 'print the bytecodes and compiled code of these methods'),
  CompileOnly: text('PATTERN', 'compile only the methods that match'),
  CompileThreshold: number(undefined, 'calls and backward branches before compiling', 2 ** 26),
  Tier2CompileThreshold: number(undefined, 'and then before optimising', 2 ** 26),
  ReservedCodeCacheSize: number(undefined, 'bytes for compiled code, as in 64m'),

  RewriteBytecodes: on('rewrite bytecodes to their resolved forms'),
  RewriteFrequentPairs: on('fuse frequent sequences of bytecodes'),
  UseTosCaching: on('keep the top of the stack in a register'),
  UseSimulator: automatic('run the generated code on a simulated processor'),
  UseFastSignatureHandlers: on('generate code for each signature of a native method'),
  BorrowNativeThreads: on('run short calls of C on the VM thread'),

  DeoptimizeALot: off('leave compiled code at all sorts of places'),
  ScavengeALot: off('collect garbage at every chance'),
  SwapInterpretersALot: off('change interpreter at every time slice'),
  UseOSThreadsALot: off('move threads to OS threads at every chance'),

  ActiveProcessorCount: number(undefined, 'act as if the machine had N cores', 0x7fff_ffff),
  MaxJavaStackTraceDepth: number(1024, 'frames in a stack trace; 0 for all', 0x3fff_ffff),
  MaxDirectMemorySize: number(undefined, 'bytes for direct buffers, as in 64m'),
  ShowCodeDetailsInExceptionMessages: on('say what was null in a NullPointerException'),
  ClassUnloading: on('unload classes that can no longer be used'),
  RestrictContended: on("pad @Contended fields only in the JDK's own classes"),
  DisableExplicitGC: off('make System.gc() do nothing'),
  ExitOnOutOfMemoryError: off('exit with status 3 when the heap is full'),
  ReduceSignalUsage: off('leave signals alone, as -Xrs does'),
  IgnoreUnrecognizedVMOptions: off('pass over unknown and unsupported options'),
};

/** The value of each flag, by its name. */
export type Flags = { [Name in keyof typeof FLAG_TABLE]: (typeof FLAG_TABLE)[Name]['default'] };

export function defaultFlagValues(): Flags {
  const entries = Object.entries(FLAG_TABLE).map(([name, flag]) => [name, flag.default]);
  return Object.fromEntries(entries) as Flags;
}

const DEBUG_FLAGS = [
  'TraceBytecodes',
  'TraceBytecodesFilter',
  'CountBytecodes',
  'PrintBytecodeHistogram',
  'PrintBytecodePairHistogram',
  'HistogramFilter',
  'StopInterpreterAt',
  'PrintMethodCounters',
  'PrintInterpreter',
  'PrintInterpreterFilter',
  'PrintTraps',
  'SwapInterpretersALot',
] as const;

/** The flags that are on, of those that watch or steer the interpreters. */
export function debugFlagsOn(flags: Flags): (keyof Flags)[] {
  return DEBUG_FLAGS.filter((name) => flags[name]);
}
