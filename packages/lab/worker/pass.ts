import { ThreadField } from '@zerospot/arena/constants';
import { fusions } from '@zerospot/cpp-interpreter';
import type { Trap } from '@zerospot/interpreter/constants';
import type { Host, JavaThread, Method, Vm } from '@zerospot/runtime';
import { fusedSequences, type TemplateInterpreter } from '@zerospot/template-interpreter';
import { MatchedMethods } from '../../compare/src/debug/method-filter.js';
import {
  calleeOf,
  currentMethod,
  frameDepth,
  Stepper,
  type Watcher,
} from '../../compare/src/debug/stepper.js';
import type { Both, Listing, StepFacts } from '../../compare/src/model.js';
import { FusedForms } from '../../compare/src/report/fused-forms.js';
import { listingOf, StepFollower } from '../../compare/src/report/steps.js';
import { StackPainter } from '../../compare/src/stacks/pictures.js';
import type { InterpreterName, MachineStep, Moment, Waypoint } from '../common/protocol.js';
import type { Dial } from './dial.js';
import type { Launch } from './launch.js';
import { traceNext } from './machine-trace.js';

/** A pass can rest only between slices, so they are short. */
const SLICE_TICKS = 100;
const FRAMES_PER_STEP = 10;
/** Stepping is slow, so compiling pays sooner than Shark's own policy would have it. */
const THRESHOLDS = { compileThreshold: 2000, optimizeThreshold: 4000 };

let forms: Both<FusedForms> | undefined;

const hasLineIn = ({ code }: Method, lines: readonly number[]): boolean =>
  code?.attribute('LineNumberTable')?.some(({ lineNumber }) => lines.includes(lineNumber)) ?? false;

/** Is shown each step that a pass comes to, and may ask for all about it. */
export type Visitor = (index: number, waypoint: Waypoint, describe: () => Moment) => void;

/** One VM on its way through a program, a bytecode at a time. Every pass has the same steps. */
export class Pass implements Watcher {
  readonly vm: Vm;
  /** The index of the step that comes next. */
  next = 0;
  visitor: Visitor = () => {};
  private readonly dial: Dial;
  private readonly painter: StackPainter;
  private readonly linked: MatchedMethods;
  private readonly followers = new Map<JavaThread, StepFollower>();
  private readonly listings = new Map<Method, Listing>();
  private last: { index: number; state: string } | undefined;
  private traced: TemplateInterpreter | undefined;

  /** @param swaps The interpreters that take over, by the index of their first step. */
  constructor(
    private readonly launch: Launch,
    host: Host,
    private readonly swaps: ReadonlyMap<number, InterpreterName>,
  ) {
    const flags = { sliceTicks: SLICE_TICKS, timedSlices: false };
    const { vm, dial } = launch.newVm(host, flags, {
      compileOnly: (method) =>
        this.isOwn(method) && !hasLineIn(method, launch.settings.breakpoints),
      printCompilation: true,
      ...THRESHOLDS,
    });
    [this.vm, this.dial] = [vm, dial];
    this.painter = new StackPainter(vm);
    this.linked = new MatchedMethods(this.isOwn);
    const stepper = new Stepper(vm, () => dial.current);
    const watchers = [this];
    let running: JavaThread;
    dial.runBytecodes = () => stepper.run(running, watchers);
    vm.scheduler.runBytecodes = (thread) => {
      running = thread;
      const trap = thread.interpreter.run(
        thread.address,
        vm.arena.i32[thread.address + ThreadField.budget],
      );
      if (launch.settings.usesShark) this.afterCompiledCode(thread);
      return trap;
    };
  }

  beforeBytecode(thread: JavaThread): number {
    if (this.linked.size === 0) return Infinity;
    this.endTrace();
    const follower = this.followers.get(thread) ?? this.beginToFollow(thread);
    const visit = follower?.advance();
    if (!visit) return 1;
    const { depth, isOwn, startsLine, line } = visit;
    const waypoint = {
      threadId: thread.id,
      depth,
      isOwn,
      startsLine,
      line: startsLine ? line : undefined,
    };
    this.arrive(waypoint, (index) =>
      this.describe(thread, index, waypoint, follower!.describe(index + 1)),
    );
    return 1;
  }

  beforeRetry(thread: JavaThread): void {
    this.followers.get(thread)?.beforeRetry();
  }

  afterTrap(thread: JavaThread, trap: Trap): void {
    this.endTrace();
    this.linked.afterTrap(thread, trap);
    this.followers.get(thread)?.afterTrap(trap);
  }

  private readonly isOwn = ({ holder }: Method): boolean =>
    !holder.loader.isBoot && this.launch.program.classes.has(holder.name);

  private beginToFollow(thread: JavaThread): StepFollower | undefined {
    if (!this.isOwn(currentMethod(thread))) return undefined;
    forms ??= [new FusedForms(fusedSequences()), new FusedForms(fusions)];
    const follower = new StepFollower(thread, this.isOwn, forms);
    this.followers.set(thread, follower);
    return follower;
  }

  /** Compiled code can be seen only where it leaves its frames on the stack, so that is a step. */
  private afterCompiledCode(thread: JavaThread): void {
    if (calleeOf(thread) || !thread.stack.topFrame?.isSharkFrame()) return;
    const waypoint = {
      threadId: thread.id,
      depth: frameDepth(thread),
      isOwn: true,
      startsLine: true,
    };
    this.arrive(waypoint, (index) => this.describe(thread, index, waypoint, undefined));
  }

  private arrive(waypoint: Waypoint, describe: (index: number) => Moment): void {
    const index = this.next++;
    this.launch.host.terminal.step = Math.max(this.launch.host.terminal.step, this.next);
    this.dial.chosen = this.swaps.get(index) ?? this.dial.chosen;
    this.visitor(index, waypoint, () => describe(index));
  }

  private describe(
    thread: JavaThread,
    index: number,
    waypoint: Waypoint,
    step: StepFacts | undefined,
  ): Moment {
    const { dial, last, listings, launch } = this;
    const before = last?.index === index - 1 ? last.state : undefined;
    const state = step ? launch.library.designs.entryState(step, before) : 'vtos';
    this.last = { index, state };
    const trace: MachineStep[] = [];
    if (step && dial.chosen === 'templates') {
      traceNext((this.traced = dial.current as TemplateInterpreter), state, trace);
    }
    const method = currentMethod(thread);
    if (!listings.has(method)) listings.set(method, listingOf(method));
    return {
      ...waypoint,
      threadName: thread.name,
      interpreter: dial.chosen,
      step,
      state,
      stack: this.painter.paint(thread, FRAMES_PER_STEP),
      listing: listings.get(method)!,
      sourceLine: this.sourceLine(thread),
      trace,
    };
  }

  private sourceLine({ stack }: JavaThread): number | undefined {
    for (const frame of stack.frames()) {
      if (!frame.isInterpreterFrame()) continue;
      const method = this.vm.klasses.methodAt(frame.method);
      if (this.isOwn(method) && method.code) return method.lineAt(method.bciAt(frame.bcp));
    }
    return undefined;
  }

  private endTrace(): void {
    this.traced?.watchInstructions(undefined);
    this.traced = undefined;
  }
}
