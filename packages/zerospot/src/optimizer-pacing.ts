import type { Vm } from '@zerospot/runtime';

/** Time enough for V8 to compile the loop, on a busy machine too. */
const COMPILE_MILLISECONDS = 1500;

/** A program that ends sooner is spared the loading of `node:v8`. */
const SHORT_RUN_MILLISECONDS = 75;

/** Node 20's. Later ones have other flags, and a tier between baseline and optimised code. */
const HAS_INTERRUPT_BUDGET = process.versions.v8.startsWith('11.3.');

/** Flags for V8, each with its default. */
const RUNTIME_FLAGS = [
  // Class metadata survives, and would be copied at each of the young generation's small steps.
  ['--semi-space-growth-factor', 16, 2],
  // Most of the runtime is busy only while classes load. To optimise it all takes V8's four
  // threads longer than the program runs, and they take the cores from it.
  ...(HAS_INTERRUPT_BUDGET ? [['--interrupt-budget', 270_336, 67_584]] : []),
];

/**
 * Paces V8's work on the runtime and on the switch interpreter's loop. V8 would start to optimise the
 * loop within a few thousand bytecodes, twice over (once for on-stack replacement, which the loop has
 * no use for), and Node does not exit until both are done. That would be most of the time of a short
 * program.
 *
 * V8's flags belong to the process, so this is for the command alone.
 */
export class OptimizerPacing {
  private v8: typeof import('node:v8') | undefined;
  private timer: NodeJS.Timeout | undefined;

  /** Suits V8 to the runtime, once the program has proved not to be a short one. */
  watch(scheduler: Vm['scheduler']): void {
    // A timer would come too late: while classes load, the event loop seldom turns.
    scheduler.onSlice = () => {
      if (scheduler.now() < SHORT_RUN_MILLISECONDS) return;
      scheduler.onSlice = undefined;
      this.set(RUNTIME_FLAGS.map(([name, value]) => `${name}=${value}`).join(' '));
    };
  }

  /** Keeps V8 from optimising the loop. */
  holdBack(): void {
    this.set('--turbo-filter=-interpret*');
  }

  /** Lets V8 optimise it, once. */
  release(): void {
    this.set('--turbo-filter=* --no-use-osr');
    this.timer = setTimeout(() => this.set('--use-osr'), COMPILE_MILLISECONDS).unref();
  }

  /** Restores the defaults, without which V8 would refuse its cached bytecode. */
  end(): void {
    clearTimeout(this.timer);
    const defaults = RUNTIME_FLAGS.map(([name, , value]) => `${name}=${value}`);
    this.v8?.setFlagsFromString(`--turbo-filter=* --use-osr ${defaults.join(' ')}`);
  }

  private set(flags: string): void {
    (this.v8 ??= process.getBuiltinModule('node:v8')).setFlagsFromString(flags);
  }
}
