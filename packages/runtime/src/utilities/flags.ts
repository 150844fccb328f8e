/** `-ea:java.util...` is `{ name: 'java.util', isPackage: true, isEnabled: true }`. */
export interface AssertionDirective {
  readonly name: string;
  readonly isPackage: boolean;
  readonly isEnabled: boolean;
}

/** The switches of one VM. */
export interface VmFlags {
  readonly heapBytes: number;
  readonly initialHeapBytes: number | undefined;
  readonly youngBytes: number | undefined;
  /** The most that a thread's stack may grow to, unless the thread asks for another size. */
  readonly stackBytes: number;
  /** `remote` verifies all but the boot loader's classes. */
  readonly verify: 'none' | 'remote' | 'all';
  readonly enablePreview: boolean;
  /** False if no `finalize` method is ever to run (JEP 421). */
  readonly finalization: boolean;
  readonly userAssertions: boolean;
  readonly systemAssertions: boolean;
  /** In the order given; a later one wins. */
  readonly assertionDirectives: readonly AssertionDirective[];
  readonly rewriteBytecodes: boolean;
  readonly rewriteFrequentPairs: boolean;
  /** Collects at every chance and poisons freed space, to find references that lack a Handle. */
  readonly scavengeALot: boolean;
  /** Makes every collection a full one, which needs no card marks. */
  readonly fullCollectionsOnly: boolean;
  /** If false, classes that are loaded from now on stay for good. */
  classUnloading: boolean;
  /** If false, `@Contended` counts outside privileged classes too. */
  readonly restrictContended: boolean;
  readonly disableExplicitGc: boolean;
  /** Halts with status 3 where the VM would throw an OutOfMemoryError for want of heap or metaspace. */
  readonly exitOnOutOfMemoryError: boolean;
  /** 0 for no limit. */
  readonly maxStackTraceDepth: number;
  readonly showCodeDetailsInExceptionMessages: boolean;
  readonly activeProcessorCount: number | undefined;
  /** A program can change these two through the management beans. */
  verboseClass: boolean;
  verboseGc: boolean;
  readonly verboseThreads: boolean;
  /** The tags whose lines go to standard error, and not to standard output. */
  readonly tagsLoggedToStderr: readonly string[];
  /** The budget of a slice, in calls and backward branches. */
  readonly sliceTicks: number;
  /** Whether a slice also ends by the clock. If false, ticks alone decide, and so a schedule repeats. */
  timedSlices: boolean;
  /** If false, every Java thread stays on the VM thread, so that the schedule can be repeated. */
  readonly useOSThreads: boolean;
  /** Moves threads to OSThreads at every chance, to test them. */
  readonly useOSThreadsALot: boolean;
  /** If false, C code always runs on a thread of its own, however short its calls are. */
  readonly borrowNativeThreads: boolean;
  /** If false, the slow signature handler serves every native method. */
  readonly useFastSignatureHandlers: boolean;
  readonly printSignatureHandlers: boolean;
  /** Seeds the identity hashes. */
  readonly seed: number;
}

export const defaultFlags: VmFlags = {
  heapBytes: 1024 << 20,
  initialHeapBytes: undefined,
  youngBytes: undefined,
  stackBytes: 1 << 20,
  verify: 'remote',
  enablePreview: false,
  finalization: true,
  userAssertions: false,
  systemAssertions: false,
  assertionDirectives: [],
  rewriteBytecodes: true,
  rewriteFrequentPairs: true,
  scavengeALot: false,
  fullCollectionsOnly: false,
  classUnloading: true,
  restrictContended: true,
  disableExplicitGc: false,
  exitOnOutOfMemoryError: false,
  maxStackTraceDepth: 1024,
  showCodeDetailsInExceptionMessages: true,
  activeProcessorCount: undefined,
  verboseClass: false,
  verboseGc: false,
  verboseThreads: false,
  tagsLoggedToStderr: [],
  sliceTicks: 10_000,
  timedSlices: true,
  useOSThreads: true,
  useOSThreadsALot: false,
  borrowNativeThreads: true,
  useFastSignatureHandlers: true,
  printSignatureHandlers: false,
  seed: 0,
};
