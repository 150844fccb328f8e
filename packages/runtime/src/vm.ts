import { type Address, Arena } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { Heap, youngGenerationBytes } from '@zerospot/gc';
import { type AbstractInterpreter, type InterpreterFactory, Rewriter } from '@zerospot/interpreter';
import { NativeLookup } from './calls/natives.js';
import { ClassLoaders } from './classes/class-loader-data.js';
import { MethodHandleLinkers } from './classes/method-handle-linkers.js';
import { Selectors } from './classes/method-selection.js';
import { Modules } from './classes/modules.js';
import { SystemDictionary } from './classes/system-dictionary.js';
import type { Host } from './host.js';
import { NativeMemory } from './memory/native-memory.js';
import type { Field } from './oops/field.js';
import type { Klass } from './oops/klass.js';
import { KlassTable } from './oops/klass-table.js';
import { Objects } from './oops/objects.js';
import { Strings } from './oops/strings.js';
import { defaultFlags, type VmFlags, type VmOptions } from './options.js';
import { restoreSnapshot } from './snapshot/restore.js';
import type { Snapshot } from './snapshot/snapshot.js';
import { ObjectSynchronizer } from './threads/monitors.js';
import { Scheduler } from './threads/scheduler.js';
import { Threads } from './threads/threads.js';
import { WaitQueues } from './threads/wait-queues.js';

const METADATA_BYTES = 160 << 20;
const IMMORTAL_BYTES = 32 << 20;

/** One Java virtual machine. Everything hangs from here, so that several can share a process. */
export class Vm {
  readonly host: Host;
  readonly flags: VmFlags;
  readonly arena: Arena;
  readonly heap: Heap;
  readonly nativeMemory: NativeMemory;
  /** What new threads run on. */
  readonly interpreter: AbstractInterpreter;
  readonly rewriter: Rewriter;
  readonly natives: NativeLookup;
  readonly objects: Objects;
  readonly strings = new Strings(this);
  readonly klasses = new KlassTable(this);
  readonly loaders = new ClassLoaders(this);
  readonly modules = new Modules(this);
  readonly dictionary = new SystemDictionary(this);
  readonly selectors = new Selectors(this);
  readonly methodHandles = new MethodHandleLinkers(this);
  readonly threads = new Threads(this);
  readonly scheduler = new Scheduler(this);
  readonly monitors = new ObjectSynchronizer(this);
  readonly waitQueues = new WaitQueues();

  /** What each JavaField names in this VM. */
  readonly knownFields = new Map<object, Field>();
  /** The roots of the errors that tell why classes failed to initialise. */
  readonly initializationErrors = new Map<Klass, Address>();
  /** Roots that the boot sequence fills. */
  readonly roots: { mainThreadGroup: Address; outOfMemoryError: Address };
  /** Called on the VM thread, between slices, for each signal that the Host reports. */
  onSignal: ((signal: number) => void) | undefined;
  /** Set when the VM has halted. */
  exitStatus: number | undefined;

  /** In a VM from a snapshot, the roots that hold its threads. */
  savedThreads: readonly Address[] | undefined;

  private readonly otherInterpreters: AbstractInterpreter[] = [];
  private readonly attachments = new Map<unknown, unknown>();
  private readonly startNanos: bigint;

  /** HotSpot's `init_globals`: the memory, the heap and the interpreter. No Java has run yet. */
  constructor(
    readonly options: VmOptions,
    snapshot?: Snapshot,
  ) {
    const flags = (this.flags = { ...defaultFlags, ...options.flags });
    this.host = options.host;
    this.startNanos = this.host.monotonicNanos();
    this.arena = snapshot?.arena ?? Vm.newArena(flags);
    this.heap = new Heap(this.arena, {
      youngBytes: youngGenerationBytes(flags.heapBytes, flags.youngBytes),
      initialBytes: flags.initialHeapBytes,
      poison: flags.scavengeALot,
    });
    this.roots = { mainThreadGroup: this.heap.newRoot(0), outOfMemoryError: this.heap.newRoot(0) };
    this.nativeMemory = new NativeMemory(this.arena);
    this.objects = new Objects(this);
    this.rewriter = new Rewriter(this.arena, flags);
    if (snapshot) restoreSnapshot(this, snapshot);
    this.interpreter = options.interpreter(this.arena);
    this.natives = new NativeLookup(options.natives);
  }

  /** The arena that a VM with these flags needs. */
  static newArena(flags: Partial<VmFlags> = {}): Arena {
    const { heapBytes = defaultFlags.heapBytes, youngBytes } = flags;
    return new Arena({
      metadata: METADATA_BYTES,
      immortal: IMMORTAL_BYTES,
      heap: heapBytes + youngGenerationBytes(heapBytes, youngBytes),
      malloc: Infinity,
    });
  }

  /** Whether Java code may be running on another OS thread at this moment. */
  get isParallel(): boolean {
    return this.arena.i32[Global.parallel] !== 0;
  }

  get availableProcessors(): number {
    return this.flags.activeProcessorCount ?? this.host.availableProcessors();
  }

  get uptimeMillis(): number {
    return Number(this.host.monotonicNanos() - this.startNanos) / 1e6;
  }

  /** This VM's instance of a class in which natives keep state. It is made on first use. */
  attachment<State>(kind: new (vm: Vm) => State): State {
    if (!this.attachments.has(kind)) this.attachments.set(kind, new kind(this));
    return this.attachments.get(kind) as State;
  }

  /** Makes one more interpreter, to which threads can be moved. It lasts as long as the VM. */
  addInterpreter(factory: InterpreterFactory): AbstractInterpreter {
    this.otherInterpreters.push(factory(this.arena));
    return this.otherInterpreters.at(-1)!;
  }

  /** Writes a line in the style of HotSpot's `-Xlog`, which goes to standard output. */
  log(tags: string, message: string): void {
    this.host.print(`[${(this.uptimeMillis / 1000).toFixed(3)}s][info][${tags}] ${message}\n`);
  }

  /** Stops every thread for good. No shutdown hook runs. */
  halt(status: number): void {
    this.exitStatus ??= status;
  }

  /** Frees what the VM holds outside JavaScript's heap. */
  dispose(): void {
    this.halt(0);
    this.scheduler.dispose();
    for (const each of [this.interpreter, ...this.otherInterpreters]) each.dispose();
    this.host.dispose();
    this.options.onDispose?.();
  }
}
