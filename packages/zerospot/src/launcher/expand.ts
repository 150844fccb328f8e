import { CommandLineError } from './errors.js';
import { type LauncherFiles, readOptionFile } from './files.js';
import { namesMainOrExits, takesValue } from './launcher-options.js';
import { splitArgumentFile, splitOptions } from './tokens.js';

/**
 * Puts the options of `JDK_JAVA_OPTIONS` in front of the arguments, and replaces each `@file` by its
 * contents. That stops at the main class, since the rest belongs to the program.
 */
export function expandArguments(
  args: readonly string[],
  jdkJavaOptions: string | undefined,
  files: LauncherFiles,
): string[] {
  const expanded: string[] = [];
  let expandsFiles = true;
  let expectsValue = false;
  let hasMain = false;

  function add(argument: string): void {
    expanded.push(argument);
    if (hasMain) return;
    if (argument === '--disable-@files') expandsFiles = false;
    hasMain = argument.startsWith('-') ? argument.startsWith('--module=') : !expectsValue;
    expectsValue = takesValue(argument) && argument !== '-m' && argument !== '--module';
  }

  function expand(argument: string): void {
    if (hasMain || !expandsFiles || !/^@./s.test(argument)) add(argument);
    else if (argument.startsWith('@@')) add(argument.slice(1));
    else splitArgumentFile(readOptionFile(files, argument.slice(1))).forEach(add);
  }

  const refuse = (what: string): Error =>
    new CommandLineError(`Error: ${what} in environment variable JDK_JAVA_OPTIONS`);
  const options = splitOptions(jdkJavaOptions ?? '');
  if (!options) throw refuse('Unmatched quote');
  options.forEach(expand);
  const forbidden = expanded.find(namesMainOrExits);
  if (forbidden) throw refuse(`Option ${forbidden} is not allowed`);
  if (hasMain) throw refuse('Cannot specify main class');

  // The kernel passes all that follows the command on a #! line as one argument.
  const onShebangLine = /^--source\b.* /.test(args[0] ?? '');
  (onShebangLine ? [...splitArgumentFile(args[0]), ...args.slice(1)] : args).forEach(expand);
  return expanded;
}
