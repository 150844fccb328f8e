/** What the page and its workers tell each other. It is all plain data. */
import type {
  BytecodeImplementation,
  Comparison,
  Listing,
  StackPicture,
  StepFacts,
} from '../../compare/src/model.js';
import type { Motion, Place } from '../../compare/src/report/motions.js';

/** Class files, by internal name. */
export interface Program {
  readonly fileName: string;
  readonly mainClass: string;
  readonly classes: ReadonlyMap<string, Uint8Array>;
}

export interface Problem {
  readonly severity: 'error' | 'warning';
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

export interface Compilation {
  /** Missing if there is nothing to run. */
  readonly program?: Program;
  /** What javac printed. */
  readonly text: string;
  readonly problems: readonly Problem[];
}

export type InterpreterName = 'switch' | 'templates';

/** What a program is run on. */
export interface Settings {
  readonly interpreter: InterpreterName;
  readonly usesShark: boolean;
  /** The lines whose methods Shark is to leave to the interpreter, which can stop there. */
  readonly breakpoints: readonly number[];
  /** A script that declares `handlers`, for the switch. */
  readonly handlers?: string;
}

/** Some text for the console. */
export interface Output {
  /** `vm` is what the VM itself says, and `input` the echo of what was typed. */
  readonly stream: 'out' | 'err' | 'vm' | 'input';
  readonly text: string;
  /** The first step at which it has been written. */
  readonly step: number;
}

/** A machine instruction, and the processor before it. */
export interface MachineStep {
  readonly offset: number;
  readonly text: string;
  readonly comments: readonly string[];
  readonly codelet: string;
  /** The general ones, and `xmm0`. */
  readonly registers: Readonly<Record<string, bigint>>;
  /** The names of those that are set. */
  readonly flags: readonly string[];
}

/** A step, as far as it is known without looking at the stack. */
export interface Waypoint extends Place {
  readonly threadId: number;
  /** The line that it starts, where a breakpoint could stop it. */
  readonly line?: number;
}

/** All about one step. */
export interface Moment extends Waypoint {
  readonly threadName: string;
  readonly interpreter: InterpreterName;
  /** Missing where compiled code has stopped, and no bytecode is about to be interpreted. */
  readonly step?: StepFacts;
  readonly state: string;
  readonly stack: StackPicture;
  readonly listing: Listing;
  /** The line of the youngest of the program's own frames. */
  readonly sourceLine?: number;
  /** What the simulator ran for it. Empty on the switch. */
  readonly trace: readonly MachineStep[];
}

export interface Move {
  /** -1 is before the first step. */
  readonly from: number;
  readonly motion: Motion | 'continue';
  readonly isByLine: boolean;
  readonly breakpoints: readonly number[];
}

/** Where a move has led: to a step, or past the last one. */
export type Arrival = { readonly index: number } & (
  | { readonly moment: Moment; readonly implementations: readonly BytecodeImplementation[] }
  | { readonly exitStatus: number }
);

/** What a worker does. One compiles and another runs, so that stopping a program leaves javac warm. */
export interface Services {
  load(library: SharedArrayBuffer): void;
  compile(source: string): Promise<Compilation>;
  /** At full speed. Gives the exit status. */
  run(program: Program, settings: Settings): Promise<number>;
  compare(program: Program, settings: Settings): Promise<Comparison>;
  /** Gets ready to step through a program. */
  open(program: Program, settings: Settings): Promise<void>;
  move(move: Move): Promise<Arrival>;
  /** Changes interpreter: now, or before a step. */
  swap(interpreter: InterpreterName, index?: number): Promise<Arrival | undefined>;
  /** Standard input. Nothing is its end. */
  type(text: string | undefined): void;
}

/** What a worker says unasked. */
export type News =
  | { readonly kind: 'output'; readonly outputs: readonly Output[] }
  | { readonly kind: 'progress'; readonly text: string }
  /** Nothing runs, and some thread waits for standard input. */
  | { readonly kind: 'input' };

export interface Request {
  readonly id: number;
  readonly name: keyof Services;
  readonly values: readonly unknown[];
}

export type Reply = { readonly id: number } & (
  { readonly result: unknown } | { readonly error: string }
);

/** The console keeps the last so many characters. */
export const CONSOLE_CHARACTERS = 100_000;

/** Adds to what a console holds, and lets the oldest text go. Tells whether any went. */
export function appendOutput(outputs: Output[], added: readonly Output[]): boolean {
  for (const output of added) {
    const last = outputs.at(-1);
    if (last?.stream !== output.stream || last.step !== output.step) outputs.push(output);
    else outputs[outputs.length - 1] = { ...last, text: last.text + output.text };
  }
  let room = CONSOLE_CHARACTERS;
  const index = outputs.findLastIndex(({ text }) => (room -= text.length) < 0);
  if (index < 0) return false;
  outputs.splice(0, index + 1, { ...outputs[index], text: outputs[index].text.slice(-room) });
  return true;
}
