import type { Routine } from '../utilities/routine.js';
import { JavaThread, type Runtime } from './java-thread.js';
import { growingStack, type StackSize } from './stack-block.js';

/** The live threads. */
export class Threads<Machine extends Runtime = Runtime> {
  /** By id. */
  readonly list = new Map<number, JavaThread<Machine>>();
  /** For the management beans. */
  startedCount = 0;
  peakCount = 0;
  measuresContention = false;
  private nonDaemonCount = 0;
  private readonly freeIds: number[] = [];

  constructor(private readonly vm: Machine) {}

  /** Makes a thread that does `entry` once the scheduler runs it, and then ends. */
  start(
    isDaemon: boolean,
    entry: (thread: JavaThread<Machine>) => Routine,
    stackSize: StackSize = growingStack(this.vm.flags.stackBytes),
  ): JavaThread<Machine> {
    const thread = new JavaThread(this.vm, this.freeIds.at(-1) ?? this.list.size + 1, stackSize);
    this.freeIds.pop();
    thread.isDaemon = isDaemon;
    this.list.set(thread.id, thread);
    if (!isDaemon) this.nonDaemonCount++;
    this.startedCount++;
    this.peakCount = Math.max(this.peakCount, this.list.size);
    thread.begin(entry(thread));
    this.vm.scheduler.add(thread);
    return thread;
  }

  /** The thread that an owner of monitors is, or is mounted on. */
  withOwnerId(ownerId: number): JavaThread<Machine> | undefined {
    return this.list.get(this.vm.continuations.withId(ownerId)?.carrier?.id ?? ownerId);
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
}
