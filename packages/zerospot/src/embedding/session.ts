import { withoutShark } from '@zerospot/shark';
import { inspect } from 'node:util';
import type { AbstractInterpreter, InterpreterFactory } from '@zerospot/interpreter';
import { JavaLauncher, startMainThread } from '@zerospot/natives';
import { BackendError, releaseArena } from '@zerospot/node-host';
import {
  FatalError,
  JavaCalls,
  type JavaThread,
  type Routine,
  type Vm,
  VmError,
} from '@zerospot/runtime';
import { LaunchMode } from '../launcher/index.js';
import type { Backend, VmOptions } from './api.js';
import { Bridge } from './bridge.js';
import { CallerFrame } from './caller-frame.js';
import { Capture } from './capture.js';
import { JavaException, VmEndedError } from './errors.js';
import { describeThrown, type Thrown } from './exceptions.js';
import { Mistake } from './mistake.js';
import { hasShutdownHooks, hasUnfinishedWork, isDormant, listenForEnd } from './natural-end.js';
import type { Pressure } from './pressure.js';
import { textNow } from './printing.js';

export type Limits = Pick<VmOptions, 'signal' | 'budget'>;
type Outcome<Result> = { result: Result } | { thrown: Thrown } | { mistake: Mistake };

/** How often threads are looked at, once nothing else keeps Node from exiting. */
const LINGER_MILLIS = 20;

const SHUTDOWN = ['java/lang/Shutdown', 'shutdown', '()V'] as const;

const BOOT_FAILURE = 'The Java VM did not start, and has said why on its standard output';

/** The life of one embedded VM: its start, the calls under way, and its end. */
export class Session {
  /** Both are dropped at the end, so that references which outlive the VM hold no memory. */
  private vm: Vm | undefined;
  private bridge: Bridge | undefined;
  /** Why the VM has ended, or is about to. */
  private ending: { readonly reason: unknown } | undefined;
  private finished: Promise<void> | undefined;
  private readonly interpreters = new Map<Backend | undefined, AbstractInterpreter>();
  /** How to reject each promise that waits for the VM. */
  private readonly pending = new Set<(reason: unknown) => void>();

  /** Whether a slice may be under way, below the embedder's code that is running. */
  private isInSlice = false;
  /** Whether no call has been made since Node last had nothing to do. */
  private isQuiet = false;

  /** Runs a new VM, and resolves when it has booted. */
  start(
    vm: Vm,
    limits: Limits & Pick<VmOptions, 'interpreter'>,
    warnings: readonly string[],
  ): Promise<void> {
    return this.track((resolve) => {
      this.vm = vm;
      this.interpreters.set(limits.interpreter, vm.interpreter);
      for (const warning of warnings) vm.host.log(`${warning}\n`);
      startMainThread(vm, (thread) => this.main(thread, limits.budget, resolve));
      this.finished = this.drive(this.vm, limits.signal);
    });
  }

  /** Whether JavaScript waits for Java, or a thread that is no daemon can go on by itself. */
  get hasWork(): boolean {
    if (this.pending.size > 0) return true;
    for (const thread of this.vm?.threads.list.values() ?? []) {
      const isWorking = !thread.isDaemon && !isDormant(thread);
      if (isWorking && !this.bridge?.callers.isIdle(thread)) return true;
    }
    return false;
  }

  get pressure(): Pressure | undefined {
    return this.bridge?.pressure;
  }

  /** Captures values, runs a routine for them on a Java thread, and gives its result or throws. */
  async run<Result>(
    args: readonly unknown[],
    task: (bridge: Bridge, thread: JavaThread, values: readonly unknown[]) => Routine<Result>,
  ): Promise<Result> {
    if (this.ending) throw this.ending.reason;
    const bridge = this.bridge!;
    const capture = new Capture(bridge.roots, args);
    const outcome = await this.track<Outcome<Result>>((resolve) => {
      const settle = (outcome: Outcome<Result>): void => {
        capture.close();
        resolve(outcome);
      };
      bridge.callers.submit((thread) => {
        const routine = attempt(bridge, thread, task(bridge, thread, capture.values), settle);
        return bridge.frame.under(thread, routine);
      });
    });
    if ('result' in outcome) return outcome.result;
    // Made here, an error has the caller's asynchronous stack.
    if ('mistake' in outcome) {
      const { message, cause } = outcome.mistake;
      throw new TypeError(message, cause === undefined ? {} : { cause });
    }
    const { message, javaStack, throwable } = outcome.thrown;
    throw new JavaException(message, javaStack, throwable);
  }

  async runMain(className: string, args: readonly string[]): Promise<number> {
    if (this.ending) throw this.ending.reason;
    const { callers } = this.bridge!;
    const [name, ...words] = [className, ...args].map(String);
    function* program(thread: JavaThread): Routine {
      let status = 1;
      try {
        const mainClass = yield* JavaLauncher.loadMainClass(thread, LaunchMode.class, name);
        yield* JavaLauncher.callMain(thread, mainClass, words);
        status = 0;
      } finally {
        callers.close();
        JavaLauncher.destroyVm(thread.vm, status);
      }
    }
    return this.track<never>(() => callers.submit(program)).catch((error: unknown) => {
      if (error instanceof VmEndedError && error.status !== undefined) return error.status;
      throw error;
    });
  }

  /** Moves the threads of a name, or all, to the interpreter of a backend. Names those that moved. */
  moveThreads(
    backend: Backend,
    factory: InterpreterFactory | undefined,
    name: string | undefined,
  ): string[] {
    if (this.ending) throw this.ending.reason;
    const vm = this.vm!;
    if (factory && !this.interpreters.has(backend)) {
      const added = vm.addInterpreter(factory);
      const isOwn = added.constructor === withoutShark(vm.interpreter).constructor;
      this.interpreters.set(backend, isOwn ? vm.interpreter : added);
    }
    const interpreter = this.interpreters.get(backend)!;
    const threads = [...vm.threads.list.values()].filter(
      (thread) => thread.interpreter !== interpreter && (name ?? thread.name) === thread.name,
    );
    for (const thread of threads) thread.moveTo(interpreter);
    return threads.map((thread) => thread.name);
  }

  release(reference: object): void {
    this.bridge?.roots.release(reference);
  }

  /** What an object's `toString` gives, if that can be had without awaiting. */
  textOf(reference: object): string | undefined {
    const { bridge } = this;
    const root = bridge?.roots.of(reference);
    if (!root || this.ending || this.isInSlice) return undefined;
    try {
      return this.callOut(() => textNow(bridge!, root));
    } catch (error) {
      this.fail(reasonFor(error));
      return undefined;
    }
  }

  /** Runs the embedder's code from within a slice, where it must not start another. */
  callOut<Result>(call: () => Result): Result {
    const { isInSlice } = this;
    this.isInSlice = true;
    try {
      return call();
    } finally {
      this.isInSlice = isInSlice;
    }
  }

  /** Ends the VM for an error, which is shown as a warning if there is no call to reject with it. */
  fail(error: unknown): void {
    if (this.ending) return;
    if (this.pending.size === 0) {
      process.emitWarning(`A Java VM has ended: ${inspect(error)}`);
    }
    this.ending = { reason: error };
    this.vm?.halt(1);
    this.vm?.host.wake();
  }

  /** Ends the VM after the current slice, unless it has ended. Resolves when all is freed. */
  async end(reason: unknown): Promise<void> {
    if (this.vm && this.vm.exitStatus === undefined) {
      this.ending ??= { reason };
      this.vm.halt(1);
      this.vm.host.wake();
    }
    await this.finished;
  }

  /** A promise that is rejected if the VM ends first. */
  private track<Value>(begin: (resolve: (value: Value) => void) => void): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.ending) throw this.ending.reason;
      this.pending.add(reject);
      this.isQuiet = false;
      begin((value) => {
        if (this.ending) return;
        this.pending.delete(reject);
        resolve(value);
      });
    });
  }

  private *main(thread: JavaThread, budget: number | undefined, onReady: () => void): Routine {
    const { vm } = thread;
    const systemLoader = ['getSystemClassLoader', '()Ljava/lang/ClassLoader;'] as const;
    const object = yield* JavaCalls.callStatic(thread, 'java/lang/ClassLoader', ...systemLoader);
    const loader = vm.loaders.of(object);
    this.bridge = new Bridge(this, vm, loader, yield* CallerFrame.define(thread, loader));
    if (budget !== undefined) this.limitTicks(vm, budget);
    onReady();
    yield* this.bridge.callers.serve(thread);
  }

  private limitTicks({ scheduler }: Vm, budget: number): void {
    const limit = scheduler.ticks + budget;
    const { onSlice } = scheduler;
    scheduler.onSlice = (thread) => {
      onSlice?.(thread);
      if (scheduler.ticks > limit) void this.end(new VmEndedError('budget'));
    };
  }

  /** Node has nothing left to do. It waits for Java's unfinished work, and then for the hooks. */
  private beforeExit(): void {
    if (this.linger() || !this.bridge || !hasShutdownHooks(this.bridge.vm)) return;
    if (this.isQuiet) {
      const end = (): Promise<void> => this.end(new VmEndedError('exit', 0));
      this.run([], (_, thread) => JavaCalls.callStatic(thread, ...SHUTDOWN)).then(end, end);
    } else {
      // The program's own listener may have more calls to make, so Node is to ask once more.
      this.isQuiet = true;
      setImmediate(() => {});
    }
  }

  /** Keeps the process alive for as long as Java has unfinished work. False if it has none now. */
  private linger(): boolean {
    if (!this.bridge) return false;
    const { vm, callers } = this.bridge;
    const threads = [...vm.threads.list.values()].filter((thread) => !callers.isIdle(thread));
    if (!hasUnfinishedWork(threads)) return false;
    setTimeout(() => this.linger(), LINGER_MILLIS);
    return true;
  }

  private async drive(vm: Vm, signal: AbortSignal | undefined): Promise<void> {
    const abort = (): void => void this.end(signal!.reason);
    signal?.addEventListener('abort', abort);
    const stopListening = listenForEnd({
      beforeExit: () => this.beforeExit(),
      exit: () => vm.options.saveCaches?.(),
    });
    try {
      const status = await vm.scheduler.run();
      this.ending ??= { reason: new VmEndedError('exit', status) };
    } catch (error) {
      this.fail(reasonFor(error));
    }
    stopListening();
    signal?.removeEventListener('abort', abort);
    this.vm = this.bridge = undefined;
    vm.dispose();
    releaseArena(vm);
    for (const reject of this.pending) reject(this.ending!.reason);
    this.pending.clear();
    this.interpreters.clear();
  }
}

function* attempt<Result>(
  bridge: Bridge,
  thread: JavaThread,
  task: Routine<Result>,
  settle: (outcome: Outcome<Result>) => void,
): Routine {
  try {
    settle({ result: yield* task });
  } catch (error) {
    if (error instanceof Mistake) settle({ mistake: error });
    else settle({ thrown: yield* describeThrown(bridge, thread, error) });
  }
}

/** What the scheduler threw, as the embedder is told it. */
function reasonFor(error: unknown): unknown {
  if (error instanceof VmError) return error.message === '' ? new VmError(BOOT_FAILURE) : error;
  const { cause, message } = FatalError.of(error);
  if (cause instanceof BackendError) return cause;
  return new VmEndedError('failure', undefined, cause, message);
}
