import type { Flags } from './flags.js';

export type OutputStream = 'stdout' | 'stderr';

/** How the main class is found. The values are those that `LauncherHelper` takes. */
export const enum LaunchMode {
  class = 1,
  jar,
  module,
  source,
}

/** What the user asked for. All but `help` need a booted VM. */
export type Action =
  | {
      readonly kind: 'run';
      readonly mode: LaunchMode;
      /** The class, jar or `module/class`. For a source file it is javac's own launcher. */
      readonly what: string;
      /** The arguments of `main`. For a source file, the first is the file. */
      readonly programArguments: readonly string[];
      /** Load the main class, but do not run it. */
      readonly isDryRun: boolean;
    }
  | {
      readonly kind: 'help';
      readonly text: string;
      readonly stream: OutputStream;
      readonly status: number;
    }
  /** Boot and exit: for `-version`, `--validate-modules` and the like. */
  | { readonly kind: 'boot' }
  | { readonly kind: 'listModules' }
  | { readonly kind: 'describeModule'; readonly module: string };

/** `-ea:java.util...` is `{ name: 'java.util', isPackage: true, isEnabled: true }`. */
export interface AssertionDirective {
  readonly name: string;
  readonly isPackage: boolean;
  readonly isEnabled: boolean;
}

/** What the options meant for the VM come to. */
export interface VmSettings {
  /** Undefined leaves the choice to the machine. */
  backend: 'zero' | 'template' | undefined;
  /** Every `-D`, and the properties that stand for options, such as `java.class.path`. */
  properties: Map<string, string>;
  /** The options as typed, for `RuntimeMXBean.getInputArguments`. */
  vmArguments: string[];
  /** The elements of `-Xbootclasspath/a`. */
  bootClassPath: string[];
  /** The elements of each `--patch-module`, by module. */
  modulePatches: Map<string, string[]>;

  heapBytes: number;
  initialHeapBytes: number | undefined;
  youngBytes: number | undefined;
  stackBytes: number;

  verify: 'none' | 'remote' | 'all';
  enablePreview: boolean;
  userAssertions: boolean;
  systemAssertions: boolean;
  /** In the order given; a later one wins. */
  assertionDirectives: AssertionDirective[];

  verboseClass: boolean;
  verboseGc: boolean;
  verboseThreads: boolean;
  /** False after `-Xshare:off`. */
  useSnapshot: boolean;
  /** Our own `-XX` flags, each with its value or its default. */
  flags: Flags;

  /** Set by `--compare`, and by either of its two companions. */
  compare: boolean;
  compareReport: string | undefined;
  compareFilter: string | undefined;
  /** The seed of `--deterministic`; undefined for an ordinary run. */
  deterministicSeed: number | undefined;
}

/** A `java` command line with its argument files and environment variables taken in. */
export interface CommandLine extends Readonly<VmSettings> {
  readonly action: Action;
  /** Where to print the version, before the action. */
  readonly showVersion: OutputStream | undefined;
  /** The `-XshowSettings` option as typed, for `LauncherHelper.showSettings`. */
  readonly showSettings: string | undefined;
  /** Lines to print on stderr before anything else. */
  readonly warnings: readonly string[];
}
