import type { ClassPath, JImage } from '@zerospot/classpath';
import type { InterpreterFactory } from '@zerospot/interpreter';
import type { NativeTable } from './calls/natives.js';
import type { Host } from './host.js';
import type { Method } from './oops/method.js';
import type { OSThreadFactory } from './threads/os-thread-entry.js';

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
  readonly userAssertions: boolean;
  readonly systemAssertions: boolean;
  /** In the order given; a later one wins. */
  readonly assertionDirectives: readonly AssertionDirective[];
  readonly rewriteBytecodes: boolean;
  readonly rewriteFrequentPairs: boolean;
  /** Collects at every chance and poisons freed space, to find references that lack a Handle. */
  readonly scavengeALot: boolean;
  readonly disableExplicitGc: boolean;
  /** 0 for no limit. */
  readonly maxStackTraceDepth: number;
  readonly showCodeDetailsInExceptionMessages: boolean;
  readonly activeProcessorCount: number | undefined;
  /** A program can change these two through the management beans. */
  verboseClass: boolean;
  verboseGc: boolean;
  readonly verboseThreads: boolean;
  /** The budget of a slice, in calls and backward branches. */
  readonly sliceTicks: number;
  /** If false, every Java thread stays on the VM thread, so that the schedule can be repeated. */
  readonly useOSThreads: boolean;
  /** Moves threads to OSThreads at every chance, to test them. */
  readonly useOSThreadsALot: boolean;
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
  userAssertions: false,
  systemAssertions: false,
  assertionDirectives: [],
  rewriteBytecodes: true,
  rewriteFrequentPairs: true,
  scavengeALot: false,
  disableExplicitGc: false,
  maxStackTraceDepth: 1024,
  showCodeDetailsInExceptionMessages: true,
  activeProcessorCount: undefined,
  verboseClass: false,
  verboseGc: false,
  verboseThreads: false,
  sliceTicks: 10_000,
  useOSThreads: true,
  useOSThreadsALot: false,
  seed: 0,
};

/** Turns the methods' invocation counters on. Off, they cost nothing. */
export interface InvocationCounters {
  /** `action` runs once for a method, when it is called for one time more than this. */
  readonly threshold?: number;
  action?(method: Method): void;
}

/** What a VM is made from. */
export interface VmOptions {
  readonly host: Host;
  readonly interpreter: InterpreterFactory;
  /** Without it, all Java threads share the VM thread. */
  readonly osThreads?: OSThreadFactory;
  readonly natives: readonly NativeTable[];
  readonly javaHome: string;
  /** The JDK's `lib/modules`. */
  readonly image: Pick<JImage, 'find' | 'indexBytes'>;
  /** `-Xbootclasspath/a`, and `--patch-module` by module name. */
  readonly bootClassPath?: Pick<ClassPath, 'find'>;
  readonly modulePatches?: ReadonlyMap<string, Pick<ClassPath, 'find'>>;
  /** System properties beyond those that the VM and the platform define. */
  readonly properties: ReadonlyMap<string, string>;
  /** The VM's arguments as the user typed them, for programs that ask. */
  readonly vmArguments?: readonly string[];
  readonly flags?: Partial<VmFlags>;
  readonly invocationCounters?: InvocationCounters;
  /** Closes what was opened for this VM, such as its image. */
  onDispose?(): void;
}
