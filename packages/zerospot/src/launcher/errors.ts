import type { OutputStream } from './command-line.js';

/** A command line that cannot be run. Print `warnings` on stderr, then the message, and exit with 1. */
export class CommandLineError extends Error {
  override readonly name = 'CommandLineError';
  /** The notes and warnings that came up before the error. */
  warnings: readonly string[] = [];

  constructor(
    message: string,
    readonly stream: OutputStream = 'stderr',
  ) {
    super(message);
  }
}

/** How `java` reports an option that the VM refuses. */
export function vmOptionError(message: string): CommandLineError {
  return new CommandLineError(
    `${message}\nError: Could not create the Java Virtual Machine.\n` +
      'Error: A fatal exception has occurred. Program will exit.',
  );
}

/** How `java` reports options that are well formed, but with which the VM cannot start. */
export function initializationError(message: string): CommandLineError {
  return new CommandLineError(`Error occurred during initialization of VM\n${message}`, 'stdout');
}
