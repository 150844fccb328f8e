import type { AbstractInterpreter, InterpreterFactory } from '@zerospot/interpreter';
import { JavaLauncher, startMainThread } from '@zerospot/natives';
import {
  JavaCalls,
  type JavaThread,
  type Routine,
  ThreadStatus,
  type Vm,
  VmError,
} from '@zerospot/runtime';
import { LaunchMode } from '../launcher/index.js';
import type { Backend, VmOptions } from './api.js';
import { Bridge } from './bridge.js';
import { CallerFrame } from './caller-frame.js';
import { JavaException, VmEndedError } from './errors.js';
import { describeThrown, type Thrown } from './exceptions.js';

export type Limits = Pick<VmOptions, 'signal' | 'budget'>;
type Outcome<Result> = { result: Result } | { thrown: Thrown } | { mistake: TypeError };

/** Threads in these states go on only if another thread acts. */
const DORMANT = [ThreadStatus.waiting, ThreadStatus.parked, ThreadStatus.blockedOnMonitor];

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

  /** Runs a new VM, and resolves when it has booted. */
  start(vm: Vm, limits: Limits & Pick<VmOptions, 'interpreter'>): Promise<void> {
    return this.track((resolve) => {
      this.vm = vm;
      this.interpreters.set(limits.interpreter, vm.interpreter);
      startMainThread(vm, (thread) => this.main(thread, limits.budget, resolve));
      this.finished = this.drive(this.vm, limits.signal);
    });
  }

  /** Whether JavaScript waits for Java, or a thread that is no daemon can go on by itself. */
  get hasWork(): boolean {
    if (this.pending.size > 0) return true;
    for (const thread of this.vm?.threads.list.values() ?? []) {
      if (!thread.isDaemon && !DORMANT.includes(thread.status)) return true;
    }
    return false;
  }

  /** Runs a routine on a Java thread, and gives its result or throws its exception. */
  async run<Result>(
    task: (bridge: Bridge, thread: JavaThread) => Routine<Result>,
  ): Promise<Result> {
    const outcome = await this.track<Outcome<Result>>((resolve) => {
      const bridge = this.bridge!;
      function* attempt(thread: JavaThread): Routine {
        try {
          resolve({ result: yield* task(bridge, thread) });
        } catch (error) {
          if (error instanceof TypeError) resolve({ mistake: error });
          else resolve({ thrown: yield* describeThrown(bridge, thread, error) });
        }
      }
      bridge.callers.submit((thread) => bridge.frame.under(thread, attempt(thread)));
    });
    if ('result' in outcome) return outcome.result;
    // Made here, an error has the caller's asynchronous stack.
    if ('mistake' in outcome) throw new TypeError(outcome.mistake.message);
    const { message, javaStack, throwable } = outcome.thrown;
    throw new JavaException(message, javaStack, throwable);
  }

  async runMain(className: string, args: readonly string[]): Promise<number> {
    if (this.ending) throw this.ending.reason;
    const { callers } = this.bridge!;
    function* program(thread: JavaThread): Routine {
      let status = 1;
      try {
        const mainClass = yield* JavaLauncher.loadMainClass(thread, LaunchMode.class, className);
        yield* JavaLauncher.callMain(thread, mainClass, args);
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
      const isOwn = added.constructor === vm.interpreter.constructor;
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

  /** Ends the VM after the current slice, unless it has ended. Resolves when all is freed. */
  async end(reason: unknown): Promise<void> {
    if (this.vm && this.vm.exitStatus === undefined) {
      this.ending = { reason };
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
      begin((value) => {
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

  private async drive(vm: Vm, signal: AbortSignal | undefined): Promise<void> {
    const abort = (): void => void this.end(signal!.reason);
    signal?.addEventListener('abort', abort);
    try {
      const status = await vm.scheduler.run();
      this.ending ??= { reason: new VmEndedError('exit', status) };
    } catch (reason) {
      const isUnexplained = reason instanceof VmError && reason.message === '';
      this.ending ??= { reason: isUnexplained ? new VmError(BOOT_FAILURE) : reason };
    }
    signal?.removeEventListener('abort', abort);
    this.vm = this.bridge = undefined;
    vm.dispose();
    for (const reject of this.pending) reject(this.ending.reason);
    this.pending.clear();
    this.interpreters.clear();
  }
}
