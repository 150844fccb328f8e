import { delimiter } from 'node:path';
import { ArchiveError, expandWildcards, Jar } from '@zerospot/classpath';
import { type Action, LaunchMode, type OutputStream } from './command-line.js';
import { CommandLineError } from './errors.js';
import type { LauncherFiles } from './files.js';
import { extraHelp, usage } from './help.js';

/** The class of javac that runs a source file. */
const sourceLauncher = (release: number): string =>
  `jdk.compiler/com.sun.tools.javac.launcher.${release < 22 ? 'Main' : 'SourceLauncher'}`;

/** Options that take the next argument: the long name of each, and what it lacks without one. */
const VALUE_OPTIONS: Readonly<Record<string, readonly [name: string, requires: string]>> = {
  '-cp': ['--class-path', 'class path specification'],
  '-classpath': ['--class-path', 'class path specification'],
  '--class-path': ['--class-path', 'class path specification'],
  '-p': ['--module-path', 'module path specification'],
  '--module-path': ['--module-path', 'module path specification'],
  '--upgrade-module-path': ['--upgrade-module-path', 'module path specification'],
  '-m': ['--module', 'module name'],
  '--module': ['--module', 'module name'],
  '-d': ['--describe-module', 'module name'],
  '--describe-module': ['--describe-module', 'module name'],
  '--source': ['--source', 'source version'],
  '--add-modules': ['--add-modules', 'modules to be specified'],
  '--limit-modules': ['--limit-modules', 'modules to be specified'],
  '--add-exports': ['--add-exports', 'modules to be specified'],
  '--add-opens': ['--add-opens', 'modules to be specified'],
  '--add-reads': ['--add-reads', 'modules to be specified'],
  '--patch-module': ['--patch-module', 'modules to be specified'],
  '--enable-native-access': ['--enable-native-access', 'modules to be specified'],
};

/** Old spellings, and options that reach the VM as properties. */
const REWRITTEN: Readonly<Record<string, string>> = {
  '-noverify': '-Xverify:none',
  '-verify': '-Xverify:all',
  '-verifyremote': '-Xverify:remote',
  '-verbosegc': '-verbose:gc',
  '-noclassgc': '-Xnoclassgc',
  '-Xfuture': '-Xverify:all',
  '-Xdiag': '-Dsun.java.launcher.diag=true',
  '--show-module-resolution': '-Djdk.module.showModuleResolution=true',
  '--validate-modules': '-Djdk.module.validation=true',
};

const HELP = ['-h', '-help', '-?', '--help'];
const EXTRA_HELP = ['-X', '--help-extra'];
const FETCH_JDK = /^--fetch-jdk(=|$)/;
const VERSION = ['-version', '--version', '-fullversion', '--full-version', '-Xinternalversion'];

export function takesValue(option: string): boolean {
  return Object.hasOwn(VALUE_OPTIONS, option);
}

/** Whether an option decides what runs, which only the command line itself may do. */
export function namesMainOrExits(option: string): boolean {
  const options = ['-jar', '-m', '--module', '--dry-run', ...HELP, ...EXTRA_HELP, ...VERSION];
  return options.includes(option) || option.startsWith('--module=') || FETCH_JDK.test(option);
}

/** The launcher's share of a command line. As in java, all that it does not know goes to the VM. */
export class LauncherOptions {
  readonly vmOptions: string[] = [];
  /** Properties that a `-D` may not set. */
  readonly properties = new Map<string, string>();
  readonly action: Action;
  showVersion: OutputStream | undefined;
  showSettings: string | undefined;

  #mode: LaunchMode | undefined;
  #mainModule: string | undefined;
  #isDryRun = false;
  /** What to do in place of running a program. */
  #query: Action | undefined;

  constructor(
    args: readonly string[],
    classPath: string | undefined,
    private readonly files: LauncherFiles,
    private readonly release: () => number,
  ) {
    if (classPath !== undefined) this.#setClassPath(classPath);
    this.action = this.#readArguments(args);
  }

  #readArguments(args: readonly string[]): Action {
    let index = 0;
    while (this.#mainModule === undefined && args[index]?.startsWith('-')) {
      const option = args[index++];
      const stream = option.startsWith('--') ? 'stdout' : 'stderr';
      if (HELP.includes(option)) return { kind: 'help', text: usage(), stream, status: 0 };
      if (EXTRA_HELP.includes(option))
        return { kind: 'help', text: extraHelp(), stream, status: 0 };
      if (FETCH_JDK.test(option)) {
        const [, release] = option.split('=');
        if (release === undefined || /^\d+$/.test(release))
          return { kind: 'fetchJdk', release: release === undefined ? undefined : Number(release) };
        throw new CommandLineError('Error: --fetch-jdk takes a release, as in --fetch-jdk=21');
      }
      if (VERSION.includes(option)) {
        this.showVersion = stream;
        return { kind: 'boot' };
      }

      const [, name, value] = /^(--[^=]+)=(.*)$/s.exec(option) ?? [];
      if (takesValue(option)) {
        const next: string | undefined = args[index++];
        if (next === undefined || next.startsWith('-')) throw lacksValue(option, option);
        this.#readValueOption(option, next);
      } else if (name !== undefined && takesValue(name)) {
        if (value === '' && name !== '--class-path') throw lacksValue(name, option);
        this.#readValueOption(name, value);
      } else if (option === '-jar' && index === args.length) {
        throw new CommandLineError('Error: -jar requires jar file specification');
      } else {
        this.#readPlainOption(option, stream);
      }
    }

    const what: string | undefined = this.#mainModule ?? args[index++];
    if (this.#query) return this.#query;
    if (what !== undefined || this.#mode === LaunchMode.source) {
      return this.#run(what, args.slice(index));
    }
    return { kind: 'help', text: usage(), stream: 'stderr', status: 1 };
  }

  #readValueOption(option: string, value: string): void {
    const [name] = VALUE_OPTIONS[option];
    switch (name) {
      case '--class-path':
        return this.#setClassPath(value);
      case '--module':
        this.#setMode(LaunchMode.module, option);
        this.#mainModule = value;
        this.properties.set('jdk.module.main', value.split('/')[0]);
        return;
      case '--describe-module':
        this.#query = { kind: 'describeModule', module: value };
        return;
      case '--source':
        this.#setMode(LaunchMode.source, option);
        this.vmOptions.push(`-Djdk.internal.javac.source=${value}`);
        return;
      default:
        this.vmOptions.push(`${name}=${value}`);
    }
  }

  #readPlainOption(option: string, stream: OutputStream): void {
    if (option === '--validate-modules') this.#query = { kind: 'boot' };

    if (option === '-jar') this.#setMode(LaunchMode.jar, option);
    else if (option === '--list-modules') this.#query = { kind: 'listModules' };
    else if (option === '--dry-run') this.#isDryRun = true;
    else if (option === '-showversion' || option === '--show-version') this.showVersion = stream;
    else if (/^-XshowSettings(:|$)/.test(option)) this.showSettings = option;
    else if (/^-(mx|ms|ss)/.test(option)) this.vmOptions.push(`-X${option.slice(1)}`);
    else if (!/^(-server|-client|--disable-@files|-splash:.*)$/s.test(option)) {
      this.vmOptions.push(REWRITTEN[option] ?? option);
    }
  }

  #setMode(mode: LaunchMode, option: string): void {
    if (this.#mode === LaunchMode.source && mode !== LaunchMode.source) {
      throw new CommandLineError(`Error: Option ${option} is not allowed with --source`);
    }
    this.#mode = mode;
  }

  #setClassPath(path: string): void {
    const elements = expandWildcards(path.split(delimiter), this.files);
    this.vmOptions.push(`-Djava.class.path=${elements.join(delimiter)}`);
  }

  #run(operand: string | undefined, programArguments: string[]): Action {
    let what = operand ?? '';
    let mode = this.#mode;
    if (mode === undefined) {
      const hasClassPath = this.vmOptions.some((option) => option.startsWith('-Djava.class.path='));
      if (!hasClassPath) this.#setClassPath('.');
      const isSource = /\.java$/i.test(what) && this.files.kindOf(what) !== undefined;
      mode = isSource ? LaunchMode.source : LaunchMode.class;
    }

    if (mode === LaunchMode.jar) {
      checkJar(what, this.files);
      this.vmOptions.push(`-Djava.class.path=${what}`);
    } else if (mode === LaunchMode.source) {
      this.vmOptions.push('--add-modules=ALL-DEFAULT');
      if (operand !== undefined) programArguments.unshift(operand);
      what = sourceLauncher(this.release());
    }
    this.properties.set('sun.java.command', [what, ...programArguments].join(' '));
    return { kind: 'run', mode, what, programArguments, isDryRun: this.#isDryRun };
  }
}

function lacksValue(option: string, typed: string): CommandLineError {
  return new CommandLineError(`Error: ${typed} requires ${VALUE_OPTIONS[option][1]}`);
}

function checkJar(path: string, files: LauncherFiles): void {
  const kind = files.kindOf(path);
  const corrupt = new CommandLineError(`Error: Invalid or corrupt jarfile ${path}`);
  const inaccessible = new CommandLineError(`Error: Unable to access jarfile ${path}`);
  if (kind !== 'file') throw kind === 'directory' ? corrupt : inaccessible;
  try {
    Jar.open(path, files).close();
  } catch (error) {
    throw error instanceof ArchiveError ? corrupt : inaccessible;
  }
}
