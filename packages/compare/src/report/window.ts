import { decodeInstructions } from '@zerospot/classfile';
import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Method, Vm } from '@zerospot/runtime';
import { MatchedMethods, type MethodFilter } from '../debug/method-filter.js';
import {
  calleeOf,
  currentBcp,
  currentMethod,
  frameDepth,
  type Stepper,
  type Watcher,
} from '../debug/stepper.js';
import type { Step, Window, WordPicture } from '../model.js';
import { instructionAt, rewrittenName } from '../stacks/locations.js';
import { StackPainter } from '../stacks/pictures.js';

const MAXIMUM_STEPS = 2000;
const FRAMES_PER_STEP = 8;
/** Of a call into another loader's classes, which mostly means the JDK, only the start is shown. */
const STEPS_PER_EXCURSION = 6;
/** The window ends when it has passed over this many bytecodes. */
const MAXIMUM_SKIPPED = 30_000_000;

/** The return that leaves a result cached as one of this type is, by its descriptor's letter. */
const RETURNS: Partial<Record<string, string>> = {
  V: 'return',
  J: 'lreturn',
  F: 'freturn',
  D: 'dreturn',
};

interface Executed {
  readonly method: Method;
  readonly bcp: number;
  readonly depth: number;
}

/** Gives equal values one index. */
class Pool<Value> {
  readonly values: Value[] = [];
  private readonly indices = new Map<string, number>();

  indexOf(value: Value): number {
    const key = JSON.stringify(value);
    if (!this.indices.has(key)) this.indices.set(key, this.values.push(value) - 1);
    return this.indices.get(key)!;
  }
}

/** Records a thread's stack before each bytecode, from the first call of a method to its return. */
export class WindowRecorder implements Watcher {
  private readonly starts: MatchedMethods;
  private readonly painter: StackPainter;
  private readonly words = new Pool<WordPicture>();
  private readonly frames = new Pool<Window['frames'][number]>();
  private readonly steps: (Omit<Step, 'rewritten'> & { method: Method; bcp: number })[] = [];
  private start: { thread: JavaThread; name: string; method: Method; depth: number } | undefined;
  private isClosed = false;
  /** The traps of the last step, while no other bytecode has begun. */
  private traps: string[] | undefined;
  /** The last bytecode, unless the runtime has had a turn since. */
  private previous: Executed | undefined;
  private excursion = 0;
  private skipped = 0;

  constructor(
    vm: Vm,
    private readonly stepper: Stepper,
    filter: MethodFilter,
  ) {
    this.starts = new MatchedMethods(filter);
    this.painter = new StackPainter(vm);
  }

  beforeBytecode(thread: JavaThread): number {
    if (this.isClosed || this.starts.size === 0) return Infinity;
    if (this.start && thread !== this.start.thread) return Infinity;
    const method = currentMethod(thread);
    if (!this.start && !this.starts.has(method)) return 1;
    const depth = frameDepth(thread);
    const start = (this.start ??= { thread, name: thread.name, method, depth });
    const { previous } = this;
    this.beforeRetry(thread);
    this.traps = undefined;
    this.isClosed =
      depth < start.depth ||
      this.steps.length === MAXIMUM_STEPS ||
      this.stepper.count - (this.steps[0]?.number ?? Infinity) > MAXIMUM_SKIPPED;
    if (this.isClosed) return Infinity;

    this.excursion = method.holder.loader === start.method.holder.loader ? 0 : this.excursion + 1;
    if (this.excursion > STEPS_PER_EXCURSION) this.skipped++;
    else this.record(thread, method, previous && this.dispatcher(previous, depth));
    return 1;
  }

  beforeRetry(thread: JavaThread): void {
    if (this.isClosed || thread !== this.start?.thread) return;
    this.previous = {
      method: currentMethod(thread),
      bcp: currentBcp(thread),
      depth: frameDepth(thread),
    };
  }

  afterTrap(thread: JavaThread, trap: Trap): void {
    if (!this.start) this.starts.afterTrap(thread, trap);
    if (thread !== this.start?.thread) return;
    this.previous = undefined;
    const callee = calleeOf(thread);
    this.traps?.push(
      callee ? `${Trap[trap]} ${callee.holder.externalName}.${callee.name}` : Trap[trap],
    );
  }

  finish(): Window | undefined {
    if (!this.start) return undefined;
    const methods = new Set(this.steps.map(({ method }) => method));
    return {
      thread: this.start.name,
      steps: this.steps.map(({ method, bcp, ...step }) => ({
        ...step,
        rewritten: rewrittenName(method, bcp),
      })),
      frames: this.frames.values,
      words: this.words.values,
      listings: [...methods].map((method) => ({
        method: method.toString(),
        lines: decodeInstructions(method.code!.code).map(({ bci }) => ({
          bci,
          text: instructionAt(method, bci),
        })),
      })),
    };
  }

  /** A return that unlocks, and a call that builds no frame, both end as a plain return does. */
  private dispatcher({ method, bcp, depth }: Executed, depthNow: number): string {
    const name = rewrittenName(method, bcp);
    let descriptor: string;
    if (name === Bytecode[Bytecode.return_unlocking]) {
      descriptor = method.descriptor;
    } else if (name.includes('invoke') && depth === depthNow) {
      descriptor = instructionAt(method, method.bciAt(bcp));
    } else {
      return name;
    }
    return RETURNS[descriptor[descriptor.lastIndexOf(')') + 1]] ?? 'ireturn';
  }

  private record(thread: JavaThread, method: Method, dispatchedBy: string | undefined): void {
    const { frames, olderFrames } = this.painter.paint(thread, FRAMES_PER_STEP);
    this.steps.push({
      number: this.stepper.count + 1,
      skipped: this.skipped,
      frames: frames.map((frame) =>
        this.frames.indexOf({
          ...frame,
          words: frame.words.map((word) => this.words.indexOf(word)),
        }),
      ),
      olderFrames,
      dispatchedBy,
      traps: (this.traps = []),
      method,
      bcp: currentBcp(thread),
    });
    this.skipped = 0;
  }
}
