/** A jar, manifest or JDK image is malformed, uses an unsupported feature, or is past a limit. */
export class ArchiveError extends Error {
  override readonly name = 'ArchiveError';

  constructor(
    /** The name under which the file was opened. */
    readonly archive: string,
    /** What is wrong with it. */
    readonly reason: string,
  ) {
    super(`${archive}: ${reason}`);
  }
}

/** Whether an error tells of a file that is damaged, or that the system would not read. */
export function isUnreadable(error: unknown): error is Error {
  return error instanceof ArchiveError || (error instanceof Error && 'syscall' in error);
}
