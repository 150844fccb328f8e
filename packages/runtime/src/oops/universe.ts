import type { Address, Arena } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { Heap, youngGenerationBytes } from '@zerospot/gc';
import { Rewriter } from '@zerospot/interpreter';
import type { MethodKind } from '@zerospot/interpreter/constants';
import type { VmFlags } from '../utilities/flags.js';
import type { ForeignHeap } from '../utilities/foreign-heap.js';
import type { Host } from '../host/host.js';
import type { ArchivedClasses } from './archived-classes.js';
import type { CheckedClasses } from './class-checks.js';
import { ClassLoaders } from './class-loader-data.js';
import type { Field } from './field.js';
import type { JavaClasses } from './java-classes.js';
import { KlassTable } from './klass-table.js';
import { Metaspaces } from './metaspace.js';
import { MethodHandleLinkers } from './method-handle-linkers.js';
import { Selectors } from './method-selection.js';
import { Modules } from './modules.js';
import { NativeLookup, type NativeTable } from './native-lookup.js';
import { Objects } from './objects.js';
import { Strings } from './strings.js';
import { type BootSources, SystemDictionary } from './system-dictionary.js';

/** What a Universe is made from. */
export interface UniverseParts {
  readonly arena: Arena;
  readonly host: Host;
  readonly flags: VmFlags;
  readonly library: JavaClasses;
  readonly natives: readonly NativeTable[];
  readonly bootSources: BootSources;
}

/** A VM's objects and classes. Nothing here knows of threads, or runs Java. */
export class Universe {
  readonly arena: Arena;
  readonly host: Host;
  readonly flags: VmFlags;
  readonly library: JavaClasses;
  readonly heap: Heap;
  readonly rewriter: Rewriter;
  readonly natives: NativeLookup;
  readonly objects: Objects;
  readonly dictionary: SystemDictionary;
  readonly metaspaces = new Metaspaces(this);
  readonly strings = new Strings(this);
  readonly klasses = new KlassTable(this);
  readonly loaders = new ClassLoaders(this);
  readonly modules = new Modules(this);
  readonly selectors = new Selectors(this);
  readonly methodHandles = new MethodHandleLinkers(this);
  /** What each JavaField names here. */
  readonly knownFields = new Map<object, Field>();
  /** The MethodKinds that one of the VM's interpreters has no entry for. No method has them. */
  readonly declinedKinds = new Set<MethodKind>();
  /** Roots that the library's boot fills. */
  readonly roots: { mainThreadGroup: Address; outOfMemoryError: Address };
  /** The last class that was refused for its version, with the start of its file. */
  unsupportedClass: { readonly name: string; readonly header: Uint8Array } | undefined = undefined;
  /** Spares the checks of classes that earlier runs have made. */
  checkedClasses: CheckedClasses | undefined = undefined;
  /** Spares the defining, linking and resolving that an earlier run has done. */
  archive: ArchivedClasses | undefined = undefined;
  /** Takes part in each collection. */
  foreignHeap: ForeignHeap | undefined = undefined;
  /** What the class library keeps for C code, once it has called any. */
  jni: (Pick<ForeignHeap, 'sweepWeakRoots'> & { dispose(): void }) | undefined = undefined;
  /** Set as the VM ends, if C or an OS thread that is slow to stop may still use the arena. */
  isArenaInUse = false;

  private readonly attachments = new Map<unknown, unknown>();
  private readonly startNanos: bigint;

  constructor({ arena, host, flags, library, natives, bootSources }: UniverseParts) {
    this.arena = arena;
    this.host = host;
    this.flags = flags;
    this.library = library;
    this.startNanos = host.monotonicNanos();
    this.heap = new Heap(arena, {
      youngBytes: youngGenerationBytes(flags.heapBytes, flags.youngBytes),
      initialBytes: flags.initialHeapBytes,
      poison: flags.scavengeALot,
    });
    this.roots = { mainThreadGroup: this.heap.newRoot(0), outOfMemoryError: this.heap.newRoot(0) };
    this.objects = new Objects(this);
    this.rewriter = new Rewriter(arena, {
      ...flags,
      declines: (kind) => this.declinedKinds.has(kind),
    });
    this.natives = new NativeLookup(natives);
    this.dictionary = new SystemDictionary(this, bootSources);
  }

  /** Whether Java code may be running on another OS thread at this moment. */
  get isParallel(): boolean {
    return this.arena.i32[Global.parallel] !== 0;
  }

  get uptimeMillis(): number {
    return Number(this.host.monotonicNanos() - this.startNanos) / 1e6;
  }

  /** This VM's instance of a class in which natives keep state. It is made on first use. */
  attachment<State>(kind: new (vm: this) => State): State {
    let state = this.attachments.get(kind) as State | undefined;
    if (state === undefined) this.attachments.set(kind, (state = new kind(this)));
    return state;
  }

  /** Writes a line in the style of HotSpot's `-Xlog`. */
  log(tags: string, message: string): void {
    const line = `[${(this.uptimeMillis / 1000).toFixed(3)}s][info][${tags}] ${message}\n`;
    if (this.flags.tagsLoggedToStderr.includes(tags)) this.host.log(line);
    else this.host.print(line);
  }
}
