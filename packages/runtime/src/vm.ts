import { type Address, Arena, type ArenaSizes } from '@zerospot/arena';
import { youngGenerationBytes } from '@zerospot/gc';
import {
  type AbstractInterpreter,
  type InterpreterFactory,
  methodKindTraits,
} from '@zerospot/interpreter';
import type { ClassLibrary, NativeTable } from './class-library.js';
import { NativeMemory } from './memory/native-memory.js';
import type { CheckedClasses } from './oops/class-checks.js';
import type { BootSources } from './oops/system-dictionary.js';
import { Universe } from './oops/universe.js';
import type { OSThreadFactory } from './scheduling/os-thread-entry.js';
import type { ScheduledRuntime } from './scheduling/os-thread-pool.js';
import { Scheduler } from './scheduling/scheduler.js';
import { type ArchiveStore, DynamicArchive } from './snapshot/dynamic-archive.js';
import { restoreSnapshot } from './snapshot/restore.js';
import type { Snapshot } from './snapshot/snapshot.js';
import { Continuations } from './threads/continuations.js';
import { GcLocker } from './threads/gc-locker.js';
import type { Compiler, InvocationCounters } from './threads/java-thread.js';
import { ObjectSynchronizer } from './threads/monitors.js';
import { Threads } from './threads/threads.js';
import { WaitQueues } from './threads/wait-queues.js';
import { withdrawKinds } from './traps/declined-kinds.js';
import { defaultFlags, type VmFlags } from './utilities/flags.js';
import type { Host } from './host/host.js';

const METADATA_BYTES = 160 << 20;
const IMMORTAL_BYTES = 32 << 20;

/** What a VM is made from. */
export interface VmOptions extends BootSources {
  readonly host: Host;
  readonly interpreter: InterpreterFactory;
  /** The class library that `image` holds. By default, the one that `natives` has parts of. */
  readonly library?: ClassLibrary;
  /** Bindings besides those of the option `library`. They win over those. */
  readonly natives?: readonly NativeTable[];
  /** Without it, all Java threads share the VM thread. */
  readonly osThreads?: OSThreadFactory;
  /** Where the library's other files lie, and the size of its image's index, for its natives. */
  readonly javaHome?: string;
  readonly image: BootSources['image'] & { readonly indexBytes?: number };
  /** System properties beyond those that the VM and the platform define. */
  readonly properties?: ReadonlyMap<string, string>;
  /** The VM's arguments as the user typed them, for programs that ask. */
  readonly vmArguments?: readonly string[];
  readonly flags?: Partial<VmFlags>;
  readonly invocationCounters?: InvocationCounters;
  /** Spares the checks of classes that earlier runs have made. */
  readonly checkedClasses?: CheckedClasses;
  /** For a VM from a snapshot: the classes that an earlier run of the program has linked. */
  readonly archiveStore?: ArchiveStore;
  /** An empty arena to use, whose heap region suits `flags`. By default a new one. */
  readonly arena?: Arena;
  /** Saves what later runs can use. It is called as the VM is disposed of, and may be called sooner. */
  saveCaches?(): void;
  /** Closes what was opened for this VM, such as its image. */
  onDispose?(): void;
}

/** One Java virtual machine. Everything hangs from here, so that several can share a process. */
export class Vm extends Universe implements ScheduledRuntime {
  declare readonly library: ClassLibrary;
  declare archive: DynamicArchive | undefined;
  /** What new threads run on. */
  readonly interpreter: AbstractInterpreter;
  readonly osThreads: OSThreadFactory | undefined;
  readonly invocationCounters: InvocationCounters | undefined;
  compiler: Compiler | undefined = undefined;
  readonly properties: ReadonlyMap<string, string>;
  readonly nativeMemory: NativeMemory = new NativeMemory(this.arena, this.host);
  readonly threads: Threads<Vm> = new Threads(this);
  readonly continuations: Continuations = new Continuations(this);
  readonly scheduler: Scheduler<Vm> = new Scheduler<Vm>(this);
  readonly monitors: ObjectSynchronizer = new ObjectSynchronizer(this);
  readonly waitQueues: WaitQueues = new WaitQueues();
  readonly gcLocker: GcLocker = new GcLocker(this);
  /** In a VM from a snapshot, the roots that hold its threads. */
  readonly savedThreads: readonly Address[] | undefined;
  /** Called on the VM thread, between slices, for each signal that the Host reports. */
  onSignal: ((signal: number) => void) | undefined;
  /** Set when the VM has halted. */
  exitStatus: number | undefined;

  private readonly interpreters: AbstractInterpreter[] = [];

  /** HotSpot's `init_globals`: the memory, the heap and the interpreter. No Java has run yet. */
  constructor(
    readonly options: VmOptions,
    snapshot?: Snapshot,
  ) {
    const natives = [...(options.natives ?? []), ...(options.library?.natives ?? [])];
    const library = options.library ?? natives.find((table) => table.library)?.library;
    if (!library) throw new TypeError('a Vm needs a class library: give the option `library`');
    const flags = { ...defaultFlags, ...options.flags };
    const arena = snapshot?.arena ?? options.arena ?? Vm.newArena(flags);
    super({ arena, host: options.host, flags, library, natives, bootSources: options });
    this.checkedClasses = options.checkedClasses;
    this.osThreads = options.osThreads;
    this.invocationCounters = options.invocationCounters;
    this.properties = options.properties ?? new Map();
    this.savedThreads = snapshot?.state.threads;
    const saved = snapshot && restoreSnapshot(this, snapshot);
    const { archiveStore } = options;
    this.archive = saved && archiveStore && DynamicArchive.open(this, saved, archiveStore);
    this.interpreter = this.addInterpreter(options.interpreter);
  }

  /** The arena that a VM with these flags needs. */
  static newArena(flags: Partial<VmFlags> = {}, sizes: Partial<ArenaSizes> = {}): Arena {
    const { heapBytes = defaultFlags.heapBytes, youngBytes } = flags;
    return new Arena({
      metadata: METADATA_BYTES,
      immortal: IMMORTAL_BYTES,
      heap: heapBytes + youngGenerationBytes(heapBytes, youngBytes),
      malloc: Infinity,
      ...sizes,
    });
  }

  get availableProcessors(): number {
    return this.flags.activeProcessorCount ?? this.host.availableProcessors();
  }

  /** Makes one more interpreter, to which threads can be moved. It lasts as long as the VM. */
  addInterpreter(factory: InterpreterFactory): AbstractInterpreter {
    const interpreter = factory(this.arena);
    this.interpreters.push(interpreter);
    withdrawKinds(
      this,
      [...methodKindTraits.keys()].filter((kind) => interpreter.declines(kind)),
    );
    return interpreter;
  }

  /** Stops every thread for good. No shutdown hook runs. */
  halt(status: number): void {
    this.exitStatus ??= status;
  }

  /** Frees what the VM holds outside JavaScript's heap. */
  dispose(): void {
    this.halt(0);
    this.scheduler.dispose();
    for (const each of this.interpreters.splice(0)) each.dispose();
    if (this.jni) this.isArenaInUse = true;
    this.jni?.dispose();
    this.jni = undefined;
    this.host.dispose();
    this.options.saveCaches?.();
    this.options.onDispose?.();
  }
}
