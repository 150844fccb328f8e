import { ThreadField } from '@zerospot/arena/constants';
import type { Fusion } from '@zerospot/interpreter';
import type { Vm } from '@zerospot/runtime';
import { methodCounter, OpcodeCounts, TrapCounts } from './debug/histograms.js';
import type { MethodFilter } from './debug/method-filter.js';
import { Stepper } from './debug/stepper.js';
import type { Both, Histograms, Window } from './model.js';
import { WindowRecorder } from './report/window.js';

const TIMELINE_POINTS = 200;
const REPORTED_ROWS = 200;

/** How far a replay has got, from 0 to 1. */
export type OnProgress = (fraction: number) => void;

/** Runs VMs whose Hosts replay one recording of `slices` slices. Nothing in such a run waits. */
export class Replayer {
  constructor(private readonly slices: number) {}

  /** Runs the plain interpreter. Gives the milliseconds gone at each point of the timeline. */
  time(vm: Vm, onProgress: OnProgress): number[] {
    const start = performance.now();
    return this.run(vm, onProgress, () => performance.now() - start);
  }

  /** The part of a run's time that goes on bytecodes. */
  interpreterShare(vm: Vm, onProgress: OnProgress): number {
    let millis = 0;
    vm.scheduler.runBytecodes = ({ address, interpreter }) => {
      const start = performance.now();
      const trap = interpreter.run(address, vm.arena.i32[address + ThreadField.budget]);
      millis += performance.now() - start;
      return trap;
    };
    const total = this.time(vm, onProgress).at(-1)!;
    return millis / total;
  }

  /** Gives the number of bytecodes run at each point of the timeline. */
  count(vm: Vm, onProgress: OnProgress): number[] {
    const stepper = new Stepper(vm);
    vm.scheduler.runBytecodes = (thread) => stepper.run(thread, []);
    return this.run(vm, onProgress, () => stepper.count);
  }

  /** Counts as `count` does, and makes the histograms and the window too. */
  profile(
    vm: Vm,
    onProgress: OnProgress,
    windowStart: MethodFilter,
    fusions: Both<readonly Fusion[]> | undefined,
  ): { counts: number[]; histograms: Histograms; window: Window | undefined } {
    const stepper = new Stepper(vm);
    const [opcodes, traps] = [new OpcodeCounts(vm), new TrapCounts(vm)];
    const methods = methodCounter(vm, 'bytecodes');
    const recorder = new WindowRecorder(vm, stepper, windowStart, fusions);
    vm.scheduler.runBytecodes = (thread) => {
      const trap = stepper.run(thread, [recorder]);
      traps.afterTrap(thread, trap);
      return trap;
    };
    return {
      counts: this.run(vm, onProgress, () => stepper.count),
      histograms: {
        bytecodes: opcodes.bytecodes(),
        pairs: opcodes.pairs().slice(0, REPORTED_ROWS),
        methods: methods().slice(0, REPORTED_ROWS),
        traps: traps.traps(),
        natives: traps.natives().slice(0, REPORTED_ROWS),
      },
      window: recorder.finish(),
    };
  }

  private run(vm: Vm, onProgress: OnProgress, sample: () => number): number[] {
    const { scheduler } = vm;
    vm.flags.timedSlices = false;
    const interval = Math.ceil(this.slices / TIMELINE_POINTS);
    const samples: number[] = [];
    let slices = 0;
    while (vm.exitStatus === undefined) {
      // The recorded VM read the clock to see how long to wait, so this one must too.
      if (!scheduler.runNext()) scheduler.idleMillis();
      else if (++slices % interval === 0) {
        samples.push(sample());
        onProgress(slices / this.slices);
      }
    }
    return [...samples, sample()];
  }
}
