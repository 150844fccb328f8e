import type { Vm } from '@zerospot/runtime';

/** Time enough for V8 to compile the loop, on a busy machine too. */
const COMPILE_MILLISECONDS = 1500;

/** A program that ends sooner is spared the loading of `node:v8`. */
const SHORT_RUN_MILLISECONDS = 75;

/** How much a function runs before V8 thinks of optimising it, by default. */
const INTERRUPT_BUDGET = 67_584;

/** That flag is Node 20's. Later releases have others. */
const HAS_INTERRUPT_BUDGET = process.versions.v8.startsWith('11.3.');

/** How many bytes of a WebAssembly function run before V8 optimises it: by default, and for Shark. */
const TIERING_BUDGET = 1_800_000;
const SHARK_TIERING_BUDGET = 12_000_000;

/** Later releases follow the hints with no flag. */
const HAS_HINTING_FLAG = parseInt(process.versions.v8) < 13;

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
  private isTunedForShark = false;

  /**
   * Has V8 optimise later. Most of the runtime is busy only while classes load; to optimise it all
   * takes V8's four threads longer than the program runs, and they take the cores from it.
   */
  watch(scheduler: Vm['scheduler']): void {
    if (!HAS_INTERRUPT_BUDGET) return;
    // A timer would come too late: while classes load, the event loop seldom turns.
    scheduler.onSlice = ({ vm }) => {
      if (vm.uptimeMillis < SHORT_RUN_MILLISECONDS) return;
      scheduler.onSlice = undefined;
      this.set(`--interrupt-budget=${4 * INTERRUPT_BUDGET}`);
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

  /**
   * Shark's code checks every access that Java can get wrong, and bounds its own depth. V8 would do both
   * again, and would optimise first-tier code that is about to be replaced.
   */
  tuneForShark(): void {
    if (this.isTunedForShark) return;
    this.isTunedForShark = true;
    this.set('--no-wasm-bounds-checks --no-wasm-stack-checks');
    if (HAS_HINTING_FLAG) this.set('--experimental-wasm-branch-hinting');
    if (HAS_INTERRUPT_BUDGET) this.set(`--wasm-tiering-budget=${SHARK_TIERING_BUDGET}`);
  }

  /** Restores the defaults, without which V8 would refuse its cached bytecode. */
  end(): void {
    clearTimeout(this.timer);
    this.v8?.setFlagsFromString('--turbo-filter=* --use-osr');
    if (HAS_INTERRUPT_BUDGET) this.v8?.setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
    if (!this.isTunedForShark) return;
    this.set('--wasm-bounds-checks --wasm-stack-checks');
    if (HAS_HINTING_FLAG) this.set('--no-experimental-wasm-branch-hinting');
    if (HAS_INTERRUPT_BUDGET) this.set(`--wasm-tiering-budget=${TIERING_BUDGET}`);
  }

  private set(flags: string): void {
    (this.v8 ??= process.getBuiltinModule('node:v8')).setFlagsFromString(flags);
  }
}
