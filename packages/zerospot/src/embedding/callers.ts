import { AsyncLocalStorage } from 'node:async_hooks';
import { attachThread } from '@zerospot/natives';
import { javaField, type JavaThread, type Routine, ThreadStatus } from '@zerospot/runtime';
import type { Bridge } from './bridge.js';

/** Work for a Java thread. */
export type Job = (thread: JavaThread) => Routine;

/** A Java thread that takes jobs while it waits for JavaScript. */
interface Caller {
  readonly thread: JavaThread;
  readonly jobs: Job[];
  /** False once what it waits for has come. */
  isWaiting: boolean;
}

/** How a JavaScript function ended. */
type Outcome<Result> = { readonly result: Result } | { readonly error: unknown };

/** A burst of calls leaves no more threads behind than this. */
const MAXIMUM_IDLE = 8;

const contextLoaderField = javaField('java/lang/Thread', 'contextClassLoader');

/** Tells which Java thread called the JavaScript function that is running, across its awaits. */
const callingThread = new AsyncLocalStorage<WeakRef<Caller>>();

/**
 * The Java threads on which JavaScript's calls run. Calls that follow one another share a thread,
 * and so its locks and thread-locals; each call that overlaps them takes another.
 */
export class Callers {
  /** Those that are in a `toString` for JavaScript's printing, which never awaits one. */
  readonly printing = new Set<JavaThread>();
  /** The main thread is last, and so is taken first. */
  private readonly idle: Caller[] = [];
  private readonly unstarted = new Map<JavaThread, () => Promise<void>>();
  private startedCount = 0;
  private isClosed = false;

  constructor(private readonly bridge: Bridge) {}

  submit(job: Job): void {
    const { vm } = this.bridge;
    // A callback's own calls run on the thread that waits for it, which may hold locks they need.
    const outer = callingThread.getStore()?.deref();
    const caller = outer?.isWaiting && outer.thread.vm === vm ? outer : this.idle.pop();
    if (caller) {
      caller.jobs.push(job);
      caller.thread.wake();
    } else {
      attachThread(vm, `JavaScript-${++this.startedCount}`, false, (it) => this.serve(it, job));
    }
    vm.host.wake();
  }

  /** Makes a thread do `jobs`, and then others until `close`. The main thread starts with none. */
  *serve(thread: JavaThread, ...jobs: Job[]): Routine {
    const isMain = jobs.length === 0;
    contextLoaderField.set(thread.vm, thread.object, this.bridge.loader.object);
    const caller: Caller = { thread, jobs, isWaiting: true };
    for (yield* runJobs(caller); !this.isClosed; yield* runJobs(caller)) {
      if (!isMain && this.idle.length >= MAXIMUM_IDLE) return;
      this.idle.push(caller);
      this.idle.sort((one, other) => other.thread.id - one.thread.id);
      thread.status = ThreadStatus.waiting;
      while (caller.jobs.length === 0 && !this.isClosed) yield* thread.block();
      thread.status = ThreadStatus.runnable;
    }
  }

  /** Lets each thread end once it is idle, so that none keeps a finished program alive. */
  close(): void {
    this.isClosed = true;
    for (const { thread } of this.idle.splice(0)) thread.wake();
  }

  /** Whether a thread has nothing to do that anyone waits for. */
  isIdle(thread: JavaThread): boolean {
    return this.printing.has(thread) || this.idle.some((caller) => caller.thread === thread);
  }

  /**
   * Calls a JavaScript function, and blocks the Java thread until its result has settled.
   *
   * @param take Is given that result at once, before other JavaScript can change it.
   */
  *callJavaScript<Result>(
    thread: JavaThread,
    call: () => unknown,
    take: (result: unknown) => Result,
  ): Routine<Outcome<Result>> {
    const caller: Caller = { thread, jobs: [], isWaiting: true };
    let outcome: Outcome<Result> | undefined;
    const settle = async (): Promise<void> => {
      try {
        const result = callingThread.run(new WeakRef(caller), call);
        outcome = { result: take(isThenable(result) ? await result : result) };
      } catch (error) {
        outcome = { error };
      }
      caller.isWaiting = false;
      thread.wake();
      thread.vm.host.wake();
    };
    // It starts only when the scheduler pauses, so that it never finds the VM in mid-slice.
    this.unstarted.set(thread, settle);
    void Promise.resolve().then(() => this.startCallback(thread));
    while (outcome === undefined) {
      yield* thread.block();
      yield* runJobs(caller);
    }
    return outcome;
  }

  /** Between two slices, starts the function that a thread has just called, if there is one. */
  startCallback(thread: JavaThread): void {
    const start = this.unstarted.get(thread);
    this.unstarted.delete(thread);
    void start?.();
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

function* runJobs({ thread, jobs }: Caller): Routine {
  const mark = thread.handleMark;
  for (let job = jobs.shift(); job; job = jobs.shift()) {
    yield* job(thread);
    thread.releaseHandles(mark);
  }
}
