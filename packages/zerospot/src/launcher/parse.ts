import type { CommandLine, Settings } from './command-line.js';
import { CommandLineError, vmOptionError } from './errors.js';
import { expandArguments } from './expand.js';
import { type LauncherFiles, readOptionFile } from './files.js';
import { debugFlagsOn } from './flags.js';
import { LauncherOptions, namesMainOrExits } from './launcher-options.js';
import { splitOptions } from './tokens.js';
import { oldestRelease, parseVmOptions, type Preset } from './vm-options.js';

const OPTIONS_FILE = '-XX:VMOptionsFile=';

/**
 * Reads a `java` command line, in java's two stages: the launcher takes what says which program to
 * run, and the VM takes the rest. It prints nothing and touches only `files`.
 *
 * @param release Gives the release of the JDK. It is asked only if the options depend on that.
 * @throws CommandLineError
 */
export function parseCommandLine(
  args: readonly string[],
  environment: Readonly<Record<string, string | undefined>>,
  files: LauncherFiles,
  release: () => number = oldestRelease,
): CommandLine {
  const warnings: string[] = [];

  function optionsIn(variable: string): string[] {
    const value = environment[variable];
    if (value === undefined) return [];
    warnings.push(`Picked up ${variable}: ${value}`);
    return split(value, variable);
  }

  try {
    const { JDK_JAVA_OPTIONS, CLASSPATH } = environment;
    if (JDK_JAVA_OPTIONS !== undefined) {
      warnings.push(`NOTE: Picked up JDK_JAVA_OPTIONS: ${JDK_JAVA_OPTIONS}`);
    }
    const expanded = expandArguments(args, JDK_JAVA_OPTIONS, files);
    const launcher = new LauncherOptions(expanded, CLASSPATH, files, release);

    const options = [
      ...optionsIn('JAVA_TOOL_OPTIONS'),
      ...launcher.vmOptions,
      ...optionsIn('_JAVA_OPTIONS'),
    ];
    const settings = parseVmOptions(includeFiles(options, files), warnings, { release });
    for (const [name, value] of launcher.properties) settings.vm.properties.set(name, value);

    const { action, showVersion, showSettings } = launcher;
    return { ...settings, action, showVersion, showSettings, warnings };
  } catch (error) {
    if (error instanceof CommandLineError) error.warnings = warnings;
    throw error;
  }
}

/**
 * Reads an embedder's `javaOptions`, on top of what it has chosen otherwise.
 *
 * @throws CommandLineError
 * @throws TypeError if they say what to run, or ask for what only the command does.
 */
export function parseJavaOptions(
  args: readonly string[],
  preset: Preset,
  files: LauncherFiles,
  warnings: string[],
): Settings {
  const expanded = expandArguments(args, undefined, files);
  const launcher = expanded.some(namesMainOrExits)
    ? undefined
    : new LauncherOptions(expanded, undefined, files, preset.release ?? oldestRelease);
  if (launcher?.action.kind === 'help') {
    const settings = parseVmOptions(includeFiles(launcher.vmOptions, files), warnings, preset);
    const option = optionOfTheCommand(settings);
    if (option)
      throw new TypeError(`${option} is for the zerospot command, and not for javaOptions`);
    return settings;
  }
  throw new TypeError(
    'javaOptions may hold only options for the VM, and none that says what to run',
  );
}

function optionOfTheCommand({ compare, deterministicSeed, flags }: Settings): string | undefined {
  if (compare) return '--compare';
  return deterministicSeed === undefined ? debugFlagsOn(flags)[0] : '--deterministic';
}

function includeFiles(options: readonly string[], files: LauncherFiles): string[] {
  return options.flatMap((option) => {
    if (!option.startsWith(OPTIONS_FILE)) return [option];
    const path = option.slice(OPTIONS_FILE.length);
    return split(readOptionFile(files, path), path);
  });
}

function split(text: string, origin: string): string[] {
  const options = splitOptions(text);
  if (!options) throw vmOptionError(`Unmatched quote in ${origin}`);
  return options;
}
