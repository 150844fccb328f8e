import type { Host } from '@zerospot/runtime';
import { Recording } from '../../compare/src/hosts/recording.js';
import { stopsAt } from '../../compare/src/report/motions.js';
import type { Arrival, InterpreterName, Moment, Move, Waypoint } from '../common/protocol.js';
import type { Launch } from './launch.js';
import { Pass, type Visitor } from './pass.js';

/** How many steps are described besides the one that is wanted, since the next move will want those. */
const STEPS_AHEAD = 100;
const STEPS_BEHIND = 250;
/** How far from the reader's place a description is kept. */
const REMEMBERED_STEPS = 3000;
const PROGRESS_MILLIS = 250;

/**
 * A run that can be stepped through in both directions. A VM only goes forward, so going back takes
 * a new one, which is given the recorded answers of the first one's Host and so does the same again.
 */
export class Timeline {
  private readonly recording = new Recording();
  private readonly live: Host;
  private readonly swaps = new Map<number, InterpreterName>();
  private readonly moments = new Map<number, Moment>();
  private pass: Pass | undefined;
  private end: Arrival | undefined;

  constructor(private readonly launch: Launch) {
    this.live = this.recording.record(launch.host);
  }

  async move({ from, motion, isByLine, breakpoints }: Move): Promise<Arrival> {
    const origin = this.moments.get(from);
    const isGoal = (to: Waypoint): boolean => {
      if (motion === 'continue') return breakpoints.includes(to.line!);
      if (!origin || motion === 'back' || motion === 'step') return to.startsLine || !isByLine;
      const isThere = to.threadId === origin.threadId && stopsAt(motion, isByLine, origin, to);
      return isThere || (to.depth > origin.depth && breakpoints.includes(to.line!));
    };
    for (const index of this.moments.keys()) {
      if (Math.abs(index - from) > REMEMBERED_STEPS) this.moments.delete(index);
    }
    return motion === 'back'
      ? this.seekBackward(from - 1, isGoal)
      : this.seekForward(from + 1, isGoal);
  }

  /** Has another interpreter take over just before a step. */
  swap(interpreter: InterpreterName, index: number): Promise<Arrival> {
    for (const later of [this.swaps, this.moments]) {
      for (const key of later.keys()) if (key >= index) later.delete(key);
    }
    this.swaps.set(index, interpreter);
    return this.seekForward(index, () => true);
  }

  dispose(): void {
    this.pass?.vm.dispose();
  }

  private async seekForward(start: number, isGoal: (to: Waypoint) => boolean): Promise<Arrival> {
    let first = start;
    for (; this.moments.has(first); first++)
      if (isGoal(this.moments.get(first)!)) return this.arrivalAt(first);
    if (this.end && first >= this.end.index) return this.end;
    let found: number | undefined;
    const visitor: Visitor = (index, waypoint, describe) => {
      if (index < first) return;
      if (found === undefined && isGoal(waypoint)) found = index;
      if (found !== undefined || index < first + STEPS_AHEAD) this.moments.set(index, describe());
    };
    await this.play(first, visitor, () => found !== undefined);
    return found === undefined ? this.end! : this.arrivalAt(found);
  }

  private async seekBackward(start: number, isGoal: (to: Waypoint) => boolean): Promise<Arrival> {
    if (start < 0) return this.seekForward(0, () => true);
    for (let index = start; ; index--) {
      if (!this.moments.has(index)) {
        const first = Math.max(0, index - STEPS_BEHIND);
        const visitor: Visitor = (each, _, describe) =>
          void (each >= first && this.moments.set(each, describe()));
        await this.play(first, visitor, ({ next }) => next > index);
      }
      if (index === 0 || isGoal(this.moments.get(index)!)) return this.arrivalAt(index);
    }
  }

  /** Runs a pass that has not gone beyond step `first`, until `isDone` or the program's end. */
  private async play(
    first: number,
    visitor: Visitor,
    isDone: (pass: Pass) => boolean,
  ): Promise<void> {
    const { launch, recording } = this;
    if (!this.pass || this.pass.next > first) {
      this.dispose();
      this.pass = new Pass(launch, recording.replay(this.live), this.swaps);
    }
    const { pass } = this;
    const { vm } = pass;
    pass.visitor = visitor;
    let lastWord = performance.now();
    while (!isDone(pass) && vm.exitStatus === undefined) {
      if (recording.isFull)
        throw new Error(
          'This run is too long to step through. With no breakpoint, Run has no limit.',
        );
      const hasRun = vm.scheduler.runNext() || vm.exitStatus !== undefined;
      await vm.host.wait(hasRun ? 0 : vm.scheduler.idleMillis());
      if (performance.now() - lastWord < PROGRESS_MILLIS) continue;
      lastWord = performance.now();
      launch.tell({ kind: 'progress', text: `step ${pass.next.toLocaleString('en')}` });
    }
    if (vm.exitStatus !== undefined) this.end = { index: pass.next, exitStatus: vm.exitStatus };
    launch.host.terminal.flush();
  }

  private arrivalAt(index: number): Arrival {
    const moment = this.moments.get(index)!;
    const names = [moment.step?.rewritten, ...(moment.step?.fused ?? []).map((form) => form?.name)];
    return {
      index,
      moment,
      implementations: names.flatMap((name) => this.launch.library.designs.of(name) ?? []),
    };
  }
}
