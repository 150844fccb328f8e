import type { Fusion } from '@zerospot/interpreter';
import type { Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Method, Vm } from '@zerospot/runtime';
import { MatchedMethods, type MethodFilter } from '../debug/method-filter.js';
import { currentMethod, frameDepth, type Stepper, type Watcher } from '../debug/stepper.js';
import type { Both, StepFacts, Window, WordPicture } from '../model.js';
import { StackPainter } from '../stacks/pictures.js';
import { FusedForms } from './fused-forms.js';
import { listingOf, StepFollower } from './steps.js';

const MAXIMUM_STEPS = 2000;
const FRAMES_PER_STEP = 8;
/** The window ends when it has passed over this many bytecodes. */
const MAXIMUM_SKIPPED = 30_000_000;

/** Where a window has opened. */
interface Start {
  readonly thread: JavaThread;
  readonly name: string;
  readonly depth: number;
  readonly follower: StepFollower;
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
  private readonly steps: { facts: StepFacts; frames: number[]; olderFrames: number }[] = [];
  private readonly methods = new Set<Method>();
  private start: Start | undefined;
  private end: Window['end'] | undefined;

  constructor(
    vm: Vm,
    private readonly stepper: Stepper,
    filter: MethodFilter,
    private readonly fusions: Both<readonly Fusion[]> = [[], []],
  ) {
    this.starts = new MatchedMethods(filter);
    this.painter = new StackPainter(vm);
  }

  beforeBytecode(thread: JavaThread): number {
    if (this.end || this.starts.size === 0) return Infinity;
    if (this.start && thread !== this.start.thread) return Infinity;
    if (!this.start && !this.starts.has(currentMethod(thread))) return 1;
    const { depth, follower } = (this.start ??= this.open(thread));
    const visit = follower.advance();
    const passed = this.stepper.count - (this.steps[0]?.facts.number ?? Infinity);
    if (frameDepth(thread) < depth) this.end = 'return';
    else if (this.steps.length === MAXIMUM_STEPS || passed > MAXIMUM_SKIPPED) this.end = 'limit';
    else if (visit) this.record(thread, visit.method, follower.describe(this.stepper.count + 1));
    return 1;
  }

  beforeRetry(thread: JavaThread): void {
    if (!this.end && thread === this.start?.thread) this.start.follower.beforeRetry();
  }

  afterTrap(thread: JavaThread, trap: Trap): void {
    if (!this.start) this.starts.afterTrap(thread, trap);
    if (thread === this.start?.thread) this.start.follower.afterTrap(trap);
  }

  finish(): Window | undefined {
    if (!this.start) return undefined;
    return {
      thread: this.start.name,
      steps: this.steps.map(({ facts, ...stack }) => ({ ...facts, ...stack })),
      end: this.end ?? 'exit',
      frames: this.frames.values,
      words: this.words.values,
      listings: [...this.methods].map(listingOf),
    };
  }

  private open(thread: JavaThread): Start {
    const { loader } = currentMethod(thread).holder;
    const forms = [new FusedForms(this.fusions[0]), new FusedForms(this.fusions[1])] as const;
    const follower = new StepFollower(thread, ({ holder }) => holder.loader === loader, forms);
    return { thread, name: thread.name, depth: frameDepth(thread), follower };
  }

  private record(thread: JavaThread, method: Method, facts: StepFacts): void {
    const { frames, olderFrames } = this.painter.paint(thread, FRAMES_PER_STEP);
    const pooled = frames.map((frame) =>
      this.frames.indexOf({ ...frame, words: frame.words.map((word) => this.words.indexOf(word)) }),
    );
    this.steps.push({ facts, frames: pooled, olderFrames });
    this.methods.add(method);
  }
}
