/** Time enough for V8 to compile the loop, on a busy machine too. */
const COMPILE_MILLISECONDS = 1500;

/**
 * Paces V8's work on the switch interpreter's loop. V8 would start to optimise it within a few
 * thousand bytecodes, twice over (once for on-stack replacement, which the loop has no use for), and
 * Node does not exit until both are done. That would be most of the time of a short program.
 *
 * V8's flags belong to the process, so this is for the command alone.
 */
export class OptimizerPacing {
  /** Loaded on demand, since the template interpreter has no need of it. */
  private v8: typeof import('node:v8') | undefined;
  private timer: NodeJS.Timeout | undefined;

  /** Keeps V8 from optimising the loop. */
  holdBack(): void {
    this.v8 = process.getBuiltinModule('node:v8');
    this.v8.setFlagsFromString('--turbo-filter=-interpret*');
  }

  /** Lets V8 optimise it, once. */
  release(): void {
    this.v8?.setFlagsFromString('--turbo-filter=* --no-use-osr');
    this.timer = setTimeout(() => this.end(), COMPILE_MILLISECONDS).unref();
  }

  /** Restores the defaults, without which V8 would refuse its cached bytecode. */
  end(): void {
    clearTimeout(this.timer);
    this.v8?.setFlagsFromString('--turbo-filter=* --use-osr');
  }
}
