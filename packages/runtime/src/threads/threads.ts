import type { Ref } from '@zerospot/arena';
import { JavaCalls } from '../calls/java-calls.js';
import { initializeClass } from '../classes/initialization.js';
import { type Handle, javaLang } from '../java-error.js';
import { javaField } from '../oops/java-field.js';
import type { Routine } from '../routine.js';
import { materialize } from '../traps/exceptions.js';
import type { Vm } from '../vm.js';
import { JavaThread, type ThreadEntry, ThreadStatus } from './java-thread.js';

const THREAD = 'java/lang/Thread';
const daemonField = javaField(THREAD, 'daemon');
const priorityField = javaField(THREAD, 'priority');
const stackSizeField = javaField<bigint>(THREAD, 'stackSize');
const NORMAL_PRIORITY = 5;

/** What a started `java.lang.Thread` does. */
function* threadEntry(thread: JavaThread): Routine {
  thread.vm.threads.log(thread, 'threadEntry: JavaCalls.callVirtual(run)');
  yield* JavaCalls.callVirtual(thread, THREAD, 'run', '()V', [thread.object]);
}

/** The live threads, and the steps of a thread's life. */
export class Threads {
  /** By id. */
  readonly list = new Map<number, JavaThread>();
  /** For the management beans. */
  startedCount = 0;
  peakCount = 0;
  private nonDaemonCount = 0;
  private readonly freeIds: number[] = [];

  constructor(private readonly vm: Vm) {}

  /** The JavaThread behind a `java.lang.Thread`, if that is alive. */
  of(threadObject: Ref): JavaThread | undefined {
    return this.list.get(JavaThread.idOf(this.vm, threadObject));
  }

  /** HotSpot's `JVM_StartThread`, which `Thread.start0` calls. */
  JVM_StartThread(threadObject: Ref): JavaThread {
    const { vm } = this;
    if (this.of(threadObject)) throw javaLang('IllegalThreadStateException');
    const stackBytes = Math.max(0, Number(stackSizeField.get(vm, threadObject)));
    const thread = this.create(stackBytes, daemonField.get(vm, threadObject) !== 0);
    thread.prepare(threadObject);
    thread.status = ThreadStatus.runnable;
    this.log(thread, 'start0: JVM_StartThread has prepared a JavaThread in the Threads list');
    this.start(thread, threadEntry);
    return thread;
  }

  /** Starts a thread that has no `java.lang.Thread` yet. Its entry begins with `attachCurrent`. */
  startBare(isDaemon: boolean, entry: ThreadEntry): JavaThread {
    const thread = this.create(0, isDaemon);
    this.start(thread, entry);
    return thread;
  }

  /** Runs a routine on a new thread in the main group, as JNI's AttachCurrentThread would. */
  attach(name: string, isDaemon: boolean, entry: ThreadEntry): JavaThread {
    const { arena, roots, threads } = this.vm;
    return this.startBare(isDaemon, function* (thread) {
      const group = thread.handle(arena.i32[roots.mainThreadGroup]);
      yield* threads.attachCurrent(thread, name, group);
      const add = '(Ljava/lang/Thread;)V';
      yield* JavaCalls.callSpecial(thread, 'java/lang/ThreadGroup', 'add', add, [
        group,
        thread.object,
      ]);
      yield* entry(thread);
    });
  }

  /** Makes the running thread's `java.lang.Thread`, whose constructor already asks for it. */
  *attachCurrent(thread: JavaThread, name: string, group: Handle): Routine {
    const { vm } = this;
    const klass = vm.dictionary.bootClass(THREAD);
    yield* initializeClass(thread, klass);
    thread.prepare(vm.objects.newInstance(klass));
    priorityField.set(vm, thread.object, NORMAL_PRIORITY);
    const descriptor = '(Ljava/lang/ThreadGroup;Ljava/lang/String;)V';
    const values = [thread.object, group, vm.strings.create(name)];
    yield* JavaCalls.callSpecial(thread, klass, '<init>', descriptor, values);
    daemonField.set(vm, thread.object, +thread.isDaemon);
    thread.status = ThreadStatus.runnable;
  }

  /** Blocks until no other thread keeps the VM alive. */
  *awaitLastNonDaemon(thread: JavaThread): Routine {
    while (this.nonDaemonCount > (thread.isDaemon ? 0 : 1))
      yield* this.vm.waitQueues.wait(thread, this);
  }

  /** Called by the scheduler when a thread's oldest routine has ended. */
  remove(thread: JavaThread): void {
    this.list.delete(thread.id);
    this.freeIds.push(thread.id);
    thread.free();
    if (!thread.isDaemon && --this.nonDaemonCount <= 1) this.vm.waitQueues.wakeAll(this);
  }

  /** A line of `-Xlog:thread`. */
  log(thread: JavaThread, step: string): void {
    if (this.vm.flags.verboseThreads)
      this.vm.log('thread', `#${thread.id} "${thread.name}" ${step}`);
  }

  private create(stackBytes: number, isDaemon: boolean): JavaThread {
    const thread = new JavaThread(this.vm, this.freeIds.at(-1) ?? this.list.size + 1, stackBytes);
    this.freeIds.pop();
    thread.isDaemon = isDaemon;
    this.list.set(thread.id, thread);
    if (!isDaemon) this.nonDaemonCount++;
    this.startedCount++;
    this.peakCount = Math.max(this.peakCount, this.list.size);
    return thread;
  }

  private start(thread: JavaThread, entry: ThreadEntry): void {
    thread.begin(this.run(thread, entry));
    this.vm.scheduler.add(thread);
  }

  private *run(thread: JavaThread, entry: ThreadEntry): Routine {
    this.log(thread, 'run');
    try {
      yield* entry(thread);
    } catch (error) {
      yield* this.dispatchUncaught(thread, yield* materialize(thread, error));
    }
    yield* this.exit(thread);
  }

  private *dispatchUncaught(thread: JavaThread, exception: Handle): Routine {
    const [name, descriptor] = ['dispatchUncaughtException', '(Ljava/lang/Throwable;)V'];
    try {
      yield* JavaCalls.callSpecial(thread, THREAD, name, descriptor, [thread.object, exception]);
    } catch (error) {
      const { externalName } = this.vm.objects.klassOf((yield* materialize(thread, error)).ref);
      this.vm.host.log(
        `\nException: ${externalName} thrown from the UncaughtExceptionHandler in thread "${thread.name}"\n`,
      );
    }
  }

  private *exit(thread: JavaThread): Routine {
    const { monitors } = this.vm;
    try {
      yield* JavaCalls.callSpecial(thread, THREAD, 'exit', '()V', [thread.object]);
    } catch (error) {
      // Nobody is left to catch it, and those who join the thread must still be woken.
      yield* materialize(thread, error);
    }
    yield* monitors.enter(thread, thread.object);
    this.log(thread, 'exit');
    thread.markTerminated();
    monitors.notify(thread, thread.object, Infinity);
    monitors.exit(thread, thread.object);
  }
}
