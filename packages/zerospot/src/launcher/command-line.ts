import type { JdkVmOptions } from '@zerospot/node-host';
import type { AssertionDirective, VmFlags } from '@zerospot/runtime';
import type { Flags } from './flags.js';

export type OutputStream = 'stdout' | 'stderr';

/** How the main class is found. The values are those that `LauncherHelper` takes. */
export const enum LaunchMode {
  class = 1,
  jar,
  module,
  source,
}

/** What the user asked for. All but `help` and `fetchJdk` need a booted VM. */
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
  | { readonly kind: 'fetchJdk'; readonly release: number | undefined }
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

type Writable<Record> = { -readonly [Key in keyof Record]: Record[Key] };

/** The options of a VM, while they are being read. */
export interface VmSettings extends Writable<JdkVmOptions> {
  /** Every `-D`, and the properties that stand for options, such as `java.class.path`. */
  properties: Map<string, string>;
  bootClassPath: string[];
  modulePatches: Map<string, string[]>;
  flags: Writable<Partial<VmFlags>> & { assertionDirectives: AssertionDirective[] };
}

/** What the options that do not say what to run come to. */
export interface Settings {
  readonly vm: VmSettings;
  /** Our own `-XX` flags, each with its value or its default. */
  flags: Flags;
  /** The last of `-Xint`, `-Xmixed` or `-shark`, and `-Xcomp`. */
  mode: 'int' | 'mixed' | 'comp' | undefined;

  /** Set by `--compare`, and by one of its companions. */
  compare: boolean;
  /** The backends of `--compare=A,B`. */
  compareSides: readonly [string, string] | undefined;
  compareReport: string | undefined;
  compareFilter: string | undefined;
  compareSources: string | undefined;
  /** The seed of `--deterministic`; undefined for an ordinary run. */
  deterministicSeed: number | undefined;
}

/** A `java` command line with its argument files and environment variables taken in. */
export interface CommandLine extends Readonly<Settings> {
  readonly action: Action;
  /** Where to print the version, before the action. */
  readonly showVersion: OutputStream | undefined;
  /** The `-XshowSettings` option as typed, for `LauncherHelper.showSettings`. */
  readonly showSettings: string | undefined;
  /** Lines to print on stderr before anything else. */
  readonly warnings: readonly string[];
}
