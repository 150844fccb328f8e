import type { Settings } from '../common/protocol.js';
import caching from './Caching.java';
import calls from './Calls.java';
import digits from './Digits.java';
import entry from './Entry.java';
import fusing from './Fusing.java';
import handlers from './handlers.txt';
import hot from './Hot.java';
import main from './Main.java';
import overflow from './Overflow.java';

export type Unit = 'line' | 'bytecode' | 'instruction';

/** What a reader can change, and so what is saved. */
export interface Work extends Settings {
  readonly source: string;
  readonly unit: Unit;
}

/** A program and a paragraph. Until it is edited, it runs to its breakpoint when it is opened. */
export interface Lesson extends Work {
  /** Its name in the address. */
  readonly id: string;
  readonly title: string;
  /** What stands between backticks is code, and what stands between asterisks names a control. */
  readonly text: string;
}

export const DEFAULTS = {
  interpreter: 'switch',
  usesShark: false,
  unit: 'bytecode',
  breakpoints: [],
} as const;

export const lessons: readonly Lesson[] = [
  {
    ...DEFAULTS,
    id: 'calls',
    title: '1. A call and its frames',
    source: calls,
    breakpoints: [4],
    text: 'The program has stopped before line 4. Press *Step* and watch the ZeroStack, which grows upwards here. `iload_1` pushes a copy of `side`, and `invokestatic` builds a frame for `square` on top of it. The argument is not copied again: that very word becomes local 0. `ireturn` pops the frame and leaves the result in its place. *Back* undoes any step.',
  },
  {
    ...DEFAULTS,
    id: 'entry',
    title: '2. EntryFrames',
    source: entry,
    breakpoints: [12],
    text: 'No bytecode called this static initialiser. The `getstatic` on line 3 found that `Table` was not ready, and trapped to the runtime. Whenever the runtime calls Java it first pushes an EntryFrame, and a return into that frame gives control back to the runtime. Find the two EntryFrames: `main` was called in the same way. Then press *Out*, and see `getstatic` complete.',
  },
  {
    ...DEFAULTS,
    id: 'overflow',
    title: '3. A stack overflow',
    source: overflow,
    breakpoints: [12],
    text: 'The error has been caught, and thousands of frames are gone. Press *Back* five times to see them again. When a frame does not fit, the runtime must still make a `StackOverflowError`, and its constructor is Java. So it opens a reserve of stack, pushes a FakeStubFrame to stand for its own code, and calls the constructor over an EntryFrame. Two more steps back is the call that failed.',
  },
  {
    ...DEFAULTS,
    id: 'caching',
    title: '4. Top-of-stack caching',
    source: caching,
    breakpoints: [3],
    interpreter: 'templates',
    unit: 'instruction',
    text: 'The template interpreter is x86-64 code, which a simulator runs here. *Step* now runs one machine instruction. The first `iload` leaves `width` in `eax`, and not in memory: it dispatches in the state `itos`. The second is entered in that state, so it must first push `eax`. Then `iadd` reads memory once and writes none. Choose *Switch* at any step, and the method goes on there.',
  },
  {
    ...DEFAULTS,
    id: 'fusing',
    title: '5. Rewriting and fusing',
    source: fusing,
    breakpoints: [7],
    text: '*Step* once. This `getfield` names `step` by text, so it traps to have the name resolved, and is rewritten to `fast_igetfield` with the offset of the field. Press *Continue*: on the next turn there is no trap, and coloured bars join `aload_0` and `getfield`. At full speed each interpreter runs such a sequence under one dispatch. Click the name of a fused form to read its code.',
  },
  {
    ...DEFAULTS,
    id: 'shark',
    title: '6. Compilation and deoptimisation',
    source: hot,
    breakpoints: [8],
    usesShark: true,
    text: 'Shark has compiled the hot loop to WebAssembly, with `price` inlined; its log is in the console. It left out the call of `discount`, which had never run. At the 900,000th call, the compiled code wrote its live values to the ZeroStack as SharkFrames, and that of `price` became an InterpreterFrame: this is deoptimisation. Press *Back* a few times to see compiled code run, a stretch of the loop at each step.',
  },
  {
    ...DEFAULTS,
    id: 'handler',
    title: '7. Find the bug in a handler',
    source: digits,
    handlers,
    text: 'Here the switch runs `irem` by the JavaScript under the program, and one of the two results is wrong. Press *Compare*: two VMs run in lockstep, one with your handlers, until the first bytecode at which they differ. Mend the handler, and compare again. Then write one for `isub`, and break it on purpose: the class library runs on your handlers too.',
  },
  {
    ...DEFAULTS,
    id: 'own',
    title: 'Your own program',
    source: main,
    unit: 'line',
    text: 'Write any Java program, and press *Run*. Click a line number, or press `F9`, to set a breakpoint. `Esc` leaves the editor, so that the keys step. Your work stays in this browser, and *Share* makes a link that holds it.',
  },
];
